/* exclusions.h - runs that the user has left out of the figures. Progress and stopping still count
 * them, so that excluding slow runs can never end a campaign early. */
#pragma once

#include "model/rows.h"
#include "store/runs.h"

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
