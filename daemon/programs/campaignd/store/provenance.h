/* provenance.h - where a configuration ran, and with which files. */
#pragma once

#include "campaign/json.h"
#include "store/store.h"

/* `description` is as for store_add_hash. A configuration of -1 stands for all. */
void store_link_hash(struct store *store, int64_t campaign, int configuration,
                     json_object *description);
void store_unlink_hashes(struct store *store, int64_t campaign, int configuration);
json_object *store_linked_hashes(struct store *store, int64_t campaign, int configuration);

/* [{job, nodes}], by job, for each that gave it a successful timed run. A job places all the runs
 * of a configuration alike, so the first speaks for them. */
json_object *store_placements(struct store *store, int64_t campaign, int configuration);

/* From the key of each configuration to its position. */
json_object *store_keys(struct store *store, int64_t campaign);
