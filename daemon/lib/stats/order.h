/* order.h - order statistics, on which the rest of stats/ is built. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* An ascending copy, which the caller frees. */
double *order_sorted(const double *values, size_t n);
/* Interpolates linearly at position q (n - 1). Needs n > 0, as does the next. */
double order_quantile(const double *sorted, size_t n, double q);
/* The median distance from the median, unscaled. */
double order_mad(const double *sorted, size_t n);
/* Of values in any order; NAN if there are none. */
double order_median(const double *values, size_t n);
/* The positions of the values from the smallest up, the earlier first on a tie. The caller frees
 * them. */
size_t *order_positions(const double *values, size_t n);
/* Writes each value's rank, from 1; equal values share their mean rank. Returns the sum of
 * t^3 - t over the groups of t equal values. */
double order_ranks(const double *values, size_t n, double *ranks);
/* The correlation of each value's rank with that of the one before; 0 if all are equal. */
double order_autocorrelation(const double *values, size_t n);
bool all_positive(const double *values, size_t n);
