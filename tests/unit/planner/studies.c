#include "planning.h"

#include "core/definition/definition.h"

static void show_build(struct text *text, const struct plan *plan,
                       const struct configuration *configuration)
{
    (void)plan;
    text_printf(text, "%s",
                configuration->spec.build.id ? text_named(configuration->spec.values, "build_dir")
                                             : "-");
}

static void builds_are_shared_where_their_products_must_be_equal(void **state)
{
    (void)state;
#define BUILT "command: '{{build_dir}}/a {{n}}'\nparameters: {n: [1, 2]}\n"
    static const struct example examples[] = {
        {BUILT "build: make", .expected = "/c/builds/1 /c/builds/1"},
        {BUILT "build: make N={{n}}", .expected = "/c/builds/1 /c/builds/2"},
        {BUILT "build: make\nsetup: module load cc/{{n}}", .expected = "/c/builds/1 /c/builds/2"},
        {BUILT "build: make\nenvironment: {CFLAGS: '-O{{n}}'}",
         .expected = "/c/builds/1 /c/builds/2"},
        {BUILT "build: make\nenvironment: {OMP_NUM_THREADS: '{{n}}', SEED: '{{n}}{{repetition}}'}",
         .expected = "/c/builds/1 /c/builds/1"},
        {"command: a\nvariants: [old, {name: new, build: make}]", .expected = "- /c/builds/1"},
        {"command: a\nparameters: {n: [1, 2]}\nbuild: make N={{n}}",
         .expected = "/c/builds/1 /c/builds/2 !shared-build"},
    };
    check(examples, COUNT_OF(examples), show_build);
}

static void show_gpus(struct text *text, const struct plan *plan,
                      const struct configuration *configuration)
{
    const struct resource_request *request = &plan->settings.requests.items[configuration->group];
    text_printf(text, "job%d:%dx%d@%g", configuration->group, (int)request->nodes,
                (int)request->gpus_per_node, configuration->scale);
}

static void gpus_size_the_job(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"command: a\ngpus_per_rank: 2\nparameters: {ranks: [1, 2, 4]}\nscaling: {over: gpus}",
         .expected = "job0:1x4@2 job0:1x4@4 job1:2x4@8"},
        {"command: a\nparameters: {gpus_per_rank: [0, 1]}", .expected = "job0:1x0@1 job1:1x1@1"},
    };
    check(examples, COUNT_OF(examples), show_gpus);
}

static void show_reference(struct text *text, const struct plan *plan,
                           const struct configuration *configuration)
{
    (void)plan;
    text_printf(text, "%d", configuration->reference);
}

static void a_rule_chooses_one_reference_for_each_problem(void **state)
{
    (void)state;
#define SIZED                                                                                      \
    "command: a\nvariants: [{name: a, parameters: {ranks: 2}}, {name: b, parameters: {ranks: "     \
    "1}}, {name: c, parameters: {ranks: 4}}]\n"
    static const struct example examples[] = {
        {SIZED "scaling: {reference: lowest-threads}", .expected = "1 1 1"},
        {SIZED "scaling: {reference: highest-threads}", .expected = "2 2 2"},
        {SIZED "scaling: {reference: lowest-time}", .expected = "0 0 0"},
        {"command: a {{n}}\nparameters: {n: [1, 2], ranks: [1, 2]}\nscaling: {reference: "
         "highest-threads}",
         .expected = "1 1 3 3"},
    };
    check(examples, COUNT_OF(examples), show_reference);
}

static void faults_name_the_key_and_the_configuration(void **state)
{
    (void)state;
    only_file = "{{ranks}}\n{{rnaks}}\n";
    static const char *const cases[][3] = {
        {"command: a\nparameters: {ranks: [1, 2]}\nstage: {template: {x: gone}}",
         "f:3: stage.template.x, for ranks=1", "no gone"},
        {"command: a\nstage: {template: {x: in}}",
         "f:2: stage.template.x, for default: in:2:", "did you mean {{ranks}}"},
        {"command: a\nstage: {template: {../x: in}}", "f:2:", "within the run's directory"},
        {"command: a\nparameters: {a: [1, 2], b: [1, 2]}\nzip: [a, b]\nvariants: [{name: v, "
         "parameters: {b: 1}}]",
         "f:4: zip:", "variant v"},
        {"command: a\nparameters: {n: [1, 2]}\nderive: {x: '({5})[n]'}", "f:3: derive.x, for n=2",
         "nil"},
        {"command: '{{build_dir}}/a'", "f:1: command", "beside a build key"},
        {"command: a\nbuild: make {{repetition}}", "f:2:", "once per campaign"},
        {"command: a\nscaling: {over: gpus}", "f:2:", "set gpus_per_rank"},
        {"command: a\ngpus_per_rank: 5", "f:2:", "5 GPUs on one node"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_fault(cases[i][0], cases[i][1], cases[i][2]);
}

static void a_program_is_swapped_and_its_arguments_stay(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"./old -n {{n}} 'a b' < in", "'/new one' -n {{n}} 'a b' < in"},
        {"A=1 \"./old {{ n }}\" x", "A=1 '/new one' x"},
        {"./old-{{ n }} x", "'/new one' x"},
        {"cd x && ./old", NULL},
        {"(./old)", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        AUTO_JSON json_object *command = json_object_new_string(cases[i][0]);
        AUTO_JSON json_object *swapped = command_with_program(command, "/new one", &err);
        assert_string_equal(swapped ? document_text(swapped) : "refused",
                            cases[i][1] ? cases[i][1] : "refused");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(builds_are_shared_where_their_products_must_be_equal),
        cmocka_unit_test(gpus_size_the_job),
        cmocka_unit_test(a_rule_chooses_one_reference_for_each_problem),
        cmocka_unit_test(faults_name_the_key_and_the_configuration),
        cmocka_unit_test(a_program_is_swapped_and_its_arguments_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
