/* builds.h - a campaign's builds. One job at a time has all those that its configurations still
 * need, so no build is raced, not even by another in the same source tree. */
#pragma once

#include "model/journal.h"
#include "model/rows.h"
#include "store/store.h"

void store_add_builds(struct store *store, int64_t campaign, int count);
bool store_build(struct store *store, struct arena *arena, int64_t campaign, int id,
                 struct build_row *build);
void store_save_build(struct store *store, int64_t campaign, const struct build_row *build);
struct build_row_list store_builds(struct store *store, struct arena *arena, int64_t campaign);

/* Gives the job the unfinished builds of the configurations that it has. */
void store_lease_builds(struct store *store, int64_t campaign, int job);
/* Takes back those that it left unfinished, and returns the number of the others. */
int store_release_builds(struct store *store, int64_t campaign, int job);

/* Gives up the open configurations that need the failed build. */
void store_give_up_build(struct store *store, int64_t campaign, const struct built_event *failure);
/* Those that have failed, or all. */
void store_reopen_builds(struct store *store, int64_t campaign, bool all);
