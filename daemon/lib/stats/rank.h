/* rank.h - which values bound the median: the k-th smallest and the k-th largest.
 * A rank of 0 means that there are too few values for an interval. */
#pragma once

#include <stddef.h>

/* The largest k whose interval has STATS_CONFIDENCE, for an n that was chosen in advance. */
size_t rank_fixed(size_t n);

/* A number of runs at which an adaptive configuration may stop, and its k. With
 * STATS_CONFIDENCE, the intervals of all the looks hold the median at once. */
struct look {
    size_t n;
    size_t rank;
};

/* The last look at or before n, and the first after it. Zeros if there is none. */
struct look look_passed(size_t n);
struct look look_ahead(size_t n);
