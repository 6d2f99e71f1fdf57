/* rank_counts.h - what runs have shown of their number of ranks. */
#pragma once

#include "campaign/json.h"
#include "store/store.h"

/* The details of the configuration's last successful timed run, if they do not bear out the
 * planned number; else NULL. The caller releases them. */
json_object *store_unplanned_ranks(struct store *store, int64_t campaign, int configuration);
