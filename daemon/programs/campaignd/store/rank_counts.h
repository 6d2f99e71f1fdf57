/* rank_counts.h - what runs have shown of their number of ranks. */
#pragma once

#include "model/run.h"
#include "store/store.h"

/* The details of the configuration's last successful timed run, if they do not bear out the
 * planned number; else NULL. */
struct run_details *store_unplanned_ranks(struct store *store, struct arena *arena,
                                          int64_t campaign, int configuration);
