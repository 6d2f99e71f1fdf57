/* ruling.h - the verdict on a new configuration beside its base, from its values and its failures:
 * for the pairs of a comparison, and for the steps of a history. */
#pragma once

#include "model/comparison.h"
#include "stats/reproduction.h"

/* Why the values of two configurations cannot be compared, and the command that mends it. */
struct unlikeness {
    const char *reason, *remedy; /* both NULL if they can */
};

struct ruling {
    bool added;               /* there is no base */
    const char *absence;      /* why the new side has nothing to judge, or NULL */
    const char *unreproduced; /* how the base, a twin, differs from its stored result, or NULL */
    struct unlikeness unlike;
    struct comparison comparison;
    struct allowance allowance;
    struct failure_pair failures;
    bool one_host; /* the sides had it at different times */
};

/* Corrects for there being several. `challengers` is 0 unless their test is sequential. */
void rulings_weigh(struct ruling *rulings, size_t count, size_t challengers,
                   struct verdict_terms terms);

enum verdict ruling_verdict(const struct ruling *ruling, struct verdict_terms terms);
struct contrast ruling_contrast(struct arena *arena, const struct ruling *ruling,
                                struct verdict_terms terms);

struct history_step {
    struct history_point *point; /* of the later campaign */
    int from, to;                /* the configuration's positions in the two */
    struct level before, after;
    double threshold;
    struct ruling ruling;
};

/* For one configuration's steps, in order: allows for the offsets between allocations, and gives
 * each the threshold, which it learns from them if that is NAN. Returns the threshold. */
double steps_prepare(struct history_step *steps, size_t count, double threshold);
/* For those of all configurations, which it reorders: gives each point its contrast and change. */
void steps_judge(struct arena *arena, struct history_step *steps, size_t count,
                 bool higher_is_better);
