/* sequential.h - a group-sequential test: a challenger and its base run in turn, and are compared
 * at a few planned looks until the verdict is in. */
#pragma once

#include "stats/compare.h"

enum { SEQUENTIAL_FIRST_LOOK = 7, SEQUENTIAL_LAST_LOOK = 67 };
/* For p and the interval alike: the four looks share COMPARE_ALPHA. */
#define SEQUENTIAL_ALPHA (COMPARE_ALPHA / 4)

struct sequential_terms {
    size_t challengers; /* in the whole campaign, decided or not */
    double threshold;
    bool higher_is_better;
    double noise; /* the family_noise of the first look, among the pairs at hand */
};

struct sequential_state {
    enum verdict verdict;
    bool over; /* decided, or at the last look */
};

/* The first look after n runs a side, or 0 if there is none. */
size_t sequential_next_look(size_t n);
/* Challengers stop at different looks, so Holm's order is never known: each pays in full. A job
 * sees only its own pairs, so with a `noise` of 0 this upholds whatever verdict it stopped on. */
double sequential_adjusted_p(const struct comparison *comparison, size_t challengers, double noise);
/* Judges the runs up to the last look that both have passed, so it may be asked at any time. */
struct sequential_state sequential_step(struct measurements base, struct measurements challenger,
                                        struct sequential_terms terms);
