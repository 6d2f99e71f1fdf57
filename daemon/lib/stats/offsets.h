/* offsets.h - comparisons whose sides ran in different allocations.
 * So do sides that had one machine at different times.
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
    size_t runs;
    double load; /* the logarithm of the factor by which waiting for a CPU may have raised it */
};

/* Measurements without `jobs` count as one allocation. */
struct level level_of(struct measurements runs, double tick);

/* What one run used. NAN or 0 if it is not known. */
struct run_usage {
    double wall, cpu;   /* seconds, without the launcher's */
    double cores;       /* that it could keep busy */
    double preemptions; /* unlike its waits for input or sleep, which are its own doing */
};

/* The share of its wall time that it may have spent waiting for a CPU that others held. */
double offset_waiting(struct run_usage usage);

/* The change from one campaign to the next, scaled to the offset of a single allocation. NAN
 * unless both are above 0. */
double offset_step(const struct level *from, const struct level *to);
/* From successive such steps. It leaves out NANs, and those that stand out as real changes. */
struct offset offset_of_steps(const double *steps, size_t count);

/* Widens the comparison's interval, and sets its `offset_p`. */
struct allowance offsets_allow(struct comparison *comparison, const struct level *a,
                               const struct level *b, struct offset history, double alpha);

/* The same for two campaigns on one host, where it assumes no offset, but allows for what the
 * history and the sides' loads show. */
struct allowance offsets_allow_known(struct comparison *comparison, const struct level *a,
                                     const struct level *b, struct offset history, double alpha);
/* Widens a ratio of medians, b over a, as offsets_allow would. */
struct estimate offsets_widen(struct estimate ratio, const struct level *a, const struct level *b,
                              struct offset history);

/* The least step that counts as a change, as a fraction: campaigns differ by more than runs do, so
 * a significant step is not yet one. `ratios`, of each campaign to the one before, show what is
 * usual. */
double changes_limit(const double *ratios, size_t count);
