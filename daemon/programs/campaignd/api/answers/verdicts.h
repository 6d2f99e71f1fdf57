/* verdicts.h - the reply that compares pairs of configurations: see docs/openapi.json. */
#pragma once

#include "api/answers/reading.h"

/* Positions; -1 for a side that has no such configuration. */
struct pair {
    int base, new;
};

struct pairs {
    struct pair *items;
    size_t count;
    json_object *left_out; /* lent: the names of what only the baseline of --against has */
};

#define AUTO_PAIRS __attribute__((cleanup(pairs_free)))
void pairs_add(struct pairs *pairs, int base, int new);
void pairs_free(struct pairs *pairs);
/* Each configuration that has another as its reference. `chosen` is by position, or NULL. */
struct pairs pairs_planned(const struct readings *readings, const bool *chosen);

/* The least change that counts, unless a request names one. */
double verdicts_threshold(const struct campaign *campaign);

/* `base` and `new` may be the same. */
json_object *verdicts_reply(struct store *store, const struct readings *base,
                            const struct readings *new, const struct pairs *pairs,
                            double threshold);
