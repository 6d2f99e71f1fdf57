/* rule.h - how many runs a configuration is to have, and how many it has. */
#pragma once

#include "model/record.h"

#include <limits.h>

enum run_kind { RUN_WARM_UP, RUN_TIMED, RUN_PROFILED, RUN_KIND_COUNT };
ENUM_NAMES(run_kind, RUN_KIND_COUNT, "warm-up", "timed", "profiled");

/* An interrupted run is one that we ended, through no fault of its own. */
enum run_outcome { RUN_OK, RUN_FAILED, RUN_TIMEOUT, RUN_INTERRUPTED, RUN_OUTCOME_COUNT };
ENUM_NAMES(run_outcome, RUN_OUTCOME_COUNT, "ok", "failed", "timeout", "interrupted");

#define RULE(F)                                                                                    \
    F(INT, runs, REQUIRED, "The repetitions, or their maximum if there is a precision.")           \
    F(POSITIVE, precision, NULLABLE, "A fraction of the median.")                                  \
    F(INT, spread, OPTIONAL, "The least number of allocations, if there are two runs for each.")   \
    F(INT, raced, OPTIONAL, "The first runs of a race's winner, which do not count.")
RECORD(rule, RULE);

/* Profiled runs count only in the last three. */
#define PROGRESS(F)                                                                                \
    F(INT, done, DEFAULTED, "Successful timed runs; the next is repetition done + 1.")             \
    F(INT, attempt, DEFAULTED, "Of that next repetition.", .unset = 1)                             \
    F(INT, failures, DEFAULTED, "In a row.")                                                       \
    F(POSITIVE, longest, DEFAULTED, "Seconds of the longest run, with its hooks.")                 \
    F(INT, profiles, INTERNAL, "The profiled runs that it asks for.")                              \
    F(INT, profiled, DEFAULTED)                                                                    \
    F(INT, profile_failures, DEFAULTED, "In a row.")
RECORD(progress, PROGRESS);

enum progress_state {
    PROGRESS_OPEN,
    PROGRESS_PROFILING, /* it has its timed runs, but not yet its profiled ones */
    PROGRESS_DONE,
    PROGRESS_GIVEN_UP,
    PROGRESS_STATE_COUNT,
};
ENUM_NAMES(progress_state, PROGRESS_STATE_COUNT, "open", "profiling", "done", "given-up");

#define EXTENSION(F)                                                                               \
    F(INT, by, OPTIONAL, .unset = INT_MIN)                                                         \
    F(INT, repetitions, OPTIONAL, .unset = INT_MIN)                                                \
    F(NUMBER, precision, OPTIONAL, "A fraction.")                                                  \
    F(INT, max, OPTIONAL, .unset = INT_MIN)                                                        \
    F(NUMBER, core_hours, OPTIONAL, "The new budget.")
RECORD(extension, EXTENSION,
       "Has by, or repetitions, or precision and max. core_hours may stand alone or beside them.");
