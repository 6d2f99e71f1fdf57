/* profile_settings.h - a spec's `profile`. core/definition/schema.c describes the keys. */
#pragma once

#include "model/common.h"

/* Each list of names ends in NULL, so that from the second on they serve as a key's choices. */
enum profile_tool { TOOL_UNSET, TOOL_PERF, TOOL_VTUNE, TOOL_MAQAO, TOOL_ITC, TOOL_CUSTOM, NO_TOOL };
ENUM_NAMES(profile_tool, NO_TOOL + 2, NULL, "perf", "vtune", "maqao", "itc", "custom", "none",
           NULL);

enum call_graph { CALLS_UNSET, CALLS_FP, CALLS_DWARF, CALLS_LBR, CALLS_NONE };
ENUM_NAMES(call_graph, CALLS_NONE + 2, NULL, "fp", "dwarf", "lbr", "none", NULL);

enum filter_type { FILTER_UNSET, FILTER_NUMBER, FILTER_COVERAGE, FILTER_CUMULATED, FILTER_ALL };
ENUM_NAMES(filter_type, FILTER_ALL + 2, NULL, "number", "coverage", "cumulated_coverage", "all",
           NULL);

#define FUNCTION_FILTER(F)                                                                         \
    F(ENUM(filter_type), type, REQUIRED)                                                           \
    F(POSITIVE, value, OPTIONAL)
RECORD(function_filter, FUNCTION_FILTER);

#define USER_CATEGORY(F)                                                                           \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXTS, libraries, NULLABLE)
RECORD(user_category, USER_CATEGORY, .bare = true);

#define PROFILE_SETTINGS(F)                                                                        \
    F(ENUM(profile_tool), tool, OPTIONAL)                                                          \
    F(MAYBE, fallback, OPTIONAL)                                                                   \
    F(INT, runs, OPTIONAL)                                                                         \
    F(TEXTS, ranks, OPTIONAL)                                                                      \
    F(TEXT, analysis, OPTIONAL)                                                                    \
    F(TEXTS, args, OPTIONAL)                                                                       \
    F(TEXTS, events, OPTIONAL)                                                                     \
    F(INT, frequency, OPTIONAL)                                                                    \
    F(ENUM(call_graph), call_graph, OPTIONAL)                                                      \
    F(TEXT, start, OPTIONAL)                                                                       \
    F(TEXT, stop, OPTIONAL)                                                                        \
    F(RECORD(function_filter), filter, OPTIONAL)                                                   \
    F(NUMBER, function_threshold, OPTIONAL)                                                        \
    F(TEXT, thread_threshold, OPTIONAL)                                                            \
    F(TEXTS, libraries, OPTIONAL)                                                                  \
    F(MAP(user_category), categories, OPTIONAL)                                                    \
    F(TEXTS, directives, OPTIONAL)                                                                 \
    F(MAP(named_text), maqao, OPTIONAL)                                                            \
    F(TEXT, wrapper, OPTIONAL)                                                                     \
    F(TEXTS, artifacts, OPTIONAL)                                                                  \
    F(INT64, max_size, OPTIONAL, "In MiB.", .unset = -1)                                           \
    F(NUMBER, timeout, OPTIONAL)
RECORD(profile_settings, PROFILE_SETTINGS, "The keys of `profile`; `tool` and `runs` are set.");
