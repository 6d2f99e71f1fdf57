/* summary.h - order statistics, the median of a sample with its interval, and the usual figures.
 * Throughout stats/, values come in run order and are left so, and what is undefined is NAN. */
#pragma once

#include "model/figures.h"

#define STATS_CONFIDENCE 0.95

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

/* One metric of one configuration. It owns nothing. */
struct measurements {
    const double *values;
    size_t n;
    const int *jobs; /* the allocation of each value; only allocations.h needs them */
};

/* One metric of a configuration's successful timed runs that count, in run order. Profiled runs
 * have only the metrics that no timed run has. */
struct samples {
    size_t count;
    size_t excluded;  /* beside those, by the user */
    size_t set_aside; /* and since release 1.0.0 read them, without conversion */
    bool has_literal; /* it has read some of those that count */
    double *values;
    int *repetitions, *jobs;
    int64_t *runs;
    double tick; /* the finest resolution among them */
};

enum interval_kind {
    INTERVAL_FIXED,      /* the number of runs was chosen in advance */
    INTERVAL_SEQUENTIAL, /* it was chosen by looking at the runs: see stopping.h */
};

struct summary {
    size_t n;
    struct estimate median;
    double min, max, mean, stddev;
    double q1, q3;
};

/* The interval reaches from the k-th smallest of n values to the k-th largest; 0 for none. */
size_t interval_rank(size_t n, enum interval_kind kind);
/* Takes the values as independent: see diagnostics.h for runs. */
struct summary summarize(const double *values, size_t n, enum interval_kind kind);

/* How the values are distributed. Each of these needs n > 0. */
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

/* b over a. No value unless both are positive; no interval unless all four ends are too. */
struct estimate estimate_ratio(struct estimate b, struct estimate a);
struct estimate estimate_times(struct estimate estimate, double factor);
/* What has overflowed is unknown, and so is the interval of an unknown value. */
struct estimate estimate_finite(struct estimate estimate);
/* Mean over maximum of the ranks' useful times. */
double load_balance(double total, double longest, size_t ranks);
/* The same value, with an interval that reaches `low` and `high` too; NAN asks for nothing. An
 * estimate without an interval stays so. */
struct estimate estimate_stretched(struct estimate estimate, double low, double high);

/* The median lies between the k-th smallest value and the k-th largest. A rank k of 0 means that
 * there are too few values for an interval. */

/* The largest k whose interval has STATS_CONFIDENCE, for an n that was chosen in advance. */
size_t rank_fixed(size_t n);

enum { STOPPING_FIRST_LOOK = 7, STOPPING_LAST_LOOK = 200 };

/* A number of runs at which an adaptive configuration may stop, and its k. With
 * STATS_CONFIDENCE, the intervals of all the looks hold the median at once. */
struct look {
    size_t n;
    size_t rank;
};

/* The last look at or before n, and the first after it. Zeros if there is none. */
struct look look_passed(size_t n);
struct look look_ahead(size_t n);
