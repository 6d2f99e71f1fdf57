/* races.h - what each race of a campaign found: its winner, and which parameters mattered. */
#pragma once

#include "campaign/text.h"
#include "core/results/figures.h"
#include "stats/effects.h"

/* The little of a configuration's result that its race needs. */
struct entrant {
    const char *name, *race_name;
    int position, ranking, rank;
    enum race_standing standing;
    bool afresh;    /* it has run since it won */
    bool is_behind; /* the winner, by their medians and intervals */
    struct estimate median;
    struct named_text_list terms; /* its variant and its parameters */
    bool has_trial;
    struct trial trial;
};
LIST_OF(entrant_list, struct entrant);

/* Borrows only the entry's name. `runs` are of the primary metric, from the race's first round. */
void entrants_add(struct arena *arena, struct entrant_list *entrants,
                  const struct configuration_result *entry, int position, const char *primary,
                  struct measurements runs, double tick);
/* Reorders the entrants. */
struct race_result_list races_describe(struct arena *arena, struct entrant_list entrants,
                                       const struct metric_traits *primary, struct widener widener);
/* The campaign's answer, without the full stop. Returns false if it has no race. */
bool races_tell(struct text *text, struct race_result_list races);

/* race_effects.c: gives `effects` and `effects_finding`, from the entrants of one race in order
 * of rank. `winner` may be NULL. */
void race_explain(struct arena *arena, struct race_result *race, struct entrant_list entrants,
                  const struct entrant *winner, const struct metric_traits *primary);
