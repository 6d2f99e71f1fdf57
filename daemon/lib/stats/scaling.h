/* scaling.h - how the time of a run depends on its scale. */
#pragma once

#include "stats/summary.h"

enum { FEWEST_SCALES = 4 };

enum scaling_model {
    SCALING_AMDAHL,      /* a + b / p, for strong scaling */
    SCALING_LOGARITHMIC, /* a + b log2 p, for weak scaling */
};

struct scaling_point {
    double scale, time;
};

struct scaling_fit {
    enum scaling_model model;
    double a, b;  /* neither is negative */
    double error; /* the mean relative miss on a point that was left out of the fit */
    /* a / (a + b): the share of the time at scale 1 that does not shrink. For Amdahl's alone. */
    struct estimate serial_fraction;
};

/* Minimises the squared relative error. Needs FEWEST_SCALES points, with distinct scales from 1 and
 * positive times. */
struct scaling_fit scaling_fit(enum scaling_model model, const struct scaling_point *points,
                               size_t count);
double scaling_time(const struct scaling_fit *fit, double scale);
