/* diagnostics.h - flag odd runs, and signs that runs are not independent and alike. Flags change no
 * estimate, but dependent runs hold less information, which widens the median's interval. */
#pragma once

#include "stats/summary.h"

/* Among fewer values, none is flagged. */
enum { OUTLIERS_FEWEST = 5 };

enum outlier_mark {
    OUTLIER_NONE,
    OUTLIER_FLAGGED,
    OUTLIER_LOW_GROUP, /* far from the median, but with too many others to be an accident */
    OUTLIER_HIGH_GROUP,
};

/* Writes one mark for each value. `tick` is the metric's resolution, 0 if negligible. */
void outliers_mark(const double *values, size_t n, double tick, enum outlier_mark *marks);
/* Whether the values fall into two separate modes. */
bool outliers_two_modes(const double *values, size_t n, double tick);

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
