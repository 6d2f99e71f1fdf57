/* sweep.h - expand one variant's parameters into points, each with its values and sizes. */
#pragma once

#include "campaign/table.h"
#include "campaign/text.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/definition/sizes.h"
#include "core/plan/surroundings.h"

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
    struct strings parameters;
    struct strings varying;  /* the parameters that make up a point's name */
    struct strings unscaled; /* those that tell one scaling series from another */
    bool has_ranks;          /* a rank or node count is given */
    struct point_list points;
};
LIST_OF(sweep_list, struct sweep);

/* The definition's node at a dotted path, and a document_fault there. */
#define sweep_node(sweep, path) document_at((sweep)->definition, path)
#define sweep_fault(sweep, path, ...) document_fault(sweep_node(sweep, path), __VA_ARGS__)

/* What the variants so far have used of a campaign's limits. */
struct sweep_totals {
    size_t combinations, bytes;
};

/* Adds the size of one configuration's values to `*bytes`, and fails past the campaign's limit. */
int sweep_weigh(const struct sweep *sweep, struct named_text_list values, size_t *bytes,
                struct error *err);

/* The caller sets the first two fields. The sweep owns the definition, and must be freed even after
 * a failure. */
int sweep_expand(struct sweep *sweep, struct arena *arena, struct sweep_totals *totals,
                 struct error *err);
void sweep_free(struct sweep *sweep);

/* Whether a Lua expression has `name` as a word. */
bool expression_reads(const char *expression, const char *name);

enum { MOST_COMBINATIONS = 100000 };
