/* exclusions.h - runs that the user has left out of the figures. Progress and stopping still count
 * them, so that excluding slow runs can never end a campaign early. */
#pragma once

#include "store/runs.h"

void store_exclude_run(struct store *store, int64_t campaign, const struct run *run,
                       const char *reason, double now);
void store_include_run(struct store *store, int64_t campaign, const struct run *run, double now);

/* {reason, at, lifted}, or NULL if the run was never excluded. */
json_object *store_exclusion(struct store *store, int64_t campaign, const struct run *run);
/* Those of a configuration that are in force: [{run, repetition, reason, at}]. */
json_object *store_exclusions(struct store *store, int64_t campaign, int configuration);

/* As store_samples, without the excluded runs. */
struct samples store_included_samples(struct store *store, int64_t campaign, int configuration,
                                      const char *metric);
