/* compare.h - whether one sample lies above another, and by how much: alone, or among many. */
#pragma once

#include "stats/summary.h"

#define COMPARE_ALPHA 0.05
#define COMPARE_THRESHOLD 0.02

/* With fewer runs a side, no order of them is rare enough for COMPARE_ALPHA. */
enum { COMPARE_FEWEST = 4 };

/* What Student's test needs, as differences of logarithms, or else as fractions of the `unit`.
 * A cold first run is left out. */
struct gap {
    double size;      /* between the means, with stray runs on the far sides drawn in */
    double deviation; /* of those runs, pooled; NAN for one run a side */
    double noise;     /* the same of the runs as they are */
    size_t n, m;
    bool clear; /* the samples do not overlap */
};

struct comparison {
    struct estimate ratio;      /* b over a: the median of the ratios of all pairs */
    struct estimate difference; /* b less a, in its place where a value is not above 0 */
    double base;                /* the magnitude of a's median */
    double unit;                /* that of the larger median, or of the largest value */
    double u;                   /* pairs with b above a; a tie counts a half */
    double p;                   /* of the ranks, two-sided */
    struct gap gap;
    double offset_p;   /* that allocations alone differ so much: see offsets.h. 0 if shared. */
    double adjusted_p; /* the one that decides: see family_adjust */
};

/* The interval has the confidence 1 - alpha. All is NAN unless both have values. The cost is that
 * of sorting them. */
struct comparison compare_samples(struct measurements a, struct measurements b, double alpha);
/* The ratio, or 1 plus the difference over the base, which is infinite for a base of 0. Above 1,
 * b is the higher. */
struct estimate compare_change(const struct comparison *comparison);

/* Adjusts p-values, in place, for there being several. Those that are NAN do not count. */
void compare_holm(double *p, size_t count);

struct verdict_terms {
    double alpha;
    double threshold; /* the least change that counts, as a fraction */
    bool higher_is_better;
};

/* What b is, beside a. */
enum verdict compare_verdict(struct estimate change, double adjusted_p, struct verdict_terms terms);

/* A family of comparisons may together err only as often as one.
 * Ranks cannot tell a doubling from a narrow lead: with 7 runs a side, p never falls below 0.0006,
 * which no correction for 86 pairs survives. So a change that its ranks show may also prove itself
 * by its size, through Student's test. */

/* The standard deviation of runs, as a fraction, that is assumed where they are too few to tell. */
#define ASSUMED_NOISE 0.1

/* The median noise of the comparisons; 0 if none has any. A pair counts as no quieter: seven runs
 * from one of two modes look quiet, and among hundreds of pairs some are such. */
double family_noise(const struct comparison *all, size_t count);

/* Sets each `adjusted_p`, by Holm's method. If that proves no change in one direction, though more
 * pairs lean that way than chance explains, those get Benjamini and Hochberg's instead. */
void family_adjust(struct comparison *all, size_t count, struct verdict_terms terms);
/* The adjusted p of one among `count` whose order is not known, so that each pays in full. */
double family_adjust_alone(const struct comparison *comparison, size_t count, double noise,
                           double alpha);

/* A node, which is slow if the runs on it lie above all the others. */
struct node {
    size_t *runs; /* the positions of those that used it, each once */
    size_t run_count;

    /* What nodes_judge finds. */
    double p;     /* adjusted for the number of nodes; NAN with too few runs on it or off it */
    double ratio; /* of the median cost on it to that off it; NAN unless p is significant */
    bool slow;
};

/* A run's cost is its time over the median of its configuration. */
void nodes_judge(const double *costs, size_t run_count, struct node *nodes, size_t node_count);
