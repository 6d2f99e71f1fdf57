/* tallies.h - totals over all campaigns, at a cost that does not grow with what is stored. */
#pragma once

#include "core/decisions/states.h"
#include "store/store.h"

/* See the table of this name. */
double store_tally(struct store *store, const char *subject, const char *state);

void store_add_tally(struct store *store, const char *subject, const char *state, double amount);

/* Of the jobs that have not ended. */
struct activity {
    double jobs[JOB_STATE_COUNT];
    double cores, core_seconds; /* that those which have started hold, and have held so far */
};

struct activity store_activity(struct store *store, double now);

/* The newest campaign before `before` that is its experiment's latest to be done or failed; or 0.
 */
int64_t store_latest_finished(struct store *store, int64_t before);
/* The same for one experiment. */
int64_t store_latest_finished_of(struct store *store, const char *experiment);
