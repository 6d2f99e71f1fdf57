/* identities.h - keep runs of different identity out of one figure. Agents see to that within a
 * job; here it holds between jobs that run at once. Call these within a transaction. */
#pragma once

#include "model/identity.h"
#include "store/campaigns.h"
#include "store/configurations.h"
#include "store/jobs.h"
#include "store/runs.h"

/* The journal's `pinned` and `identity`. */
void identities_add_pins(struct store *store, const struct job_row *job, bool baseline,
                         struct pin_list pins);
void identities_add(struct store *store, const struct job_row *job, bool baseline, const char *id,
                    const struct identity *identity);

/* Before a run is stored. One that cannot count beside the earlier ones becomes `interrupted`, and
 * its configuration is given up. */
void identities_admit(struct store *store, struct arena *arena, int64_t campaign,
                      struct configuration_row *row, struct run *run);

/* Sets all its runs so far apart, and opens it again. */
void identities_count_afresh(struct store *store, const struct campaign *campaign,
                             struct configuration_row *row);

/* For `retry`. `retaken` tells of the files as they are now. With `accept` the configurations that
 * have a changed one count afresh. Without, the new files are taken only if no run that counts has
 * had the old ones. Returns whether any configuration is open again. */
bool identities_renew(struct store *store, const struct campaign *campaign,
                      const struct retaken_pins *retaken, bool accept);
