/* profile_replies.h - what the API tells of profiles, and of their raw files. */
#pragma once

#include "model/profile.h"
#include "model/settings.h"
#include "model/spec.h"
#include "model/states.h"

#define PROFILED(F)                                                                                \
    F(INT64, campaign, REQUIRED)                                                                   \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXT, key, REQUIRED)                                                                         \
    F(TEXT, variant, OPTIONAL, "Left out where two profiles are compared.")                        \
    F(MAP(parameter), parameters, REQUIRED)                                                        \
    F(INT, nodes, REQUIRED)                                                                        \
    F(NUMBER, ranks, NULLABLE)                                                                     \
    F(INT, threads, REQUIRED)                                                                      \
    F(INT, series, REQUIRED)                                                                       \
    F(NUMBER, scale, NULLABLE)                                                                     \
    F(INT, runs, REQUIRED, "Profiled runs.")
RECORD(profiled, PROFILED);

#define PROFILE_OUTLINE(F)                                                                         \
    F(INLINE(profiled), of, REQUIRED)                                                              \
    F(ENUM(profile_tool), tool, NULLABLE)                                                          \
    F(INT, launched_ranks, NULLABLE)                                                               \
    F(INT, profiled_ranks, NULLABLE, .unset = -1)                                                  \
    F(MAYBE, user_only, NULLABLE, "The kernel's time was not sampled.")
RECORD(profile_outline, PROFILE_OUTLINE);

#define OVER_RUNS(F)                                                                               \
    F(NUMBER, median, REQUIRED)                                                                    \
    F(NUMBER, min, REQUIRED)                                                                       \
    F(NUMBER, max, REQUIRED)
RECORD(over_runs, OVER_RUNS, "Over the profiled runs.");

#define PROFILE_COST(F)                                                                            \
    F(INLINE(code_name), code, REQUIRED)                                                           \
    F(NUMBER, inclusive, OPTIONAL, "Seconds with the callees, as far as the stacks reach.")        \
    F(RECORD(over_runs), seconds, NULLABLE)                                                        \
    F(RECORD(over_runs), share, NULLABLE, "The fraction of all seconds.")                          \
    F(RECORD(over_ranks), over_ranks, REQUIRED)
RECORD(profile_cost, PROFILE_COST,
       "Seconds are CPU time of a profiled rank with all its threads, as the mean over ranks; a "
       "function's are without its callees.");

#define PROFILE_FUNCTIONS(F)                                                                       \
    F(INLINE(profile_outline), outline, REQUIRED)                                                  \
    F(NUMBER, samples, NULLABLE, "Of all ranks in a run; only for perf.")                          \
    F(NUMBER, lost_samples, NULLABLE)                                                              \
    F(RECORD(over_runs), elapsed, NULLABLE)                                                        \
    F(RECORD(over_runs), seconds, NULLABLE)                                                        \
    F(LIST(profile_cost), categories, REQUIRED)                                                    \
    F(LIST(profile_cost), modules, REQUIRED)                                                       \
    F(LIST(profile_cost), functions, REQUIRED)                                                     \
    F(LIST(rank_profile), by_rank, REQUIRED)                                                       \
    F(MAP(named_number), summary, REQUIRED, "The tool's own figures, by its names.")
RECORD(profile_functions, PROFILE_FUNCTIONS,
       "Lists are hottest first. The categories are program, MPI, OpenMP, math, memory, I/O, "
       "system and the definition's own.");

#define SECONDS_CHANGE(F)                                                                          \
    F(NUMBER, before, NULLABLE, "In weak scaling, multiplied by the ratio of the scales.")         \
    F(NUMBER, after, NULLABLE)                                                                     \
    F(NUMBER, change, NULLABLE)
RECORD(seconds_change, SECONDS_CHANGE, "CPU seconds of all ranks together.");

#define LOSS_SHARE(F)                                                                              \
    F(NUMBER, share, NULLABLE, "For scaling: of all the growth in its list; 0 for what shrank.")   \
    F(NUMBER, efficiency_lost, NULLABLE,                                                           \
      "For scaling: change over total.after. A list's add up to about 1 - cpu_efficiency.")
RECORD(loss_share, LOSS_SHARE);

#define COST_CHANGE(F)                                                                             \
    F(INLINE(code_name), code, OPTIONAL)                                                           \
    F(INLINE(seconds_change), seconds, REQUIRED)                                                   \
    F(NUMBER, min, NULLABLE, "The least change between any two of the runs.")                      \
    F(NUMBER, max, NULLABLE)                                                                       \
    F(INLINE(loss_share), loss, OPTIONAL)
RECORD(cost_change, COST_CHANGE, "CPU seconds of all ranks together.");

#define PROFILE_CHANGES(F)                                                                         \
    F(RECORD(cost_change), total, REQUIRED)                                                        \
    F(LIST(cost_change), categories, REQUIRED)                                                     \
    F(LIST(cost_change), functions, REQUIRED)
RECORD(profile_changes, PROFILE_CHANGES);

#define PROFILE_SCALING(F)                                                                         \
    F(INLINE(profile_outline), outline, REQUIRED)                                                  \
    F(RECORD(profile_outline), reference, REQUIRED)                                                \
    F(INLINE(profile_changes), changes, REQUIRED)                                                  \
    F(NUMBER, cpu_efficiency, NULLABLE)                                                            \
    F(RECORD(seconds_change), unsampled, REQUIRED,                                                 \
      "Sleep, blocking and, with user_only, the kernel.")
RECORD(profile_scaling, PROFILE_SCALING,
       "Of a configuration that has a reference. Lists are worst first.");

#define PROFILE_DIFF(F)                                                                            \
    F(INLINE(profile_outline), outline, REQUIRED)                                                  \
    F(RECORD(profile_outline), base, REQUIRED)                                                     \
    F(INLINE(profile_changes), changes, REQUIRED)
RECORD(profile_diff, PROFILE_DIFF, "Lists have the largest change, up or down, first.");

#define STACK_FRAME(F)                                                                             \
    F(TEXT, name, REQUIRED, "[other stacks] stands for those that were too light to keep.")        \
    F(TEXT, module, NULLABLE)                                                                      \
    F(TEXT, category, NULLABLE)
RECORD(stack_frame, STACK_FRAME);

#define CALL_STACK(F)                                                                              \
    F(INTEGERS, frames, REQUIRED, "Positions in frames, outermost first.")                         \
    F(NUMBER, seconds, REQUIRED, "In exactly this stack, as a mean over ranks and runs.")
RECORD(call_stack, CALL_STACK);

#define PROFILE_STACKS(F)                                                                          \
    F(INLINE(profiled), of, REQUIRED)                                                              \
    F(LIST(stack_frame), frames, REQUIRED)                                                         \
    F(LIST(call_stack), stacks, REQUIRED, "Heaviest first.")
RECORD(profile_stacks, PROFILE_STACKS);

#define PROFILE_ENTRY(F)                                                                           \
    F(POINTER(profile_functions), functions, OPTIONAL)                                             \
    F(POINTER(profile_scaling), scaling, OPTIONAL)                                                 \
    F(POINTER(profile_diff), diff, OPTIONAL)                                                       \
    F(POINTER(profile_stacks), stacks, OPTIONAL)
RECORD(profile_entry, PROFILE_ENTRY, .bare = true);

enum profile_view { VIEW_FUNCTIONS, VIEW_SCALING, VIEW_DIFF, VIEW_STACKS, VIEW_FOLDED, VIEW_COUNT };
ENUM_NAMES(profile_view, VIEW_COUNT, "functions", "scaling", "diff", "stacks", "folded");

#define PROFILE_REPLY(F)                                                                           \
    F(INT64, id, REQUIRED)                                                                         \
    F(TEXT, experiment, REQUIRED)                                                                  \
    F(ENUM(campaign_state), state, REQUIRED)                                                       \
    F(INT64, generation, REQUIRED)                                                                 \
    F(ENUM(profile_view), view, REQUIRED)                                                          \
    F(ENUM(scaling_kind), scaling, REQUIRED)                                                       \
    F(LIST(profile_entry), configurations, REQUIRED,                                               \
      "Those that have a profile, in the form of the view.")                                       \
    F(LIST(warning), warnings, REQUIRED,                                                           \
      "They say why a profile failed, or was left out of a comparison.")                           \
    NEXT_PAGE(F)
RECORD(profile_reply, PROFILE_REPLY);

#define ARTIFACT(F)                                                                                \
    F(TEXT, name, REQUIRED)                                                                        \
    F(INT64, size, REQUIRED)                                                                       \
    F(INT64, run, REQUIRED)                                                                        \
    F(TEXT, configuration, REQUIRED)                                                               \
    F(INT, repetition, REQUIRED)
RECORD(artifact, ARTIFACT, "A raw file of a profiled run.");

#define ARTIFACT_PAGE(F)                                                                           \
    F(INT64, id, REQUIRED)                                                                         \
    F(LIST(artifact), artifacts, REQUIRED)                                                         \
    NEXT_PAGE(F)
RECORD(artifact_page, ARTIFACT_PAGE);
