/* family.h - many comparisons at once, which together may err only as often as one.
 * Ranks cannot tell a doubling from a narrow lead: with 7 runs a side, p never falls below 0.0006,
 * which no correction for 86 pairs survives. So a change that its ranks show may also prove itself
 * by its size, through Student's test. */
#pragma once

#include "stats/compare.h"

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
