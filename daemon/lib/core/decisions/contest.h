/* contest.h - under a `goal`, decide which configurations need more runs.
 * A contest goes in stages, each a fixed number of runs. It keeps no state but the runs and the
 * rules, so an agent and the daemon can take it over from each other between any two stages. */
#pragma once

#include "core/decisions/progress.h"
#include "model/goal.h"
#include "stats/summary.h"

/* BRIDGE: all of this file; use core/goals/goal.h */

struct contest {
    enum goal_kind goal;
    double threshold;
    int challengers; /* in the whole campaign */
    bool higher_is_better;
    bool every_round; /* one job holds it all, so a stage costs no wait in the queue */
};

/* From a campaign's settings, or from the map that contest_terms makes of them. */
struct contest contest_from_json(json_object *settings);
json_object *contest_terms(json_object *settings);

struct rule contest_first_rule(enum goal_kind goal);

/* The most runs that a contest can take of a configuration that is to have `runs` so far. */
int contest_most_runs(enum goal_kind goal, int runs);

struct entrant {
    struct measurements runs;
    bool failed;
    size_t base;        /* the entrant that it is compared with; its own place if there is none */
    struct rule afresh; /* for measuring it, should it win a race */
    struct rule rule;
    bool raised;
};

/* Once all have finished a stage or failed, raises the rules of those in the next. Returns
 * whether there is one. */
bool contest_advance(struct contest contest, struct entrant *entrants, size_t count);
