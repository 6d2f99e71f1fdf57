/* dependence.h - the median's interval for runs that drift, or that resemble their neighbours.
 * Such runs hold less information than as many independent ones. */
#pragma once

#include "stats/summary.h"

#include <stdbool.h>

/* As `summarize`, for values in the order of their runs. The interval is widened as far as that
 * order calls for, but no further than the smallest and largest value. */
struct summary summarize_runs(const double *values, size_t n, enum interval_kind kind);
/* Whether the dependence calls for more than that. */
bool dependence_exceeds_range(const double *values, size_t n, enum interval_kind kind);
