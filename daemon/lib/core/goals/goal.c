#include "core/goals/goal.h"

#include "campaign/table.h"
#include "stats/compare.h"
#include "stats/stopping.h"

#include <sys/param.h>

/* From the first look alone, so that a comparison that is over stays so. */
static double noise_at_first_look(const struct candidate *candidates, size_t count)
{
    AUTO_FREE struct comparison *firsts = xcalloc(count, sizeof *firsts);
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++) {
        struct measurements base = candidates[candidates[i].reference].runs;
        struct measurements challenger = candidates[i].runs;
        if (candidates[i].reference == i || base.n < SEQUENTIAL_FIRST_LOOK ||
            challenger.n < SEQUENTIAL_FIRST_LOOK)
            continue;
        base.n = challenger.n = SEQUENTIAL_FIRST_LOOK;
        firsts[pairs++] = compare_samples(base, challenger, SEQUENTIAL_ALPHA);
    }
    return family_noise(firsts, pairs);
}

static void ask_for(struct arena *arena, struct next_stage *stage,
                    const struct candidate *candidate, size_t runs)
{
    if (runs > candidate->runs.n)
        *APPEND(arena, &stage->rules) =
            (struct stage_rule){{.runs = (int)runs}, candidate->position};
}

static struct next_stage next_look(const struct goal_terms *terms,
                                   const struct candidate *candidates, size_t count,
                                   struct arena *arena)
{
    struct sequential_terms test = {(size_t)terms->challengers, terms->threshold,
                                    terms->higher_is_better,
                                    noise_at_first_look(candidates, count)};
    AUTO_FREE size_t *looks = xcalloc(count, sizeof *looks);
    for (size_t i = 0; i < count; i++) {
        const struct candidate *challenger = &candidates[i];
        const struct candidate *base = &candidates[challenger->reference];
        if (base == challenger || base->failed || challenger->failed ||
            sequential_step(base->runs, challenger->runs, test).over)
            continue;
        size_t look = sequential_next_look(MIN(base->runs.n, challenger->runs.n));
        looks[i] = MAX(looks[i], look);
        looks[challenger->reference] = MAX(looks[challenger->reference], look);
    }
    struct next_stage stage = {0};
    for (size_t i = 0; i < count; i++)
        ask_for(arena, &stage, &candidates[i], looks[i]);
    return stage;
}

/* Those still in the race are those with the most runs. */
static void advance_race(const struct goal_terms *terms, const struct candidate *candidates,
                         size_t count, struct arena *arena, struct next_stage *stage)
{
    size_t round = 0;
    for (size_t i = 0; i < count; i++) {
        if (candidates[i].rule.raced)
            return;
        round = MAX(round, candidates[i].failed ? 0 : candidates[i].runs.n);
    }
    AUTO_FREE struct racer *racers = xcalloc(count, sizeof *racers);
    for (size_t i = 0; i < count; i++)
        racers[i] = (struct racer){candidates[i].runs,
                                   candidates[i].failed || candidates[i].runs.n < round};
    struct race_state state = race_step(racers, count, terms->higher_is_better);
    if (state.over && state.leader < count) {
        struct stage_rule winner = {candidates[state.leader].afresh,
                                    candidates[state.leader].position};
        winner.rule.raced = (int)round;
        *APPEND(arena, &stage->rules) = winner;
    }
    /* Across jobs each stage waits in the queue, so there are fewer. */
    size_t next = terms->in_job ? round + 1 : MIN(2 * round + 1, (size_t)RACE_LAST_ROUND);
    for (size_t i = 0; i < count && !state.over; i++)
        if (!racers[i].out)
            ask_for(arena, stage, &candidates[i], next);
}

size_t goal_heat(struct integers heats, int position)
{
    size_t heat = 0;
    for (size_t end = heats.count; heat < end;) {
        size_t middle = (heat + end) / 2;
        if (heats.items[middle] <= position)
            heat = middle + 1;
        else
            end = middle;
    }
    return heat;
}

char *goal_race_of(const struct goal_terms *terms, const struct candidate *candidate)
{
    return xformat("%zu %s", goal_heat(terms->heats, candidate->position),
                   candidate->race ? candidate->race : "");
}

LIST_OF(candidate_list, struct candidate);
TABLE_OF(race_table, struct candidate_list);

static struct next_stage next_round(const struct goal_terms *terms,
                                    const struct candidate *candidates, size_t count,
                                    struct arena *arena)
{
    AUTO_ARENA struct arena scratch = {0};
    AUTO_TABLE struct race_table races = {0};
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *heat = goal_race_of(terms, &candidates[i]);
        struct candidate_list *race = TABLE_PUT(&races, heat);
        *APPEND(&scratch, race) = candidates[i];
    }
    struct next_stage stage = {0};
    FOR_EACH_VALUE (race, races)
        advance_race(terms, race->items, race->count, arena, &stage);
    return stage;
}

const struct goal *goals[GOAL_KIND_COUNT] = {
    [GOAL_NONE] = &(const struct goal){0},
    [GOAL_COMPARE] = &(const struct goal){SEQUENTIAL_FIRST_LOOK, SEQUENTIAL_LAST_LOOK,
                                          .sequential = true, .next = next_look},
    [GOAL_BEST] = &(const struct goal){RACE_FIRST_CUT, RACE_LAST_ROUND, .eliminates = true,
                                       .next = next_round},
};

struct rule goal_first_rule(const struct goal *goal, struct rule own, bool has_reference)
{
    bool takes_part = goal->first_runs && (has_reference || !goal->sequential);
    return takes_part ? (struct rule){.runs = goal->first_runs, .spread = own.spread} : own;
}

int goal_most_runs(const struct goal *goal, int runs)
{
    return MAX(runs, goal->most_runs);
}
