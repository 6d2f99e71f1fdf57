/* misses.h - which of a campaign's metrics and expected outputs some run has had, and the runs that
 * lacked the others. Each goes by the id that core/decisions/sought.h gives it. */
#pragma once

#include "model/misses.h"
#include "store/store.h"

/* Forgets its misses. Returns whether it is new. */
bool store_add_match(struct store *store, int64_t campaign, const char *sought);
void store_inherit_matches(struct store *store, int64_t campaign, int64_t baseline);
struct texts store_matches(struct store *store, struct arena *arena, int64_t campaign);

/* Unless some run has had it, or the configuration has missed it before. Returns whether it is the
 * campaign's first miss of that. */
bool store_add_miss(struct store *store, int64_t campaign, const struct stored_miss *miss);
void store_drop_miss(struct store *store, int64_t campaign, const struct stored_miss *miss);
/* In the order of their runs. */
struct stored_miss_list store_misses(struct store *store, struct arena *arena, int64_t campaign);
/* Those of the first run that holds the campaign up. */
struct stored_miss_list store_stopping_misses(struct store *store, struct arena *arena,
                                              int64_t campaign);
/* The ids of what the configuration has missed. */
struct texts store_missed_by(struct store *store, struct arena *arena, int64_t campaign,
                             int configuration);
bool store_is_stopped(struct store *store, int64_t campaign);
void store_lift_stop(struct store *store, int64_t campaign);

/* The positions of at most `most` configurations that have a successful run, one of each series. */
struct integers store_successful_configurations(struct store *store, struct arena *arena,
                                                int64_t campaign, int most);
/* Whether any of its runs has a value of the metric, or of a member of that family. */
bool store_has_values(struct store *store, int64_t campaign, int configuration, const char *metric);
