/* allocations.h - intervals for runs that come from several allocations.
 * All the runs of an allocation share its nodes and network, so together they are one draw of what
 * differs between allocations. Measurements without `jobs` count as one allocation. */
#pragma once

#include "stats/compare.h"

/* A single run cannot tell its own noise from its allocation's offset. */
enum { FEWEST_IN_ALLOCATION = 2 };
/* From this many allocations on, more are added until the target is met. With fewer, that would
 * often stop on medians that agree by chance. */
enum { ENOUGH_ALLOCATIONS = 4 };

/* The list is by job. */
#define AUTO_ALLOCATIONS __attribute__((cleanup(allocations_free)))
struct allocation_list allocations_of(struct measurements runs);
void allocations_free(struct allocation_list *allocations);
/* The position of a job among them, or their count. */
size_t allocations_find(const struct allocation_list *allocations, int job);
/* The standard deviation of their medians, as a fraction of the mean. It counts those with enough
 * runs, and is NAN unless two have. */
double allocations_variation(const struct allocation_list *allocations);

/* How the runs were planned. */
struct sampling {
    enum interval_kind kind;
    bool spread; /* several allocations were planned, rather than needed for their time */
};

/* The stopping rule for runs that are spread over at least `spread` allocations: whether their
 * interval meets the target, or more runs cannot narrow it. */
bool allocations_suffice(struct measurements runs, size_t spread, double tick, double target);

/* Whether most runs of each shared an allocation with the other. Their jobs must be of one
 * campaign. */
bool allocations_shared(const struct allocation_list *a, const struct allocation_list *b);

/* The logarithms of the allocations' medians, in sum. */
struct levels {
    size_t count;
    double mean;
    double variance; /* of that mean */
};

/* One side of a ratio. */
struct side {
    struct measurements runs;
    struct allocation_list allocations;
    struct summary summary;
    struct estimate median; /* with its interval widened; a spread has none from one allocation */
    bool general;           /* that interval holds for allocations in general */
    bool coarse;            /* the resolution has widened it */
    bool spread;
    enum interval_kind kind;
    struct levels levels;
};

/* The caller frees its allocations. */
struct side side_of(struct measurements runs, struct sampling sampling);
/* Widens its intervals to one tick, though not below `least`. */
void side_allow_for_tick(struct side *side, double tick, double least);

enum ratio_scope allocations_scope(const struct side *b, const struct side *a);
/* The ratio of the medians, b over a, within one campaign. */
struct estimate allocations_ratio(const struct side *b, const struct side *a);
