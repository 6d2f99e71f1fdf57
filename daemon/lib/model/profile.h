/* profile.h - one profiled run, as the journal and the database hold it.
 * Seconds are means over the ranks that were profiled. */
#pragma once

#include "model/profile_settings.h"

/* Bytes of JSON, so that storing a profile never holds up the daemon's loop. */
enum { LARGEST_PROFILE = 256 * 1024, LARGEST_STACKS = 256 * 1024 };

#define RANK_OR_HOST(F)                                                                            \
    F(INT, rank, NULLABLE, .unset = -1)                                                            \
    F(TEXT, host, NULLABLE)
RECORD(rank_or_host, RANK_OR_HOST, "A rank, or a host if the tool does not tell its ranks apart.",
       .bare = true);

/* A function, or with only a name, a module or a category. */
#define CODE_NAME(F)                                                                               \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXT, module, OPTIONAL)                                                                      \
    F(TEXT, category, OPTIONAL)
RECORD(code_name, CODE_NAME);

#define OVER_RANKS(F)                                                                              \
    F(NUMBER, min, NULLABLE)                                                                       \
    F(NUMBER, max, NULLABLE)                                                                       \
    F(RECORD(rank_or_host), max_at, NULLABLE)
RECORD(over_ranks, OVER_RANKS, "The seconds of the least and of the most loaded rank.");

#define RUN_COST(F)                                                                                \
    F(INLINE(code_name), code, REQUIRED)                                                           \
    F(NUMBER, inclusive, OPTIONAL)                                                                 \
    F(NUMBER, seconds, NULLABLE)                                                                   \
    F(INLINE(over_ranks), over_ranks, REQUIRED)
RECORD(run_cost, RUN_COST);

#define RANK_PROFILE(F)                                                                            \
    F(INLINE(rank_or_host), place, REQUIRED)                                                       \
    F(NUMBER, elapsed, NULLABLE)                                                                   \
    F(NUMBER, seconds, NULLABLE)                                                                   \
    F(MAP(named_number), categories, REQUIRED)
RECORD(rank_profile, RANK_PROFILE);

#define RUN_PROFILE(F)                                                                             \
    F(ENUM(profile_tool), tool, REQUIRED)                                                          \
    F(INT, ranks, REQUIRED)                                                                        \
    F(INT, profiled_ranks, REQUIRED)                                                               \
    F(NUMBER, seconds, NULLABLE)                                                                   \
    F(NUMBER, elapsed, NULLABLE)                                                                   \
    F(NUMBER, samples, NULLABLE)                                                                   \
    F(NUMBER, lost_samples, NULLABLE)                                                              \
    F(BOOL, user_only, REQUIRED)                                                                   \
    F(LIST(run_cost), functions, REQUIRED)                                                         \
    F(LIST(run_cost), modules, REQUIRED)                                                           \
    F(LIST(run_cost), categories, REQUIRED)                                                        \
    F(LIST(rank_profile), by_rank, REQUIRED)                                                       \
    F(MAP(named_number), summary, REQUIRED)
RECORD(run_profile, RUN_PROFILE);

/* The keys of `stacks` are positions in `frames`, innermost first, as in "4 0 2". */
#define RUN_STACKS(F)                                                                              \
    F(LIST(code_name), frames, REQUIRED)                                                           \
    F(MAP(named_number), stacks, REQUIRED)
RECORD(run_stacks, RUN_STACKS);
