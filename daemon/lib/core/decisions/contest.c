#include "core/decisions/contest.h"

#include "campaign/text.h"
#include "stats/family.h"
#include "stats/race.h"
#include "stats/sequential.h"

#include <math.h>

static bool higher_is_better(json_object *settings)
{
    json_object *metric = field(field(settings, "metrics"), field_text(settings, "primary"));
    return string_equals(field_text(metric, "better"), "higher");
}

struct contest contest_from_json(json_object *settings)
{
    const char *goal = field_text(settings, "goal");
    return (struct contest){
        .goal = !goal                         ? GOAL_NONE
                : string_equals(goal, "best") ? GOAL_BEST
                                              : GOAL_COMPARE,
        .threshold = field_number(settings, "threshold"),
        .challengers = (int)field_int(settings, "challengers", 1),
        .higher_is_better = field_bool(settings, "higher_is_better") || higher_is_better(settings),
        .every_round = field_bool(settings, "contest_in_job"),
    };
}

json_object *contest_terms(json_object *settings)
{
    static const char *const keys[] = {"goal", "threshold", "challengers", "contest_in_job"};
    json_object *terms = json_object_new_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        put_from(terms, keys[i], settings);
    put_bool(terms, "higher_is_better", higher_is_better(settings));
    return terms;
}

struct rule contest_first_rule(enum goal_kind goal)
{
    return (struct rule){.runs = goal == GOAL_BEST ? RACE_FIRST_CUT : SEQUENTIAL_FIRST_LOOK};
}

int contest_most_runs(enum goal_kind goal, int runs)
{
    return (int)fmax(runs, goal == GOAL_BEST      ? RACE_LAST_ROUND
                           : goal == GOAL_COMPARE ? SEQUENTIAL_LAST_LOOK
                                                  : 0);
}

static void raise_to(struct entrant *entrant, size_t runs)
{
    if (runs <= entrant->runs.n || (entrant->raised && runs <= (size_t)entrant->rule.runs))
        return;
    entrant->rule = (struct rule){.runs = (int)runs};
    entrant->raised = true;
}

/* From the first look alone, so that a duel that is over stays so. */
static double noise_of_duels(const struct entrant *entrants, size_t count)
{
    AUTO_FREE struct comparison *firsts = xcalloc(count, sizeof *firsts);
    size_t duels = 0;
    for (size_t i = 0; i < count; i++) {
        struct measurements base = entrants[entrants[i].base].runs;
        struct measurements challenger = entrants[i].runs;
        if (entrants[i].base == i || base.n < SEQUENTIAL_FIRST_LOOK ||
            challenger.n < SEQUENTIAL_FIRST_LOOK)
            continue;
        base.n = challenger.n = SEQUENTIAL_FIRST_LOOK;
        firsts[duels++] = compare_samples(base, challenger, SEQUENTIAL_ALPHA);
    }
    return family_noise(firsts, duels);
}

static void advance_duels(struct contest contest, struct entrant *entrants, size_t count)
{
    struct sequential_terms terms = {(size_t)contest.challengers, contest.threshold,
                                     contest.higher_is_better, noise_of_duels(entrants, count)};
    for (size_t i = 0; i < count; i++) {
        struct entrant *challenger = &entrants[i];
        struct entrant *base = &entrants[challenger->base];
        if (base == challenger || base->failed || challenger->failed ||
            sequential_step(base->runs, challenger->runs, terms).over)
            continue;
        size_t look = sequential_next_look(base->runs.n < challenger->runs.n ? base->runs.n
                                                                             : challenger->runs.n);
        raise_to(base, look);
        raise_to(challenger, look);
    }
}

/* Those still in the race are those with the most runs. */
static void advance_race(struct contest contest, struct entrant *entrants, size_t count)
{
    size_t round = 0;
    for (size_t i = 0; i < count; i++) {
        if (entrants[i].rule.raced)
            return;
        if (!entrants[i].failed && entrants[i].runs.n > round)
            round = entrants[i].runs.n;
    }
    AUTO_FREE struct racer *racers = xcalloc(count, sizeof *racers);
    for (size_t i = 0; i < count; i++)
        racers[i] =
            (struct racer){entrants[i].runs, entrants[i].failed || entrants[i].runs.n < round};
    struct race_state state = race_step(racers, count, contest.higher_is_better);
    if (state.over && state.leader < count) {
        struct entrant *winner = &entrants[state.leader];
        winner->rule = winner->afresh;
        winner->rule.raced = (int)round;
        winner->raised = true;
    }
    size_t next =
        contest.every_round ? round + 1 : (size_t)fmin(2.0 * (double)round + 1, RACE_LAST_ROUND);
    for (size_t i = 0; i < count && !state.over; i++)
        if (!racers[i].out)
            raise_to(&entrants[i], next);
}

bool contest_advance(struct contest contest, struct entrant *entrants, size_t count)
{
    if (contest.goal == GOAL_COMPARE)
        advance_duels(contest, entrants, count);
    else if (contest.goal == GOAL_BEST)
        advance_race(contest, entrants, count);
    for (size_t i = 0; i < count; i++)
        if (entrants[i].raised)
            return true;
    return false;
}
