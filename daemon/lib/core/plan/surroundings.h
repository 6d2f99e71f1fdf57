/* surroundings.h - what planning must ask of the world, as it does no I/O itself. */
#pragma once

#include "campaign/json.h"
#include "model/request.h"

struct surroundings {
    void *context;
    /* Evaluates the Lua expression in the document node, with `values` as its variables.
     * Returns a text or a boolean; NULL on failure. */
    json_object *(*evaluate)(void *context, json_object *expression, json_object *values,
                             struct error *err);
    /* `where` has the keys of a request that choose nodes, or else `hostfile`. */
    int (*describe)(void *context, json_object *where, struct site *site, struct error *err);
    /* Lends the text of a file that is stored with the revision, or gives NULL. */
    json_object *(*read_file)(void *context, const char *path, struct error *err);
    /* For a dry run, the list that takes a warning of each obstacle; else NULL. */
    json_object *obstacles;
};

/* `err` says that this machine lacks something. That fails a submission, with -1. A dry run notes
 * it and goes on, with 0. */
int surroundings_lack(const struct surroundings *surroundings, const struct error *err);
