/* points.h - a campaign's configurations as columns: their parameters, variants and sizes. */
#pragma once

#include "model/spec.h"

struct point_column {
    const char *name;
    const char **values; /* by position; NULL where a configuration has none */
    bool is_swept;    /* the variant or a parameter, rather than a size that follows from those */
    bool tells_apart; /* see points_choose_axes */
    bool is_numeric;
};

/* Starts as {.count = the number of configurations}. */
struct points {
    size_t count;
    LIST_OF(point_columns, struct point_column) columns;
};

void points_add(struct arena *arena, struct points *points, size_t position,
                const struct spec *spec);

/* Marks the swept columns that it takes to tell the configurations apart, preferring sizes and then
 * numbers. One that is constant, or is zipped with another, adds nothing. Returns how many of them
 * are numeric. */
size_t points_choose_axes(struct points *points);
