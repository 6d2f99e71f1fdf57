/* profiling.h - what the processes of one profiled run tell each other: see profilers/session.h. */
#pragma once

#include "campaign/table.h"
#include "model/profile.h"

#define PROFILER_CHOICE(F)                                                                         \
    F(ENUM(profile_tool), tool, OPTIONAL, "Unset if the runs go unprofiled.")                      \
    F(TEXT, analysis, OPTIONAL)                                                                    \
    F(TEXT, program, OPTIONAL)                                                                     \
    F(TEXT, library, OPTIONAL, "To preload.")                                                      \
    F(TEXTS, options, OPTIONAL, "Those that work on this machine.")                                \
    F(TEXTS, events, OPTIONAL, "Those that can be counted here.")                                  \
    F(TEXT, obstacle, INTERNAL, "Why the tool that the settings name will not do.")                \
    F(LIST(warning), warnings, INTERNAL, "What is lost.")
RECORD(profiler_choice, PROFILER_CHOICE, "A tool that was found to work.");

#define PROFILING(F)                                                                               \
    F(PLAIN(struct arena *), arena, INTERNAL)                                                      \
    F(TEXT, directory, INTERNAL, "For the raw files.")                                             \
    F(INT, rank, INTERNAL)                                                                         \
    F(RECORD(profile_settings), settings, REQUIRED, "With their placeholders filled in.")          \
    F(RECORD(profiler_choice), choice, REQUIRED)                                                   \
    F(INT, ranks, REQUIRED, "1 where the command starts its own.")                                 \
    F(INT, threads, REQUIRED)                                                                      \
    F(NUMBER, longest, REQUIRED, "Seconds, of the configuration's timed runs.")                    \
    F(TEXT, working_directory, OPTIONAL)                                                           \
    F(TEXT, program, OPTIONAL, "The file that the command starts with.")                           \
    F(TEXTS, launcher, REQUIRED)                                                                   \
    F(TEXTS, command, REQUIRED)                                                                    \
    F(INTEGERS, statuses, OPTIONAL, "Those of `expect.status`.")                                   \
    F(MAP(named_text), before, OPTIONAL, "When each match of `artifacts` last changed.")
RECORD(profiling, PROFILING, "One profiled run, as one of its processes sees it.");

#define TALLY(F)                                                                                   \
    F(PLAIN(struct counts), positions, INTERNAL)                                                   \
    F(MAP(named_number), sums, REQUIRED)
RECORD(tally, TALLY, "A sum for each text: see core/profile/recording.h.", .bare = true);

#define RECORDING(F)                                                                               \
    F(INLINE(rank_or_host), place, REQUIRED)                                                       \
    F(POSITIVE, ranks, OPTIONAL, "How many it stands for, if not one.")                            \
    F(NUMBER, elapsed, OPTIONAL)                                                                   \
    F(NUMBER, samples, OPTIONAL)                                                                   \
    F(NUMBER, lost, OPTIONAL)                                                                      \
    F(BOOL, user_only, OPTIONAL)                                                                   \
    F(RECORD(tally), counters, OPTIONAL)                                                           \
    F(RECORD(tally), summary, OPTIONAL)                                                            \
    F(RECORD(tally), frames, OPTIONAL, "By frame_key.")                                            \
    F(RECORD(tally), stacks, OPTIONAL, "Seconds by stack_key.")                                    \
    F(TEXT, error, OPTIONAL)
RECORD(recording, RECORDING, "What a tool saw of one rank, or of one node's ranks together.");

#define RUN_DIGEST(F)                                                                              \
    F(POINTER(run_profile), profile, OPTIONAL)                                                     \
    F(POINTER(run_stacks), stacks, OPTIONAL)                                                       \
    F(MAP(named_number), counters, REQUIRED, "Sums over the ranks.")                               \
    F(TEXT, error, OPTIONAL, "Why there are none of these.")
RECORD(run_digest, RUN_DIGEST, "A run's recordings added up, and cut to a bounded size.");
