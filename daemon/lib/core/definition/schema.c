#include "core/definition/schema.h"

#include "core/definition/sizes.h"
#include "model/profile_settings.h"
#include "model/scheduler.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

static const struct schema literal = {.type = SCHEMA_LITERAL};
static const struct schema value = {.type = SCHEMA_LITERAL, .may_be_empty = true};
static const struct schema path = {.type = SCHEMA_TEMPLATE};
static const struct schema argument = {.type = SCHEMA_TEMPLATE, .may_be_empty = true};
static const struct schema shell = {.type = SCHEMA_SHELL};
static const struct schema pattern = {.type = SCHEMA_PATTERN};
static const struct schema boolean = {.type = SCHEMA_BOOLEAN};
static const struct schema text = {.type = SCHEMA_TEXT};
static const struct schema names = {
    .type = SCHEMA_LIST, .item = &literal, .example = "[ranks, grid]"};
static const struct schema range_keys[] = {
    {"from", "The first value of a range.", .type = SCHEMA_LITERAL, .required = true,
     .example = "1"},
    {"to", "Its end, above or below the first. No value lies beyond it.", .type = SCHEMA_LITERAL,
     .required = true, .example = "64"},
    {"step", "The distance from one value to the next; by default 1.", .type = SCHEMA_LITERAL,
     .example = "0.1"},
    {"times", "The factor from one value to the next, in place of a step.", .type = SCHEMA_LITERAL,
     .example = "2"},
    {0},
};
static const struct schema range = {.type = SCHEMA_RECORD, .members = range_keys};
static const struct schema value_or_range = {
    .type = SCHEMA_LITERAL, .range = &range, .may_be_empty = true};
static const struct schema values = {
    .type = SCHEMA_LIST, .item = &value_or_range, .may_be_empty = true, .example = "[1, 2, 4]"};
static const struct schema run_count = {.type = SCHEMA_INTEGER, .min = 1, .max = MOST_REPETITIONS};

static const struct schema launcher_keys[] = {
    {"kind", "Which launcher.", CHOICES("auto", "none", "mpirun", "srun")},
    {"args", "Further arguments, which replace those of ours that they overlap.",
     .type = SCHEMA_LIST, .item = &argument, .example = "[--mpi=pmix]"},
    {"map_by", "What ranks are dealt out over, in turn.",
     CHOICES("core", "numa", "socket", "node")},
    {"bind_to", "What each rank is confined to.",
     CHOICES("none", "hwthread", "core", "numa", "socket")},
    {"prefix", "Shell text before the launcher, such as numactl.", .type = SCHEMA_SHELL},
    {0},
};

static const struct schema slurm_keys[] = {
    {"partition", "As for sbatch.", .type = SCHEMA_TEXT},
    {"account", "As for sbatch.", .type = SCHEMA_TEXT},
    {"qos", "As for sbatch.", .type = SCHEMA_TEXT},
    {"constraint", "As for sbatch.", .type = SCHEMA_TEXT},
    {"reservation", "As for sbatch.", .type = SCHEMA_TEXT},
    {"exclude", "Nodes to avoid.", .type = SCHEMA_LIST, .item = &text, .example = "[n3, n7]"},
    {"time", "One job's time limit. What does not fit goes into a follow-up job.",
     .type = SCHEMA_TIME_LIMIT},
    {"exclusive", "Whether jobs take whole nodes.", .type = SCHEMA_BOOLEAN},
    {"memory", "Per node, such as 64G; 0 for all.", .type = SCHEMA_MEMORY},
    {"max_jobs", "The campaign's jobs in the queue at once.", .type = SCHEMA_INTEGER, .min = 1,
     .max = 10000, .campaign_wide = true},
    {"spread",
     "Spreads each configuration over at least this many allocations. By default, those that are "
     "compared across jobs get 3.",
     .type = SCHEMA_INTEGER, .min = 1, .max = 1000, .campaign_wide = true},
    {"pack", "Whether each size gets a job, or a whole series shares its largest.",
     CHOICES("size", "series"), .campaign_wide = true},
    {"avoid_slow_nodes", "Whether later jobs avoid nodes that have proved slow.",
     .type = SCHEMA_BOOLEAN, .campaign_wide = true},
    {"options", "Any other options of sbatch.", .type = SCHEMA_LIST, .item = &text,
     .example = "[--mail-type=FAIL]"},
    {"script", "Your own job script. The runs take the place of its launch line.",
     .type = SCHEMA_TEXT},
    {0},
};

static const struct schema stage_keys[] = {
    {"link", "Files or directories to link into it.", .type = SCHEMA_LIST, .item = &path,
     .example = "[data/]"},
    {"copy", "Files or directories to copy into it.", .type = SCHEMA_LIST, .item = &path,
     .example = "[input.txt]"},
    {"template", "Files to generate in it, each from a template with placeholders.",
     .type = SCHEMA_TABLE, .item = &text, .names = NAMES_PATHS, .example = "{HPL.dat: HPL.dat.in}"},
    {"keep", "What to keep of it after a successful run; the rest is removed.", .type = SCHEMA_LIST,
     .item = &path, .example = "[HPL.out]"},
    {"start", "The directory within it at which the run starts.", .type = SCHEMA_TEMPLATE},
    {0},
};

static const struct schema repetition_keys[] = {
    {"precision", "Stop once the median is known this well, such as 2%.",
     .type = SCHEMA_PERCENTAGE},
    {"max", "Stop here in any case.", .type = SCHEMA_INTEGER, .min = 1, .max = MOST_REPETITIONS},
    {0},
};

static const struct schema metric_keys[] = {
    {"pattern", "A regular expression whose first group is the number.", .type = SCHEMA_PATTERN,
     .example = "'Loop time of (\\S+)'"},
    {"path", "In place of a pattern: where the number is in JSON or YAML.", .type = SCHEMA_TEMPLATE,
     .example = "results.solve.time"},
    {"expression", "Or Lua, over the run's other metrics and its parameters.",
     .type = SCHEMA_LITERAL, .example = "'solve * ranks'"},
    {"from", "stdout, stderr or a file.", .type = SCHEMA_TEMPLATE},
    {"take", "What to make of several matches.",
     CHOICES("last", "first", "min", "max", "sum", "mean", "median")},
    {"skip", "Matches to pass over first.", .type = SCHEMA_INTEGER, .max = 1000000000},
    {"optional", "Whether a run without it still succeeds.", .type = SCHEMA_BOOLEAN},
    {"quiet", "Whether an optional metric that no run gives goes without a warning.",
     .type = SCHEMA_BOOLEAN},
    {"resolution", "Its smallest step; by default the last printed digit.",
     .type = SCHEMA_POSITIVE},
    {"unit", "What quantities are converted to, such as s, ms or GB/s.", .type = SCHEMA_TEXT},
    {"better", "Which way is better.", CHOICES("lower", "higher")},
    {"total", "Whether it is a rate of the whole job, which should grow with it.",
     .type = SCHEMA_BOOLEAN},
    {0},
};

static const struct schema metric = {.type = SCHEMA_RECORD,
                                     .members = metric_keys,
                                     .shorthand = "pattern",
                                     .example = "{pattern: 'Loop time of (\\S+)', unit: s}"};

static const struct schema exit_status = {.type = SCHEMA_INTEGER, .max = 255};
static const struct schema rank_check_keys[] = {
    {"count", "Patterns whose groups multiply to the number of ranks that the program uses.",
     .type = SCHEMA_LIST, .item = &pattern, .example = "'on (\\d+) ranks'"},
    {"unless", "Patterns that show that it counts only a part of them.", .type = SCHEMA_LIST,
     .item = &pattern, .example = "'^Partition'"},
    {"advice", "What a run that fails by it says to do.", .type = SCHEMA_LITERAL},
    {0},
};
static const struct schema expect_keys[] = {
    {"output", "Patterns that a successful run prints.", .type = SCHEMA_LIST, .item = &pattern,
     .example = "'END'"},
    {"absent", "Patterns that it does not.", .type = SCHEMA_LIST, .item = &pattern,
     .example = "'FAILED'"},
    {"ranks", "The program's own count of its ranks, which must reach those that were started.",
     .type = SCHEMA_RECORD, .members = rank_check_keys, .shorthand = "count",
     .example = "'on (\\d+) ranks'"},
    {"in_files", "Whether the patterns are looked for in the files that metrics read, too.",
     .type = SCHEMA_BOOLEAN},
    {"status", "The exit statuses that it may have; by default 0.", .type = SCHEMA_LIST,
     .item = &exit_status, .example = "[0, 1]"},
    {0},
};

static const struct schema preset_keys[] = {
    {"name", "A preset's name, or the path of its file.", .type = SCHEMA_LITERAL, .required = true,
     .example = "lammps"},
    {"from", "The file that it reads, if the command does not show that.", .type = SCHEMA_TEMPLATE},
    {"without", "Its metrics to leave out, and expect for its checks.", .type = SCHEMA_LIST,
     .item = &literal, .example = "[timer]"},
    {0},
};

static const struct schema scaling_keys[] = {
    {"kind", "Whether the problem stays the same (strong) or grows (weak).",
     CHOICES("strong", "weak", "none")},
    {"over", "What the scale counts.", CHOICES("cores", "ranks", "nodes", "threads", "gpus")},
    {"reference",
     "The configuration or variant to compare with; or a list, with one for each series.",
     .type = SCHEMA_LIST, .item = &literal, .otherwise = &literal, .max = MOST_REFERENCES,
     .example = "ranks=4"},
    {0},
};

static const struct schema seconds = {.type = SCHEMA_POSITIVE};
static const struct schema past_keys[] = {
    {"source", "Where it comes from.", .type = SCHEMA_LITERAL},
    {"rank_times", "Each rank's seconds, from rank 0.", .type = SCHEMA_LIST, .item = &seconds,
     .required = true, .example = "[2.49, 1.83]"},
    {0},
};

static const struct schema goal_keys[] = {
    {"kind", "Compare the variants with the first, or find the best configuration.",
     CHOICES("compare", "best"), .required = true, .example = "compare"},
    {"threshold", "The least difference that counts in a comparison.", .type = SCHEMA_PERCENTAGE},
    {"per", "Parameters for each of whose values there is a race of its own.", .type = SCHEMA_LIST,
     .item = &literal, .example = "[size]"},
    {0},
};

static const struct schema budget_keys[] = {
    {"core_hours", "The most that all jobs together may hold.", .type = SCHEMA_POSITIVE,
     .required = true, .example = "100"},
    {0},
};

static const struct schema libraries = {
    .type = SCHEMA_LIST, .item = &text, .example = "[libfftw3.so]"};

static const struct schema filter_keys[] = {
    {"type", "How functions are chosen.", .type = SCHEMA_CHOICE, .choices = filter_type_names + 1,
     .required = true, .example = "number"},
    {"value", "Their number, or a percentage of the time.", .type = SCHEMA_POSITIVE},
    {0},
};

static const struct schema profile_keys[] = {
    {"tool", "Which profiler.", .type = SCHEMA_CHOICE, .choices = profile_tool_names + 1},
    {"fallback", "Whether perf, or else none, may stand in for a tool that is missing.",
     .type = SCHEMA_BOOLEAN},
    {"runs", "Profiled runs per configuration.", .type = SCHEMA_INTEGER, .min = 1, .max = 100},
    {"ranks", "Who is profiled: all, first, per-node, or a list of ranks.", .type = SCHEMA_LIST,
     .item = &text, .example = "[0, 4]"},
    {"analysis", "VTune's -collect type; for MAQAO, lprof or oneview.", .type = SCHEMA_TEXT},
    {"args", "Further arguments for VTune, lprof or the Trace Collector.", .type = SCHEMA_LIST,
     .item = &value, .example = "[-data-limit=500]"},
    {"events", "Events that perf stat counts, as metrics.", .type = SCHEMA_LIST, .item = &text,
     .example = "[page-faults]"},
    {"frequency", "perf's samples per second and thread; by default it suits the run's length.",
     .type = SCHEMA_INTEGER, .min = 1, .max = 100000},
    {"call_graph", "How perf finds the callers.", .type = SCHEMA_CHOICE,
     .choices = call_graph_names + 1},
    {"start", "When sampling begins: a duration, or a percentage of the run.", .type = SCHEMA_TEXT},
    {"stop", "When it ends, in the same way.", .type = SCHEMA_TEXT},
    {"filter", "Which functions are listed.", .type = SCHEMA_RECORD, .members = filter_keys,
     .shorthand = "type", .example = "{type: number, value: 10}"},
    {"function_threshold", "Functions below this share of the time are not listed.",
     .type = SCHEMA_PERCENTAGE},
    {"thread_threshold", "Threads below this duration, or share of the run, are left out.",
     .type = SCHEMA_TEXT},
    {"libraries", "Libraries that count as the program's own.", .type = SCHEMA_LIST, .item = &text,
     .example = "[libsolver.so]"},
    {"categories", "Categories of your own, each with its libraries.", .type = SCHEMA_TABLE,
     .item = &libraries, .names = NAMES_LABELS, .example = "{fft: [libfftw3.so]}"},
    {"directives", "Lines of a Trace Collector configuration, in order.", .type = SCHEMA_LIST,
     .item = &literal, .example = "[ACTIVITY MPI ON]"},
    {"maqao", "Settings that only ONE View reads, each as Lua text.", .type = SCHEMA_TABLE,
     .item = &literal, .example = "{maximal_path_number: 8}"},
    {"wrapper", "A custom tool's command line, which goes before each profiled rank's.",
     .type = SCHEMA_SHELL},
    {"artifacts", "Patterns of the files that a custom tool writes in the working directory.",
     .type = SCHEMA_LIST, .item = &text, .example = "[\"callgrind.out.*\"]"},
    {"max_size", "How much of a profiled run's raw files is kept, such as 500M.",
     .type = SCHEMA_MEMORY},
    {"timeout", "After how long a profiled run is given up.", .type = SCHEMA_DURATION},
    {0},
};

static const struct schema variant;

/* Each configuration holds every name, and each run every metric. */
enum { MOST_NAMES = 500, MOST_METRICS = 1000 };

static const struct schema campaign_keys[] = {
    {"version", "The format of this file.", .type = SCHEMA_INTEGER, .min = 1, .max = 1,
     .campaign_wide = true},
    {"name", "The name of the experiment, or of the variant.", .type = SCHEMA_LITERAL},
    {"description", "Free text, shown with the results.", .type = SCHEMA_LITERAL},
    {"tags", "Labels for the campaign.", .type = SCHEMA_LIST, .item = &literal,
     .campaign_wide = true, .max = MOST_TAGS, .example = "[baseline]"},
    {"command", "Shell text or a list of arguments, without mpirun or srun.", .type = SCHEMA_LIST,
     .item = &argument, .otherwise = &shell, .example = "./app --size 10"},
    {"parameters",
     "Values to combine: lists, or ranges such as 1..4, 10..50+10 and 1..64x2. nodes, ranks, "
     "ranks_per_node and threads also size the job.",
     .type = SCHEMA_TABLE, .item = &values, .names = NAMES_VALUES, .max = MOST_NAMES,
     .example = "{ranks: [1, 2, 4]}"},
    {"zip", "Parameters that advance together.", .type = SCHEMA_LIST, .item = &names,
     .example = "[[ranks, grid]]"},
    {"derive", "Values computed by Lua expressions, in order.", .type = SCHEMA_TABLE,
     .item = &literal, .names = NAMES_VALUES, .max = MOST_NAMES,
     .example = "{cells: \"64 * ranks\"}"},
    {"exclude", "Lua expressions that leave a configuration out.", .type = SCHEMA_LIST,
     .item = &literal, .example = "[\"ranks * threads > 64\"]"},
    {"variants", "Named overrides, each crossed with the parameters.", .type = SCHEMA_LIST,
     .item = &variant, .campaign_wide = true, .example = "[{name: gcc, setup: module load gcc}]"},
    {"launcher", "What starts the ranks: a kind, or shell text.", .type = SCHEMA_RECORD,
     .members = launcher_keys, .shorthand = "kind", .otherwise = &shell,
     .example = "{kind: srun, args: [--mpi=pmix]}"},
    {"wrapper", "A prefix for each rank, inside the launcher.", .type = SCHEMA_LIST,
     .item = &argument, .otherwise = &shell, .example = "apptainer exec --nv app.sif"},
    {"scheduler", "Where jobs run.", .type = SCHEMA_CHOICE, .choices = scheduler_names,
     .campaign_wide = true},
    {"slurm", "What to ask of Slurm.", .type = SCHEMA_RECORD, .members = slurm_keys,
     .example = "{partition: main, time: \"01:00:00\"}"},
    {"gpus_per_rank", "The GPUs that each rank gets to itself.", .type = SCHEMA_INTEGER,
     .max = MOST_GPUS_PER_RANK},
    {"oversubscribe", "Whether there may be more threads than CPUs.", .type = SCHEMA_BOOLEAN},
    {"hostfile", "The machines of a campaign without Slurm.", .type = SCHEMA_TEXT},
    {"environment", "Variables for the runs.", .type = SCHEMA_TABLE, .item = &argument,
     .example = "{OMP_PROC_BIND: spread}"},
    {"unset", "Variables that the runs do not inherit.", .type = SCHEMA_LIST, .item = &literal,
     .example = "[OMP_PLACES]"},
    {"directory", "Where runs start.", .type = SCHEMA_TEMPLATE},
    {"stage", "Gives each run a directory of its own.", .type = SCHEMA_RECORD,
     .members = stage_keys, .example = "{link: [data/], copy: [input.txt]}"},
    {"setup", "Bash, once per job. Its environment reaches the runs.", .type = SCHEMA_SHELL},
    {"build", "Bash, once per campaign, that builds into {{build_dir}}.", .type = SCHEMA_SHELL},
    {"freeze", "More files to keep copies of than the program, or false for none at all.",
     .type = SCHEMA_LIST, .item = &text, .otherwise = &boolean, .example = "[solver.py, lib/]"},
    {"fingerprint", "Inputs that the command does not name, and that must not change.",
     .type = SCHEMA_LIST, .item = &text, .example = "[mesh/]"},
    {"outputs", "Files that only some runs or builds write, so that this is no change.",
     .type = SCHEMA_LIST, .item = &text, .example = "[checkpoint.h5]"},
    {"checkpoint", "A file that the program continues from and overwrites. No run may inherit it.",
     .type = SCHEMA_TEMPLATE, .may_be_empty = true, .example = "state.cpt"},
    {"before_each", "Bash, untimed, before each run.", .type = SCHEMA_SHELL},
    {"after_each", "Bash, untimed, after each run.", .type = SCHEMA_SHELL},
    {"warmup", "Runs that do not count, per configuration and job.", .type = SCHEMA_INTEGER,
     .max = 1000},
    {"repetitions", "A fixed number, or the precision to reach.", .type = SCHEMA_RECORD,
     .members = repetition_keys, .otherwise = &run_count, .example = "{precision: 2%, max: 31}"},
    {"timeout", "The longest that one run may take, such as 10m.", .type = SCHEMA_DURATION},
    {"max_output", "The most that one run may print, such as 4G; 0 for no limit.",
     .type = SCHEMA_MEMORY},
    {"delay", "A pause before each run.", .type = SCHEMA_DURATION},
    {"preset", "The metrics, primary and expect of a known code. This file's own keys win.",
     .type = SCHEMA_RECORD, .members = preset_keys, .shorthand = "name", .campaign_wide = true,
     .example = "{name: lammps, without: [timer]}"},
    {"metrics", "Figures to read from each run's output.", .type = SCHEMA_TABLE, .item = &metric,
     .names = NAMES_LABELS, .max = MOST_METRICS,
     .example = "{loop: {pattern: 'Loop time of (\\S+)'}}"},
    {"primary", "The metric that drives stopping and speed-up.", .type = SCHEMA_LITERAL,
     .campaign_wide = true},
    {"expect", "What a successful run prints, and does not.", .type = SCHEMA_RECORD,
     .members = expect_keys, .shorthand = "output", .example = "{output: 'END', absent: 'FAILED'}"},
    {"scaling", "How configurations are compared.", .type = SCHEMA_RECORD, .members = scaling_keys,
     .shorthand = "kind", .campaign_wide = true, .example = "{kind: strong, over: nodes}"},
    {"goal", "The question that decides how many runs each configuration gets.",
     .type = SCHEMA_RECORD, .members = goal_keys, .shorthand = "kind", .campaign_wide = true,
     .example = "{kind: compare, threshold: 2%}"},
    {"budget", "What the campaign may cost.", .type = SCHEMA_RECORD, .members = budget_keys,
     .shorthand = "core_hours", .campaign_wide = true, .example = "{core_hours: 100}"},
    {"retries", "How often in a row a configuration gets another job after losing one.",
     .type = SCHEMA_INTEGER, .max = 1000, .campaign_wide = true},
    {"notify", "Bash that runs when the campaign ends, with the summary as its input.",
     .type = SCHEMA_LITERAL, .campaign_wide = true},
    {"trim", "Adds a summary without this many runs, those farthest from the median.",
     .type = SCHEMA_INTEGER, .max = MOST_REPETITIONS, .campaign_wide = true},
    {"bins", "The number of intervals in a histogram.", .type = SCHEMA_INTEGER, .min = 1,
     .max = 1000, .campaign_wide = true},
    {"past_result", "A run from another tool's records, shown beside the results.",
     .type = SCHEMA_RECORD, .members = past_keys, .campaign_wide = true,
     .example = "{rank_times: [2.49, 1.83]}"},
    {"profile", "Adds profiled runs, which the timings leave out.", .type = SCHEMA_RECORD,
     .members = profile_keys, .shorthand = "tool", .example = "{tool: perf, ranks: first}"},
    {0},
};

static const struct schema variant = {.type = SCHEMA_RECORD,
                                      .members = campaign_keys,
                                      .shorthand = "name",
                                      .example = "{name: gcc, setup: module load gcc}"};

const struct schema campaign_schema = {
    .type = SCHEMA_RECORD, .members = campaign_keys, .example = "command: ./app"};

const struct schema *schema_member(const struct schema *record, const char *name)
{
    for (const struct schema *member = record->members; member && member->name; member++)
        if (strcasecmp(member->name, name) == 0)
            return member;
    return NULL;
}

const struct schema *schema_at(const char *dotted)
{
    const struct schema *schema = &campaign_schema;
    FOR_EACH_PART (key, dotted, ".") {
        schema = schema_member(schema, key);
        assert(schema);
    }
    return schema;
}

char *schema_path(const char *parent, const char *key)
{
    return xformat("%s%s%s", parent, *parent ? "." : "", key);
}
