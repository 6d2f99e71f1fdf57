/* stopping.h - when there are enough runs: for a precision, for a verdict, or to end a race. */
#pragma once

#include "stats/compare.h"

/* A width within this share of a tick is that tick, but for rounding. */
#define TICK_TOLERANCE 1e-6

/* Half the interval's width, or half a tick if that is more, as a fraction of the median. */
double stopping_precision(struct estimate median, double tick);
/* Whether the runs up to the last look passed meet the target, a fraction of the median. They do
 * not if one is NAN, as that of a run whose value was set aside. */
bool stopping_reached(const double *values, size_t n, double tick, double target);

/* A group-sequential test: a challenger and its base run in turn, and are compared at a few
 * planned looks until the verdict is in. */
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

/* A race finds the best of many configurations, and drops the losers early. A heuristic. */
enum { RACE_FIRST_CUT = 3, RACE_LAST_ROUND = 31 };

struct racer {
    struct measurements runs;
    bool out;
};

struct race_state {
    size_t round; /* the runs that every survivor has, up to RACE_LAST_ROUND */
    size_t survivors;
    size_t leader; /* a position; the count of racers if none leads yet, or none is left */
    bool over;
};

/* Sets `out` in those that the last whole round drops, and ignores those that are out already.
 * Call it once after each round. The winner's runs flatter it, so measure it afresh. */
struct race_state race_step(struct racer *racers, size_t count, bool higher_is_better);
