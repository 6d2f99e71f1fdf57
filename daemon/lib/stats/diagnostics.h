/* diagnostics.h - signs, in the order of the runs, that they are not independent and alike, and the
 * median's interval for such runs, which hold less information than as many independent ones. */
#pragma once

#include "stats/summary.h"

/* The change from the first run to the last, as a signed fraction of the median; 0 if there is no
 * significant trend. */
double diagnose_drift(const double *values, size_t n);
/* Whether the first run is an outlier, and strictly the worst. */
bool diagnose_warm_up(const double *values, size_t n, double tick, bool higher_is_better);
/* Whether each run resembles the one before it. */
bool diagnose_dependence(const double *values, size_t n);

/* As `summarize`, for values in the order of their runs. The interval is widened as far as that
 * order calls for, but no further than the smallest and largest value. */
struct summary summarize_runs(const double *values, size_t n, enum interval_kind kind);
/* Whether the dependence calls for more than that. */
bool dependence_exceeds_range(const double *values, size_t n, enum interval_kind kind);
