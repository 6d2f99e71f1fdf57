/* provenance.h - where a configuration ran, and with which files. */
#pragma once

#include "campaign/table.h"
#include "model/identity.h"
#include "store/campaigns.h"

/* `description` is the JSON of a program_hash or a fingerprint. A configuration of -1 stands for
 * all. */
void store_link_hash(struct store *store, int64_t campaign, int configuration,
                     const char *description);
void store_unlink_hashes(struct store *store, int64_t campaign, int configuration);
struct linked_hash_list store_linked_hashes(struct store *store, int64_t campaign,
                                            int configuration, struct arena *arena);

struct job_placement {
    int job;
    struct texts nodes; /* unset if they are not known */
};
LIST_OF(job_placement_list, struct job_placement);

/* By job, for each that gave it a successful timed run. A job places all the runs
 * of a configuration alike, so the first speaks for them. */
struct job_placement_list store_placements(struct store *store, int64_t campaign, int configuration,
                                           struct arena *arena);

/* From the key of each configuration to its position. */
struct counts store_keys(struct store *store, int64_t campaign);
