/* progress.h - how far a configuration is, and whether it needs another run.
 * The agent and the daemon both feed every run through here, so they agree. */
#pragma once

#include "campaign/json.h"

#include <stdbool.h>

/* A configuration is given up after this many failures in a row. */
enum { FAILURES_IN_A_ROW = 3 };
/* And its profiling after this many, or at the first time-out. */
enum { PROFILE_FAILURES_IN_A_ROW = 2 };

enum run_kind { RUN_WARM_UP, RUN_TIMED, RUN_PROFILED, RUN_KIND_COUNT };

enum run_outcome {
    RUN_OK,
    RUN_FAILED,
    RUN_TIMEOUT,
    RUN_INTERRUPTED, /* we ended it, through no fault of its own */
    RUN_OUTCOME_COUNT,
};

/* As journals, the database and the API spell them. */
extern const char *const run_kind_names[RUN_KIND_COUNT];
extern const char *const run_outcome_names[RUN_OUTCOME_COUNT];

enum { DEFAULT_MAX_RUNS = 31 };
#define DEFAULT_PRECISION 0.02
/* The fewest allocations that give a ratio across them an interval of useful width, and the fewest
 * runs in each whose median withstands an outlier. */
enum { DEFAULT_SPREAD = 3, RUNS_PER_ALLOCATION = 3 };

struct rule {
    int runs;         /* the number of repetitions, or their maximum if there is a precision */
    double precision; /* a fraction of the median; 0 for a fixed number */
    int spread;       /* the least number of allocations, if the runs suffice; 0 for one */
    int raced;        /* the first runs of a race's winner, which count for nothing here */
};

struct progress {
    int done;       /* successful timed runs; the next is repetition done + 1 */
    int attempt;    /* of that next repetition, from 1 */
    int failures;   /* in a row */
    double longest; /* seconds of the longest run, with its hooks; 0 before the first */
    int profiles;   /* the profiled runs that it asks for, which count in none of the above */
    int profiled;
    int profile_failures; /* in a row */
};

enum standing {
    STANDING_OPEN,
    STANDING_PROFILING, /* it has its timed runs, but not yet its profiled ones */
    STANDING_DONE,
    STANDING_GIVEN_UP,
    STANDING_COUNT,
};
extern const char *const standing_names[STANDING_COUNT];

void progress_record(struct progress *progress, enum run_kind kind, enum run_outcome outcome,
                     double seconds);

/* `samples` are the `done` values of the primary metric, and `tick` the finest of their
 * resolutions. A fixed rule reads neither, nor does one with a spread, whose precision the daemon
 * judges between jobs. */
enum standing progress_standing(const struct progress *progress, struct rule rule,
                                const double *samples, double tick);

bool progress_owes_profiles(const struct progress *progress);
bool standing_needs_runs(enum standing standing);
bool standing_has_timings(enum standing standing);

/* The number of runs that it will have at the very least, if it is open. */
int progress_goal(const struct progress *progress, struct rule rule);

/* The allocations that it takes at the least. Too few runs are not spread. */
int rule_allocations(struct rule rule);

/* The number of runs after which it leaves its next job, when `jobs` have given it some. */
int progress_quota(const struct progress *progress, struct rule rule, int jobs, bool on_budget);

struct rule rule_from_json(json_object *object);
json_object *rule_to_json(struct rule rule);
