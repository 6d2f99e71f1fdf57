/* experiments.h - named definitions, and their revisions. */
#pragma once

#include "campaign/json.h"
#include "store/store.h"

struct revision_key {
    int64_t experiment;
    int number;
};

/* The experiment's latest revision if it is the same as this, else a new one. */
struct revision_key store_revision(struct store *store, const char *name, json_object *definition,
                                   json_object *files, const char *file, const char *directory,
                                   double now);

/* As the API serves them. `name` picks one; else they are those whose names follow `after`. */
json_object *store_experiments(struct store *store, const char *name, const char *after, int limit);
/* {directory, file, definition, files} of the one that a campaign ran. */
json_object *store_revision_of(struct store *store, int64_t campaign);
/* Oldest first. */
json_object *store_revisions(struct store *store, const char *name, bool latest_only);
