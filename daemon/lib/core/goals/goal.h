/* goal.h - given the results so far, a goal says what to run next.
 * It goes in stages, and keeps no state but the runs and the rules, so an agent and the daemon can
 * take it over from each other between any two stages. */
#pragma once

#include "model/goal.h"
#include "stats/summary.h"

/* A configuration, as a goal sees it. */
struct candidate {
    int position;
    struct measurements runs; /* of the primary metric */
    bool failed;
    size_t reference; /* a place among the candidates; its own if it has none */
    struct rule rule;
    /* These two are needed only if the goal `eliminates`. */
    const char *race;              /* NULL if there is only one */
    struct rule afresh;            /* for measuring it, should it win */
    struct named_text_list values; /* of its placeholders; needed only if the goal `adds` */
};

struct next_stage {
    struct stage_rule_list rules; /* each asks for more runs */
    /* Further values of parameters, one entry for each. They make new configurations, which get
     * their series and references as if the campaign file had named them. */
    struct addition_list additions;
};

struct goal {
    int first_runs, most_runs; /* of one configuration, before any that are measured afresh */
    bool sequential;           /* it tests each against its reference, at several looks */
    bool eliminates;           /* it ranks those of a race, and measures the winner afresh */
    bool adds;                 /* it may have additions, so no agent can pursue it */
    /* Asked once all have finished a stage or failed. An empty stage ends the campaign. */
    struct next_stage (*next)(const struct goal_terms *terms, const struct candidate *candidates,
                              size_t count, struct arena *arena);
};

/* By kind. That of GOAL_NONE is all zeros. */
extern const struct goal *goals[GOAL_KIND_COUNT];

/* The rule that a configuration starts with, or starts again with, in place of its own. */
struct rule goal_first_rule(const struct goal *goal, struct rule own, bool has_reference);
/* The most runs that it can take of a configuration that is to have `runs` so far. */
int goal_most_runs(const struct goal *goal, int runs);
/* Entrants that were added later never met the earlier ones, so each addition races by itself. The
 * winners of those heats are then ranked by their fresh runs. The submission's heat is 0. */
size_t goal_heat(struct integers heats, int position);
/* A text that those share who run against each other. The caller frees it. */
char *goal_race_of(const struct goal_terms *terms, const struct candidate *candidate);
