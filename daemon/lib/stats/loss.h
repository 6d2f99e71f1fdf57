/* loss.h - the time that is lost against ideal scaling, and a part's share of it. */
#pragma once

#include "stats/allocations.h"

/* A figure, and how far it may be off. */
struct bounded {
    struct estimate figure;
    bool is_interval; /* or else the runs are too few, and the ends come from their extremes */
};

/* A median, known no better than to half a tick either way. */
struct bounded bounded_median(const struct side *side, double tick);
/* With ends only if those are an interval. */
struct estimate bounded_estimate(struct bounded bounded);

/* `ideal` is the fraction of the reference's time that it should take. `offset` is the fraction by
 * which the machine may have changed between the two. */
struct bounded loss_against(struct bounded time, struct bounded reference, double ideal,
                            double offset);
/* Whether the runs tell it from nothing, and it is large enough a part of `time` to matter. */
bool loss_is_shown(struct bounded loss, double time);
/* The whole must be shown. */
struct bounded loss_share(struct bounded part, struct bounded whole);
