/* schema_profile.c - the keys under `profile`. */
#include "core/definition/schema.h"

static const struct schema literal = {.type = SCHEMA_LITERAL};
static const struct schema verbatim = {.type = SCHEMA_LITERAL, .may_be_empty = true};
static const struct schema text = {.type = SCHEMA_TEXT};
static const struct schema libraries = {
    .type = SCHEMA_LIST, .item = &text, .example = "[libfftw3.so]"};

static const struct schema filter_keys[] = {
    {"type", "How functions are chosen.",
     CHOICES("number", "coverage", "cumulated_coverage", "all"), .required = true,
     .example = "number"},
    {"value", "Their number, or a percentage of the time.", .type = SCHEMA_POSITIVE},
    {0},
};

const struct schema profile_keys[] = {
    {"tool", "Which profiler.", CHOICES("perf", "vtune", "maqao", "itc", "custom", "none")},
    {"fallback", "Whether perf, or else none, may stand in for a tool that is missing.",
     .type = SCHEMA_BOOLEAN},
    {"runs", "Profiled runs per configuration.", .type = SCHEMA_INTEGER, .min = 1, .max = 100},
    {"ranks", "Who is profiled: all, first, per-node, or a list of ranks.", .type = SCHEMA_LIST,
     .item = &text, .example = "[0, 4]"},
    {"analysis", "VTune's -collect type; for MAQAO, lprof or oneview.", .type = SCHEMA_TEXT},
    {"args", "Further arguments for VTune, lprof or the Trace Collector.", .type = SCHEMA_LIST,
     .item = &verbatim, .example = "[-data-limit=500]"},
    {"events", "Events that perf stat counts, as metrics.", .type = SCHEMA_LIST, .item = &text,
     .example = "[page-faults]"},
    {"frequency", "perf's samples per second and thread; by default it suits the run's length.",
     .type = SCHEMA_INTEGER, .min = 1, .max = 100000},
    {"call_graph", "How perf finds the callers.", CHOICES("fp", "dwarf", "lbr", "none")},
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
