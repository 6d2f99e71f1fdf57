/* scaling.h - how the time of a run depends on its scale. */
#pragma once

#include "stats/summary.h"

enum { FEWEST_SCALES = 4 };

struct scaling_point {
    double scale, time;
};

/* Minimises the squared relative error. Needs FEWEST_SCALES points, with distinct scales from 1 and
 * positive times. */
struct scaling_fit scaling_fit(enum scaling_model model, const struct scaling_point *points,
                               size_t count);
double scaling_time(const struct scaling_fit *fit, double scale);
