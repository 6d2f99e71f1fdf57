/* results.h - one campaign's results, samples, outliers and exports. */
#pragma once

#include "model/comparison.h"
#include "model/families.h"
#include "model/status.h"

enum interval_scope {
    IN_NO_ALLOCATION,
    IN_ONE_ALLOCATION,
    IN_SEVERAL_ALLOCATIONS,
    INTERVAL_SCOPE_COUNT
};
ENUM_NAMES(interval_scope, INTERVAL_SCOPE_COUNT, NULL, "one-allocation", "several-allocations");

enum race_standing { RACE_NONE, RACE_RACING, RACE_DROPPED, RACE_WON, RACE_STANDING_COUNT };
ENUM_NAMES(race_standing, RACE_STANDING_COUNT, NULL, "racing", "dropped", "won");

#define SCALE_POINT(F)                                                                             \
    F(TEXT, name, REQUIRED)                                                                        \
    F(INT64, scale, NULLABLE, .unset = -1)                                                         \
    F(RECORD(estimate), speedup, NULLABLE)                                                         \
    F(RECORD(estimate), efficiency, NULLABLE)                                                      \
    F(NUMBER, core_hours, NULLABLE, "Of one run.")
RECORD(scale_point, SCALE_POINT);

#define CONFIGURATION_RESULT(F)                                                                    \
    SCALE_POINT(F)                                                                                 \
    F(TEXT, key, REQUIRED, "Stays the same when the sweep grows.")                                 \
    F(TEXT, variant, NULLABLE)                                                                     \
    F(MAP(parameter), parameters, REQUIRED)                                                        \
    F(INT, nodes, REQUIRED)                                                                        \
    F(INT, ranks, NULLABLE, "Those that ran. Null if they could not be counted.")                  \
    F(INT, ranks_per_node, NULLABLE)                                                               \
    F(INT, threads, REQUIRED)                                                                      \
    F(INT, gpus_per_rank, REQUIRED)                                                                \
    F(TEXT, description, NULLABLE)                                                                 \
    F(INLINE(configuration_status), status, REQUIRED)                                              \
    F(INT, jobs, REQUIRED)                                                                         \
    F(ENUM(interval_scope), scope, NULLABLE, "What the intervals describe.")                       \
    F(RECORD(allocations_summary), allocations, NULLABLE)                                          \
    F(INT, series, REQUIRED)                                                                       \
    F(INT, ranking, NULLABLE, "Configurations of equal scale share one, and have no efficiency.")  \
    F(INT, rank, NULLABLE, "Its place in that, from 1.")                                           \
    F(BOOL, starved, REQUIRED, "The budget ran out before it was done.")                           \
    F(MAP(named_summary), metrics, REQUIRED)                                                       \
    F(RECORD(precision), precision, REQUIRED)                                                      \
    F(LIST(exclusion), excluded, REQUIRED)                                                         \
    F(LIST(warning), warnings, REQUIRED)                                                           \
    F(ENUM(race_standing), race, NULLABLE, "For the goal best.")                                   \
    F(TEXT, race_name, OPTIONAL, "With goal.per, the terms that name its race, as size=10.")       \
    F(INT, raced, NULLABLE,                                                                        \
      "The rounds that the winner raced. Its metrics leave those out once it has a fresh run.")    \
    F(TEXT, reference, NULLABLE)                                                                   \
    F(ENUM(ratio_scope), speedup_scope, NULLABLE,                                                  \
      "Whether both sides ran in the same allocations; and if not, whether the interval holds "    \
      "for any allocations or only for these, or allows for an offset as they ran apart. Null "    \
      "without an interval, and for a reference.")
RECORD(configuration_result, CONFIGURATION_RESULT);

#define PREDICTION(F)                                                                              \
    F(INT64, scale, REQUIRED)                                                                      \
    F(NUMBER, value, NULLABLE)                                                                     \
    F(NUMBER, low, NULLABLE)                                                                       \
    F(NUMBER, high, NULLABLE)                                                                      \
    F(NUMBER, speedup, NULLABLE)                                                                   \
    F(NUMBER, efficiency, NULLABLE)
RECORD(prediction, PREDICTION, "The metric one doubling ahead.");

#define ADVICE(F)                                                                                  \
    F(INT, series, REQUIRED)                                                                       \
    F(LIST(scale_point), scales, REQUIRED)                                                         \
    F(INLINE(scaling_fit), fit, REQUIRED)                                                          \
    F(BOOL, fits_well, REQUIRED, "The error is within 5%.")                                        \
    F(POINTER(scale_point), largest_efficient, NULLABLE)                                           \
    F(POINTER(scale_point), slows_after, NULLABLE)                                                 \
    F(POINTER(prediction), estimate, NULLABLE, "Null if larger scales are slower.")
RECORD(advice, ADVICE, "For a series of four scales or more.");

enum effect_kind {
    EFFECT_UNKNOWN,
    EFFECT_UNCLEAR,
    EFFECT_UNSEEN,
    EFFECT_STEADY,
    EFFECT_MIXED,
    EFFECT_KIND_COUNT
};
ENUM_NAMES(effect_kind, EFFECT_KIND_COUNT, "unknown", "unclear", "unseen", "steady", "mixed");

#define PARAMETER_EFFECT(F)                                                                        \
    F(TEXTS, parameters, REQUIRED, "Several if they change only together.")                        \
    F(ENUM(effect_kind), kind, REQUIRED,                                                           \
      "unknown: no two entrants differ in these alone. unclear: the runs are too few to tell. "    \
      "unseen: they show no difference. "                                                          \
      "steady: they do. mixed: which value is better depends on other parameters.")                \
    F(TEXT, best, NULLABLE, "Their values, as opt=-O3.")                                           \
    F(TEXT, worst, NULLABLE)                                                                       \
    F(RECORD(estimate), ratio, NULLABLE,                                                           \
      "How many times as good the best is as the worst, all else being equal: on average, or if "  \
      "mixed, where the difference is clearest.")
RECORD(parameter_effect, PARAMETER_EFFECT, "What a parameter does to the primary metric.");

#define RACE_RESULT(F)                                                                             \
    F(TEXT, name, NULLABLE, "With goal.per, as size=10.")                                          \
    F(INT, ranking, REQUIRED, "That of its configurations.")                                       \
    F(INT, entrants, REQUIRED)                                                                     \
    F(TEXT, winner, NULLABLE)                                                                      \
    F(TEXT, finding, REQUIRED)                                                                     \
    F(LIST(parameter_effect), effects, REQUIRED, "The largest first.")                             \
    F(TEXT, effects_finding, NULLABLE, "Those in a sentence.")
RECORD(race_result, RACE_RESULT);

#define HEADING(F)                                                                                 \
    F(INLINE(campaign_mark), campaign, REQUIRED)                                                   \
    F(NUMBER, confidence, REQUIRED)                                                                \
    F(TEXT, description, NULLABLE)                                                                 \
    F(TEXT, primary, REQUIRED)                                                                     \
    F(ENUM(scaling_kind), scaling, REQUIRED)                                                       \
    F(ENUM(scaling_over), over, REQUIRED, "What the scale counts.")                                \
    F(ENUM(goal_kind), goal, NULLABLE)                                                             \
    F(MAP(metric_traits), metrics, REQUIRED,                                                       \
      "Built in are time, cpu_time and max_rss; and under a launcher, launch_time and "            \
      "load_balance.")                                                                             \
    F(LIST(reread), rereads, OPTIONAL, "The last ten, oldest first.")                              \
    F(POINTER(past_result), past_result, NULLABLE)
RECORD(heading, HEADING);

#define RESULTS(F)                                                                                 \
    F(INLINE(heading), heading, REQUIRED)                                                          \
    F(TEXT, reason, NULLABLE, "Why the campaign is paused or failed, as in its status.")           \
    F(TEXT, metric, REQUIRED, "What speed-ups, ranks, advice and the finding are about.")          \
    F(LIST(family_result), families, REQUIRED)                                                     \
    F(BOOL, members_left_out, OPTIONAL,                                                            \
      "They are too many for the configurations' `metrics`, unless asked for.")                    \
    F(STREAM(configuration_result), configurations, REQUIRED, "In the order of the definition.")   \
    F(NUMBER, efficiency_target, REQUIRED)                                                         \
    F(LIST(advice), advice, REQUIRED)                                                              \
    F(LIST(race_result), races, OPTIONAL, "With the goal best.")                                   \
    F(POINTER(comparison_reply), comparison, NULLABLE, "With the goal compare or a baseline.")     \
    F(LIST(warning), warnings, REQUIRED)                                                           \
    F(LIST(slow_node), slow_nodes, REQUIRED)                                                       \
    F(TEXT, finding, REQUIRED, "The answer in a sentence, and in a second whatever most limits it.")
RECORD(results, RESULTS);

#define CONFIGURATION_SAMPLES(F)                                                                   \
    F(TEXT, name, REQUIRED)                                                                        \
    F(INTEGERS, runs, REQUIRED)                                                                    \
    F(INTEGERS, repetitions, REQUIRED)                                                             \
    F(NUMBERS, values, REQUIRED)                                                                   \
    F(NUMBERS, deviations, REQUIRED, "From the median, as signed fractions of it.")
RECORD(configuration_samples, CONFIGURATION_SAMPLES,
       "The lists are in run order, and of equal length.");

#define SAMPLE_PAGE(F)                                                                             \
    F(INT64, id, REQUIRED)                                                                         \
    F(INT64, generation, REQUIRED)                                                                 \
    F(TEXT, metric, REQUIRED)                                                                      \
    F(TEXT, unit, NULLABLE)                                                                        \
    F(STREAM(configuration_samples), configurations, REQUIRED)                                     \
    NEXT_PAGE(F)
RECORD(sample_page, SAMPLE_PAGE);

/* What a run used, beside its time. */
enum usage { USAGE_CPU_TIME, USAGE_CONTEXT_SWITCHES, USAGE_PAGE_FAULTS, USAGE_COUNT };
ENUM_NAMES(usage, USAGE_COUNT, "cpu_time", "context_switches", "page_faults");

#define RESOURCE_USE(F)                                                                            \
    F(NUMBER, value, NULLABLE)                                                                     \
    F(NUMBER, typical, NULLABLE)                                                                   \
    F(BOOL, differs, REQUIRED)
RECORD(resource_use, RESOURCE_USE);

#define NAMED_USE(F)                                                                               \
    F(TEXT, name, REQUIRED)                                                                        \
    F(RECORD(resource_use), use, REQUIRED)
RECORD(named_use, NAMED_USE, .bare = true);

#define OUTLIER(F)                                                                                 \
    F(INT64, run, REQUIRED)                                                                        \
    F(TEXT, configuration, REQUIRED)                                                               \
    F(INT, repetition, REQUIRED)                                                                   \
    F(NUMBER, value, REQUIRED)                                                                     \
    F(NUMBER, median, REQUIRED)                                                                    \
    F(NUMBER, deviation, NULLABLE, "From the median, as a signed fraction of it.")                 \
    F(INT, job, REQUIRED)                                                                          \
    F(TEXTS, nodes, NULLABLE)                                                                      \
    F(NUMBER, started, NULLABLE)                                                                   \
    F(MAP(named_use), usage, REQUIRED, .names = usage_names, .name_count = USAGE_COUNT)            \
    F(TEXT, cause, NULLABLE, "What stands out.")
RECORD(outlier, OUTLIER);

#define OUTLIERS_REPLY(F)                                                                          \
    F(INT64, id, REQUIRED)                                                                         \
    F(TEXT, metric, REQUIRED)                                                                      \
    F(TEXT, unit, NULLABLE)                                                                        \
    F(LIST(slow_node), slow_nodes, REQUIRED)                                                       \
    F(LIST(outlier), outliers, REQUIRED, .streamed = true)                                         \
    F(TEXTS, unjudged, REQUIRED, "Configurations with too few runs to flag any.")                  \
    F(LIST(exclusion), excluded, REQUIRED)
RECORD(outliers_reply, OUTLIERS_REPLY);

#define EXPORT_REPLY(F)                                                                            \
    F(INLINE(heading), heading, REQUIRED)                                                          \
    F(LIST(warning), warnings, OPTIONAL, "Those that weaken a figure, and that no row holds.")     \
    F(STREAM(configuration_result), configurations, OPTIONAL)                                      \
    F(STREAM(run_reply), runs, OPTIONAL)
RECORD(export_reply, EXPORT_REPLY);

#define EXTRAP_SAMPLE(F)                                                                           \
    F(MAP(named_number), params, REQUIRED)                                                         \
    F(TEXT, callpath, REQUIRED)                                                                    \
    F(TEXT, metric, REQUIRED)                                                                      \
    F(NUMBER, value, REQUIRED)                                                                     \
    F(INT, failed_runs, REQUIRED)                                                                  \
    F(TEXTS, warnings, REQUIRED)                                                                   \
    F(TEXTS, given_up, OPTIONAL, "In the first line.")                                             \
    F(TEXTS, left_out, OPTIONAL, "Likewise: those whose samples would leave a gap in the grid.")
RECORD(extrap_sample, EXTRAP_SAMPLE);

#define REPORT_ORIGIN(F)                                                                           \
    F(TEXT, version, REQUIRED)                                                                     \
    F(TEXT, host, NULLABLE)                                                                        \
    F(NUMBER, made, REQUIRED)                                                                      \
    F(POINTER(revision), revision, OPTIONAL)
RECORD(report_origin, REPORT_ORIGIN);
