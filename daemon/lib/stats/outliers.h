/* outliers.h - flag odd runs. Flags change no estimate. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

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
