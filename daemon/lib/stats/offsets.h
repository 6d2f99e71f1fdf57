/* offsets.h - comparisons whose sides ran in different allocations.
 * An allocation shifts all its runs by an offset of its own, which no number of runs reveals. Its
 * size is learnt from the sides' allocations and from earlier campaigns, or else assumed. */
#pragma once

#include "stats/compare.h"

/* The standard deviation between allocations, as a fraction, where nothing tells it. */
#define ASSUMED_OFFSET 0.02

/* An estimate of the variance of an allocation's logarithmic offset. */
struct offset {
    double variance;
    double degrees; /* of freedom; 0 if nothing is known */
};

/* What one configuration gave in one campaign. */
struct level {
    double median;
    double allocations;    /* how many of equal weight its runs are worth */
    struct offset between; /* those allocations */
    bool constant;         /* it has several runs, and all are equal */
    double tick;
};

/* Measurements without `jobs` count as one allocation. */
struct level level_of(struct measurements runs, double tick);

/* The change from one campaign to the next, scaled to the offset of a single allocation. NAN
 * unless both are above 0. */
double offset_step(const struct level *from, const struct level *to);
/* From successive such steps. It leaves out NANs, and those that stand out as real changes. */
struct offset offset_of_steps(const double *steps, size_t count);

/* Widens the comparison's interval, and sets its `offset_p`. */
struct allowance offsets_allow(struct comparison *comparison, const struct level *a,
                               const struct level *b, struct offset history, double alpha);

/* The least step that counts as a change, as a fraction: campaigns differ by more than runs do, so
 * a significant step is not yet one. `ratios`, of each campaign to the one before, show what is
 * usual. */
double changes_limit(const double *ratios, size_t count);
