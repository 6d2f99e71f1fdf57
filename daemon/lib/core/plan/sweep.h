/* sweep.h - expand one variant's parameters into points, each with its values and sizes. */
#pragma once

#include "campaign/table.h"
#include "campaign/text.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/definition/sizes.h"
#include "model/common.h"

/* What planning must ask of the world, as it does no I/O itself. */
struct surroundings {
    void *context;
    /* Evaluates a Lua expression, with `values` as its variables. The caller frees the result,
     * which is NULL on failure. */
    char *(*evaluate)(void *context, const char *expression, struct named_text_list values,
                      bool *is_boolean, struct error *err);
    /* Fails if no values can make the spec's expressions work, and points at the metric. */
    int (*try_expressions)(void *context, const struct spec *spec,
                           const struct metric_definition **culprit, struct error *err);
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

struct point {
    struct arena arena; /* its own, as most points may be excluded */
    const char *name;
    struct named_text_list values; /* the text of every placeholder but build_dir */
    struct sizes sizes;
    struct placement placement;
};
LIST_OF(point_list, struct point);

struct sweep {
    json_object *definition; /* with the variant merged in */
    struct surroundings *surroundings;
    const char *variant; /* NULL if there are none */
    struct texts parameters;
    struct texts varying;  /* the parameters that make up a point's name */
    struct texts unscaled; /* those of them that tell one scaling series from another */
    struct point_list points;
};
LIST_OF(sweep_list, struct sweep);

/* The definition's node at a dotted path, and a document_fault there. */
#define sweep_node(sweep, path) document_at((sweep)->definition, path)
#define sweep_fault(sweep, path, ...) document_fault(sweep_node(sweep, path), __VA_ARGS__)

#define THREAD_VARIABLE "environment.OMP_NUM_THREADS"

/* What the variants so far have used of a campaign's limits. */
struct sweep_totals {
    size_t combinations, bytes;
};

/* Adds the size of one configuration's values to `*bytes`, and fails past the campaign's limit. */
int sweep_weigh(const struct sweep *sweep, struct named_text_list values, size_t *bytes,
                struct error *err);

/* The caller sets the first two fields, and frees the points' arenas even after a failure. */
int sweep_expand(struct sweep *sweep, struct arena *arena, struct sweep_totals *totals,
                 struct error *err);

/* Whether a Lua expression has `name` as a word. */
bool expression_reads(const char *expression, const char *name);

/* ---- point.c: the sizes of one point, and the placeholders that go with them ---- */

/* Reads the sizes among the point's values, completes them there, and sees that they fit. */
int point_size(const struct sweep *sweep, struct point *point, struct error *err);

/* The values so far, with the sizes that follow from them if they are sound. An `exclude` may be
 * about to remove the point because they are not. */
struct named_text_list point_visible_values(const struct sweep *sweep,
                                            struct named_text_list values, struct arena *arena);

/* Fills the request's field from this key under `slurm`, unless that comes out empty. */
int read_request_key(struct key_scope *scope, const char *key, struct resource_request *request,
                     struct error *err);

/* Whether the size is a parameter or is derived. */
bool gives_size(json_object *definition, const char *name);
