/* advice.h - what a scaling series says about the scale to choose. */
#pragma once

#include "core/results/figures.h"

#define DEFAULT_EFFICIENCY 0.7

/* The little of a configuration's result that is kept once it is written out. */
struct headline {
    struct scale_point point;
    const char *reference;
    int series, ranking;
    int n; /* of the primary metric, as is the median */
    struct estimate median;
    double precision;
    enum race_standing race;
    bool afresh; /* it has run since it won */
};
LIST_OF(headlines, struct headline);
LIST_OF(curves, struct headlines);

/* For each series that has efficiencies, those configurations by rising scale: the best at each. */
struct curves advice_curves(struct arena *arena, struct headlines all);
/* The largest scale whose efficiency is at least this, or NULL. */
struct headline *advice_largest_efficient(struct headlines curve, double efficiency);
struct headline *advice_fastest(struct headlines curve);
/* How many times as fast as `other` it is; the interval errs on the wide side. */
struct estimate advice_lead(const struct headline *entry, const struct headline *other);

struct advice_list advice_for(struct arena *arena, struct curves curves,
                              const struct settings *settings, double efficiency);
