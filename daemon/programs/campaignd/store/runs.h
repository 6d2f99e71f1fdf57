/* runs.h - runs, and the samples that they gave. */
#pragma once

#include "core/decisions/progress.h"
#include "model/rows.h"
#include "model/run.h"
#include "stats/summary.h"
#include "store/store.h"

/* Gives the run its id. */
void store_add_run(struct store *store, int64_t campaign, struct run *run);
/* Under the id that it has. */
void store_put_run(struct store *store, int64_t campaign, int64_t edition, const struct run *run);
/* With its values, even if it has failed. */
bool store_run(struct store *store, struct arena *arena, int64_t campaign, int64_t id,
               struct run *run);
int64_t store_last_run(struct store *store, int64_t campaign);

/* Fields that are NULL match every run. */
struct run_filter {
    const bool *configurations; /* by position */
    const char *kind, *outcome;
};

/* The first matching run after `after`, or 0. */
int64_t store_next_run(struct store *store, int64_t campaign, const struct run_filter *filter,
                       int64_t after);

#define AUTO_SAMPLES __attribute__((cleanup(samples_clear)))
void samples_clear(struct samples *samples);
/* Whether any of its values was converted, which release 1.0.0 would not have done. */
bool store_has_converted(struct store *store, int64_t campaign, const char *metric);
/* Of the successful runs. Once a value was converted, those that release 1.0.0 read are set aside.
 */
struct samples store_samples(struct store *store, int64_t campaign, int configuration,
                             const char *metric);
/* Leaves out the repetitions up to this one: those that won a race, and so flatter the winner. */
void samples_keep_after(struct samples *samples, int repetition);
/* Lends them to stats/. */
struct measurements samples_measured(const struct samples *samples);

/* How many of a configuration's failed runs came at the end of a job that was then lost. A node
 * that dies makes runs fail before anything says that it has. */
int store_failures_of_lost_jobs(struct store *store, int64_t campaign, int configuration);

/* The details of the configuration's last successful timed run, if they do not bear out the
 * planned number; else NULL. */
struct run_details *store_unplanned_ranks(struct store *store, struct arena *arena,
                                          int64_t campaign, int configuration);

/* The user may leave runs out of the figures. Progress and stopping still count them, so that
 * excluding slow runs can never end a campaign early. */
void store_exclude_run(struct store *store, int64_t campaign, const struct run *run,
                       const char *reason, double now);
void store_include_run(struct store *store, int64_t campaign, const struct run *run, double now);

/* NULL if the run was never excluded. */
struct run_exclusion *store_exclusion(struct store *store, struct arena *arena, int64_t campaign,
                                      const struct run *run);
/* Those of a configuration that are in force, by run. They do not name it. */
struct exclusion_list store_exclusions(struct store *store, struct arena *arena, int64_t campaign,
                                       int configuration);

/* As store_samples, without the excluded runs. */
struct samples store_included_samples(struct store *store, int64_t campaign, int configuration,
                                      const char *metric);
