/* experiments.h - named definitions, and their revisions. */
#pragma once

#include "model/rows.h"
#include "store/store.h"

struct revision_key {
    int64_t experiment;
    int number;
};

/* The experiment's current revision if it is the same as this, else a new one that becomes so. */
struct revision_key store_revision(struct store *store, const char *name,
                                   const struct revision *revision);
/* Gives the campaign this definition, and returns its number. It becomes the experiment's current
 * one only if the campaign had that. */
int store_revise_campaign(struct store *store, int64_t campaign, const struct revision *revision);

/* `name` picks one; else they are those whose names follow `after`. */
struct experiment_list store_experiments(struct store *store, struct arena *arena, const char *name,
                                         const char *after, int limit);
/* The one that a campaign ran, or NULL. */
struct revision *store_revision_of(struct store *store, struct arena *arena, int64_t campaign);
/* Oldest first. */
struct revision_list store_revisions(struct store *store, struct arena *arena, const char *name,
                                     bool current_only);
