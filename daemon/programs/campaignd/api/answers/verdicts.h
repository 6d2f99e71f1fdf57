/* verdicts.h - the reply that compares pairs of configurations: see model/comparison.h. */
#pragma once

#include "api/answers/reading.h"

/* Positions; -1 for a side that has no such configuration. */
struct pair {
    int base, new;
};

LIST_OF(pairs, struct pair);

/* What is to be compared. `base` and `new` may be the same. */
struct pairing {
    const struct readings *base, *new;
    struct pairs pairs;
    struct texts left_out; /* the names of what only the baseline of --against has */
};

/* Each configuration that has another as its reference. `chosen` is by position, or NULL. */
struct pairing pairing_planned(struct arena *arena, const struct readings *readings,
                               const bool *chosen);

/* The least change that counts, unless a request names one. */
double verdicts_threshold(const struct campaign *campaign);

/* It points into the readings and their campaigns. */
struct comparison_reply *verdicts_reply(struct store *store, struct arena *arena,
                                        const struct pairing *pairing, double threshold);
