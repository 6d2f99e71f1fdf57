/* upkeep.h - what pruning and restoring need to know of campaigns. */
#pragma once

#include "store/store.h"

#include <stdint.h>

/* The next campaign after `after` that ended by that moment and whose jobs are gone, or 0. */
int64_t store_next_ended_campaign(struct store *store, int64_t after, double ended_by);
/* The files of the campaign's jobs up to this one are pruned. */
void store_set_pruned_job(struct store *store, int64_t campaign, int job);
int store_pruned_job(struct store *store, int64_t campaign);

/* Records an ended job that did nothing, so that no later one gets its number or a lower one. */
void store_reserve_job(struct store *store, int64_t campaign, int job, const char *reason,
                       double now);
