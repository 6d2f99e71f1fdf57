/* diagnostics.h - signs, in the order of the runs, that they are not independent and alike. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The change from the first run to the last, as a signed fraction of the median; 0 if there is no
 * significant trend. */
double diagnose_drift(const double *values, size_t n);
/* Whether the first run is an outlier, and strictly the worst. */
bool diagnose_warm_up(const double *values, size_t n, double tick, bool higher_is_better);
/* Whether each run resembles the one before it. */
bool diagnose_dependence(const double *values, size_t n);
