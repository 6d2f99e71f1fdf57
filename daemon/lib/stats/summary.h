/* summary.h - the median of a sample, its interval, and the usual descriptive figures.
 * Throughout stats/, values come in run order and are left so, and what is undefined is NAN. */
#pragma once

#include "model/figures.h"

#include <stddef.h>

#define STATS_CONFIDENCE 0.95

/* One metric of one configuration. It owns nothing. */
struct measurements {
    const double *values;
    size_t n;
    const int *jobs; /* the allocation of each value; only allocations.h needs them */
};

enum interval_kind {
    INTERVAL_FIXED,      /* the number of runs was chosen in advance */
    INTERVAL_SEQUENTIAL, /* it was chosen by looking at the runs: see stopping.h */
};

struct summary {
    size_t n;
    struct estimate median;
    double min, max, mean, stddev;
    double q1, q3, mad;
};

/* The interval reaches from the k-th smallest of n values to the k-th largest; 0 for none. */
size_t interval_rank(size_t n, enum interval_kind kind);
/* Takes the values as independent: see dependence.h for runs. */
struct summary summarize(const double *values, size_t n, enum interval_kind kind);
