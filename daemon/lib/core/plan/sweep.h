/* sweep.h - expand one variant's parameters into points, each with its values and sizes. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"
#include "core/definition/sizes.h"
#include "core/plan/surroundings.h"

struct point {
    json_object *values; /* the text of every placeholder */
    struct sizes sizes;
    struct placement placement;
    char *name;
};

struct sweep {
    json_object *definition; /* with the variant merged in */
    const struct surroundings *surroundings;
    const char *variant; /* NULL if there are none */
    struct strings parameters;
    struct strings varying;  /* the parameters that make up a point's name */
    struct strings unscaled; /* those that tell one scaling series from another */
    bool has_ranks;          /* a rank or node count is given */
    struct point *points;
    size_t count;
};

/* What the variants so far have used of a campaign's limits. */
struct sweep_totals {
    size_t combinations, bytes;
};

/* Adds the size of one configuration's `part` to `*bytes`, and fails past the campaign's limit. */
int sweep_weigh(const struct sweep *sweep, json_object *part, size_t *bytes, struct error *err);

/* The sweep keeps a reference to the definition, and must be freed even after a failure. */
int sweep_expand(struct sweep *sweep, json_object *definition,
                 const struct surroundings *surroundings, struct sweep_totals *totals,
                 struct error *err);
void sweep_free(struct sweep *sweep);

/* Whether a Lua expression has `name` as a word. */
bool expression_reads(const char *expression, const char *name);

enum { MOST_COMBINATIONS = 100000 };
