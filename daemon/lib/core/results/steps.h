/* steps.h - which steps of a history, from one campaign to a later one, are changes. */
#pragma once

#include "core/results/ruling.h"

struct history_step {
    struct history_point *point; /* of the later campaign */
    int from, to;                /* the configuration's positions in the two */
    struct level before, after;
    bool one_host;
    double threshold;
    struct ruling ruling;
};

/* For one configuration's steps, in order: allows for the offsets between allocations, and gives
 * each the threshold, which it learns from them if that is NAN. Returns the threshold. */
double steps_prepare(struct history_step *steps, size_t count, double threshold);
/* For those of all configurations, which it reorders: gives each point its contrast and change. */
void steps_judge(struct arena *arena, struct history_step *steps, size_t count,
                 bool higher_is_better);
