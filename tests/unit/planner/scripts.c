/* Users' own job scripts, and sbatch's options. */
#include "planning.h"

#define SCRIPT "slurm: {script: in}\n"
#define AGENT "CAMPAIGN_ELAPSED=\"${SECONDS-}\" @CAMPAIGN_AGENT@"

struct scripted {
    const char *script, *source, *expected;
};

static void check_scripts(const struct scripted *cases, size_t count, shower show)
{
    for (size_t i = 0; i < count; i++) {
        only_file = cases[i].script;
        check(&(struct example){cases[i].source, cases[i].expected, NULL}, 1, show);
    }
}

static void show_script(struct text *text, const struct plan *plan,
                        const struct configuration *configuration)
{
    (void)plan;
    text_append(text, configuration->request.script);
}

static void the_agent_takes_the_place_of_the_launch_line(void **state)
{
    (void)state;
    static const struct scripted cases[] = {
        {"cd x && srun -n 2 ./a || exit 1\necho end\n", SCRIPT,
         "cd x && env " AGENT " || exit 1\necho end\n"},
        {"time A=1 mpirun -x B=$C \\\n  $EXE ${IN} > log 2>&1\n", SCRIPT,
         "time A=1 \\\nenv EXE=\"${EXE-}\" IN=\"${IN-}\" B=$C " AGENT "\n !script-output"},
        {"srun hostname\nsrun ./a 5\n", SCRIPT "command: ./a 6", "srun hostname\nenv " AGENT "\n"},
        {"srun ./prepare\nsrun {{command}}\n", SCRIPT "command: b",
         "srun ./prepare\nenv " AGENT "\n"},
        {"# srun x\nwhich mpirun\necho \"srun y\"\ncat <<-'END'\nsrun z\n\tEND\nls ./a\n./a\n",
         SCRIPT "command: ./a",
         "# srun x\nwhich mpirun\necho \"srun y\"\ncat <<-'END'\nsrun z\n\tEND\nls ./a\nenv " AGENT
         "\n"},
        {"#!/bin/tcsh\nsrun ./a\n", SCRIPT, "#!/bin/tcsh\n@CAMPAIGN_AGENT@\n"},
        {"echo {{x}}\n{{command}}", SCRIPT "command: a {{x}}\nparameters: {x: a;b}",
         "echo 'a;b'\nenv " AGENT},
    };
    check_scripts(cases, COUNT_OF(cases), show_script);
}

static void show_launch(struct text *text, const struct plan *plan,
                        const struct configuration *configuration)
{
    (void)plan;
    AUTO_JSON json_object *spec = record_encode(spec, &configuration->spec);
    json_object *launcher = field(spec, "launcher");
    text_append(text, field_text(launcher, field(launcher, "text") ? "text" : "kind"));
    for (size_t i = 0; i < list_length(field(launcher, "args")); i++)
        text_printf(text, " %s", list_text(field(launcher, "args"), i));
    text_printf(text, "|%s|%s", document_text(field(spec, "wrapper")), field_text(spec, "command"));
}

static void the_launch_line_gives_defaults(void **state)
{
    (void)state;
    static const struct scripted cases[] = {
        {"srun -n $SLURM_NTASKS --mpi=pmix ./a 'b c' < in\n", SCRIPT,
         "srun --mpi=pmix||./a 'b c' < in"},
        {"srun --mpi=$PMI ./a\n", SCRIPT, "srun -n {{ranks}} --mpi=$PMI||./a"},
        {"mpirun -np 2 numactl -l {{command}}\n", SCRIPT "command: b", "mpirun|numactl -l|b"},
        {"flux run {{command}}\n", SCRIPT "command: b", "flux run||b"},
        {"srun --mpi=pmix ./a\n", SCRIPT "command: b\nlauncher: mpirun", "mpirun||b"},
        {"#SBATCH -n 4\n./a\n", SCRIPT "command: ./a", "none||./a !no-launcher"},
    };
    check_scripts(cases, COUNT_OF(cases), show_launch);
}

static void show_sizes(struct text *text, const struct plan *plan,
                       const struct configuration *configuration)
{
    (void)plan;
    struct sizes sizes = configuration->point->sizes;
    const char *threads = text_named(configuration->spec.environment, "OMP_NUM_THREADS");
    text_printf(text, "job%d:%dx%dx%d,%s", configuration->group, sizes.nodes, sizes.ranks_per_node,
                sizes.threads, threads ? threads : "own");
}

static void sizes_are_defaults_too(void **state)
{
    (void)state;
#define SHAPED "#!/bin/sh\n#SBATCH -N 2 --ntasks-per-node=4\n#SBATCH -c2\n"
    static const struct scripted cases[] = {
        {SHAPED "srun a\n#SBATCH -N 3\n", SCRIPT, "job0:2x4x2,2"},
        {SHAPED "srun a\n", SCRIPT "parameters: {nodes: [1, 4]}", "job0:1x4x2,2 job1:4x4x2,2"},
        {SHAPED "srun a\n", SCRIPT "parameters: {ranks_per_node: [1, 2]}",
         "job0:2x1x2,2 job1:2x2x2,2"},
        {SHAPED "srun -n 4 a\n", SCRIPT, "job0:2x2x2,2"},
        {SHAPED "export OMP_NUM_THREADS=1\nsrun a\n", SCRIPT, "job0:2x4x2,own"},
        {SHAPED "export OMP_NUM_THREADS=1\nsrun a\n", SCRIPT "parameters: {threads: 3}",
         "job0:2x4x3,3"},
        {"#SBATCH -n {{ranks}}\nsrun a\n", SCRIPT "parameters: {ranks: 3}", "job0:1x3x1,1"},
        {"", "command: a\nslurm: {options: [-N, 2, --ntasks=4]}", "job0:2x2x1,1"},
    };
    check_scripts(cases, COUNT_OF(cases), show_sizes);
}

static void show_request(struct text *text, const struct plan *plan,
                         const struct configuration *configuration)
{
    (void)plan;
    AUTO_JSON json_object *request = record_encode(resource_request, &configuration->request);
    text_printf(text, "%g %s %d %s", field_number(request, "time"),
                document_text(field(request, "account")), field_bool(request, "exclusive"),
                json_dump(field(request, "options")));
}

static void options_win_over_keys_and_keys_over_the_script(void **state)
{
    (void)state;
#define TIMED "#SBATCH --time=5 -A 'a b' # why\nsrun a\n"
    static const struct scripted cases[] = {
        {TIMED, SCRIPT, "300 a b 0 null"},
        {"#SBATCH --exclusive\nsrun a\n", SCRIPT, "3600  1 null"},
        {TIMED, "slurm: {script: in, time: 6}", "360 a b 0 null"},
        {TIMED, "slurm: {script: in, time: 6, options: [-t 7, --mail-type, FAIL, -w, n1]}",
         "420 a b 0 [\"--mail-type=FAIL\",\"-w n1\"]"},
        {TIMED, "command: a\nvariants: [{name: a, slurm: {script: in}}, b]\nslurm: {account: c}",
         "300 c 0 null 3600 c 1 null"},
    };
    check_scripts(cases, COUNT_OF(cases), show_request);
}

static void faults_name_the_line_of_the_script(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"echo hello\n", "in has no launch line for the runs to take the place of; add one such "
                         "as: srun {{command}}"},
        {"\nsrun b\nsrun c\n", "lines 2 and 3"},
        {"#!/bin/sh\n#SBATCH --array=1-5\nsrun a\n", "in:2: remove --array"},
        {"#SBATCH -p x\n#SBATCH --time=soon\nsrun a\n", "in:2: slurm.time"},
        {"\n\necho {{nope}}\nsrun a\n", "in:3: unknown placeholder"},
        {"srun {{command}} -v\n", "in:1: the runs take the place of this whole line"},
        {"srun \"${FLAGS[@]}\" {{command}}\n", "array"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        only_file = cases[i][0];
        check_fault(SCRIPT "command: a", "", cases[i][1]);
    }
    check_fault("command: a\nslurm: {script: gone}", "f:2: slurm.script", "no gone");
    check_fault("command: a\nslurm: {options: [exclusive]}", "f:2:", "is no option");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_agent_takes_the_place_of_the_launch_line),
        cmocka_unit_test(the_launch_line_gives_defaults),
        cmocka_unit_test(sizes_are_defaults_too),
        cmocka_unit_test(options_win_over_keys_and_keys_over_the_script),
        cmocka_unit_test(faults_name_the_line_of_the_script),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
