/* builds.h - a campaign's builds. One job at a time has all those that its configurations still
 * need, so no build is raced, not even by another in the same source tree. */
#pragma once

#include "campaign/json.h"
#include "model/rows.h"
#include "store/store.h"

struct build {
    int id;
    enum build_state state;
    int job;
    double elapsed; /* NAN until it has ended */
    char *error;
};

#define AUTO_BUILD __attribute__((cleanup(build_clear)))
void build_clear(struct build *build);

void store_add_builds(struct store *store, int64_t campaign, int count);
bool store_build(struct store *store, int64_t campaign, int id, struct build *build);
void store_save_build(struct store *store, int64_t campaign, const struct build *build);
/* As the API serves them. */
json_object *store_builds(struct store *store, int64_t campaign);

/* Whether some job has builds that it has not finished. */
bool store_has_builder(struct store *store, int64_t campaign);
/* Gives the job the unfinished builds of the configurations that it has. */
void store_lease_builds(struct store *store, int64_t campaign, int job);
/* Takes back those that it left unfinished, and returns the number of the others. */
int store_release_builds(struct store *store, int64_t campaign, int job);

/* `event` is the journal's `built`. */
void store_give_up_build(struct store *store, int64_t campaign, int id, json_object *event);
/* Those that have failed, or all. */
void store_reopen_builds(struct store *store, int64_t campaign, bool all);
