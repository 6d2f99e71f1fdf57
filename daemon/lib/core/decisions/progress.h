/* progress.h - how far a configuration is, and whether it needs another run.
 * The agent and the daemon both feed every run through here, so they agree. */
#pragma once

#include "model/rule.h"

/* A configuration is given up after this many failures in a row. */
enum { FAILURES_IN_A_ROW = 3 };
/* And its profiling after this many, or at the first time-out. */
enum { PROFILE_FAILURES_IN_A_ROW = 2 };

enum { DEFAULT_MAX_RUNS = 31 };
#define DEFAULT_PRECISION 0.02
/* The fewest allocations that give a ratio across them an interval of useful width, and the fewest
 * runs in each whose median withstands an outlier. */
enum { DEFAULT_SPREAD = 3, RUNS_PER_ALLOCATION = 3 };

void progress_add_run(struct progress *progress, enum run_kind kind, enum run_outcome outcome,
                      double seconds);

/* After a run of which any repetition would fail alike. */
void progress_give_up(struct progress *progress);

/* `samples` are the `done` values of the primary metric, and `tick` the finest of their
 * resolutions. A fixed rule reads neither, nor does one with a spread, whose precision the daemon
 * judges between jobs. */
enum progress_state progress_judge(const struct progress *progress, struct rule rule,
                                   const double *samples, double tick);

bool progress_owes_profiles(const struct progress *progress);
bool progress_needs_runs(enum progress_state state);
bool progress_has_timings(enum progress_state state);

/* The number of runs that it will have at the very least, if it is open. */
int progress_expected(const struct progress *progress, struct rule rule);

/* The allocations that it takes at the least. Too few runs are not spread. */
int rule_allocations(struct rule rule);

/* The number of runs after which it leaves its next job, when `jobs` have given it some. */
int progress_quota(const struct progress *progress, struct rule rule, int jobs, bool on_budget);
