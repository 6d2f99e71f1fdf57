/* surroundings.h - what planning must ask of the world, as it does no I/O itself. */
#pragma once

#include "model/common.h"
#include "model/request.h"

struct surroundings {
    void *context;
    /* Evaluates a Lua expression, with `values` as its variables. The caller frees the result,
     * which is NULL on failure. */
    char *(*evaluate)(void *context, const char *expression, struct named_text_list values,
                      bool *is_boolean, struct error *err);
    /* `where` has only the fields that choose nodes. `hostfile` may be NULL. */
    int (*describe)(void *context, const struct resource_request *where, const char *hostfile,
                    struct site *site, struct error *err);
    /* Lends the text of a file that is stored with the revision, or gives NULL. */
    const char *(*read_file)(void *context, const char *path, struct error *err);

    bool dry_run;
    struct arena *arena;
    struct warning_list obstacles; /* that a dry run has met */
};

/* `err` says that this machine lacks something. That fails a submission, with -1. A dry run notes
 * it and goes on, with 0. */
int surroundings_lack(struct surroundings *surroundings, const struct error *err);
