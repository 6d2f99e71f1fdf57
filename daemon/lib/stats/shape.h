/* shape.h - how a sample's values are distributed. Each function needs n > 0. */
#pragma once

#include "model/figures.h"

enum { DECILE_COUNT = 10 };

/* For 10% to 100%: the smallest value with that share at or below it. */
void shape_deciles(const double *sorted, size_t n, double deciles[DECILE_COUNT]);

/* Divides the range into `intervals`, each closed on the left, and gives the maximum one more, as
 * MAQAO ONE View does. With 0 the number suits n, and the last holds the maximum. Equal values
 * give one bin of width 0. */
struct histogram shape_histogram(struct arena *arena, const double *sorted, size_t n,
                                 size_t intervals);

/* Marks the `count` values that are farthest from the median, the later first on a tie. */
void shape_farthest(const double *values, size_t n, size_t count, bool *marks);
