/* effects.h - which parameters move a race's metric, and by how much: see docs/statistics.md.
 * Only entrants that differ in one parameter alone are held against each other, so holes in the
 * sweep cannot pass one parameter's effect for another's. */
#pragma once

#include "model/results.h"
#include "stats/stopping.h"

/* An entrant's first runs. All have those, and none was yet dropped or kept for them. */
struct trial {
    double runs[RACE_FIRST_CUT]; /* above 0 */
    double tick;
    int job; /* the allocation; the same for all on one machine */
};

struct effect {
    struct integers parameters; /* their places among those given */
    enum effect_kind kind;
    size_t best, worst; /* trials that have those values, unless the kind is unknown */
    struct estimate ratio;
};
LIST_OF(effect_list, struct effect);

/* `values[p][t]` stands for the value of parameter p in trial t. Those with one value are left out.
 * With STATS_CONFIDENCE, no parameter without an effect is said to have one. */
struct effect_list effects_find(struct arena *arena, const struct trial *trials, size_t count,
                                const size_t *const *values, size_t parameters,
                                bool higher_is_better);
