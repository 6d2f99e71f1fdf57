/* standings.h - how configurations stand to each other: speed-up, efficiency and rank. */
#pragma once

#include "core/results/figures.h"

/* One configuration, as far as comparing it goes. */
struct standpoint {
    const char *name;
    const struct side *side; /* of the primary metric */
    double scale;
    int ranking;                        /* as in struct configuration */
    int group;                          /* likewise */
    bool has_distant_rival;             /* it is ranked with one that has other jobs */
    bool won;                           /* a race, so it comes first whatever its fresh runs say */
    const struct standpoint *reference; /* in the same array; may be itself, or NULL */
};

/* Applies the campaign's `reference_rule` among those that share a planned reference. */
void standings_choose_references(struct standpoint *all, size_t count, json_object *settings);
void standings_find_distant_rivals(struct standpoint *all, size_t count);
/* Adds `reference`, `speedup`, `speedup_scope` and `efficiency` to `entry`, and perhaps to its
 * `warnings`. */
void standings_scaling(json_object *entry, const struct standpoint *self, json_object *settings);
/* Gives each ranked standpoint its place, from 1, and the others 0. */
void standings_rank(const struct standpoint *all, size_t count, json_object *settings, int *places);
