/* finding.h - the answer of a campaign's results, in one or two plain sentences. */
#pragma once

#include "core/results/advice.h"

/* What advice and the finding need of the configurations, gathered while those are written out.
 * Starts as {0}. */
struct overview {
    struct headlines all;
    size_t done, failed, imprecise, unreliable, excluded, racing;
    size_t exposed;        /* compared across allocations, by intervals that leave those out */
    size_t starved, unrun; /* by the budget; and of those, without a run */
    double precision;      /* the worst of the starved; infinite if one has no interval */
};

/* Borrows the entry's name and reference, and nothing else. */
void overview_add(struct arena *arena, struct overview *overview,
                  const struct configuration_result *entry, const char *primary);
/* `curves` are those of the overview. The caller frees the text. */
char *finding_of_results(const struct results *results, const struct overview *overview,
                         struct curves curves);
