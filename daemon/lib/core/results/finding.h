/* finding.h - what results, comparisons and histories find: advice, and one or two sentences. */
#pragma once

#include "core/results/figures.h"

#define DEFAULT_EFFICIENCY 0.7

/* The little of a configuration's result that is kept once it is written out. */
struct headline {
    struct scale_point point;
    const char *reference;
    int position, series, ranking;
    int n; /* of the results' metric, as is the median */
    struct estimate median;
    double precision;
};
LIST_OF(headlines, struct headline);
LIST_OF(curves, struct headlines);

/* The largest scale whose efficiency is at least this, or NULL. */
struct headline *advice_largest_efficient(struct headlines curve, double efficiency);
struct headline *advice_fastest(struct headlines curve);
/* How many times as fast as `other` it is; the interval errs on the wide side. */
struct estimate advice_lead(const struct headline *entry, const struct headline *other);
/* Gives the results their `advice`. Returns, for each series that has efficiencies, those
 * configurations by rising scale: the best at each. */
struct curves advice_give(struct arena *arena, struct results *results, struct headlines all);

/* What advice and the finding need of the configurations, gathered while those are written out.
 * Starts as {0}. */
struct overview {
    struct widener widener; /* set by the caller */
    struct headlines all;
    size_t succeeded; /* in a run at least */
    size_t done, failed, imprecise, unreliable, excluded, racing;
    size_t exposed;        /* compared across allocations, by intervals that leave those out */
    size_t starved, unrun; /* by the budget; and of those, without a run */
    double precision;      /* the worst of the starved; infinite if one has no interval */
};

/* Borrows the entry's name and reference, and nothing else. */
void overview_add(struct arena *arena, struct overview *overview,
                  const struct configuration_result *entry, int position, const char *metric);
/* Gives `advice` and `finding`. */
void results_conclude(struct arena *arena, struct results *results,
                      const struct overview *overview);

/* "12% slower" or "2.5 times faster", from a ratio of values; "12% worse" of what is no time. */
const char *say_change(struct arena *arena, double ratio, bool better, const char *unit);
/* Gives `counts`, `regression` and `finding`, from the pairs. */
void comparison_conclude(struct arena *arena, struct comparison_reply *reply);
/* The caller frees the text. */
char *finding_of_history(struct arena *arena, const struct history *history);
