#include "core/results/races.h"

#include "core/results/finding.h"
#include "model/notation.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum { RACES_TOLD = 4 };

void entrants_add(struct arena *arena, struct entrant_list *entrants,
                  const struct configuration_result *entry, int position, const char *primary,
                  struct measurements runs, double tick)
{
    const struct metric_summary *figure = summary_in(entry, primary);
    struct entrant *entrant = APPEND(arena, entrants);
    *entrant = (struct entrant){
        .name = entry->name,
        .race_name = arena_text(arena, entry->race_name),
        .position = position,
        .ranking = entry->ranking,
        .rank = entry->rank ? entry->rank : INT_MAX,
        .standing = entry->race,
        .afresh = entry->status.runs.ok > entry->raced,
        .median =
            figure ? (struct estimate){figure->median, figure->low, figure->high} : BLANK(estimate),
        .has_trial = runs.n >= RACE_FIRST_CUT,
        .trial.tick = tick};
    if (entrant->has_trial) {
        memcpy(entrant->trial.runs, runs.values, sizeof entrant->trial.runs);
        entrant->trial.job = runs.jobs ? runs.jobs[0] : 0;
    }
    if (entry->variant)
        *APPEND(arena, &entrant->terms) =
            (struct named_text){"variant", arena_text(arena, entry->variant)};
    FOR_EACH (parameter, entry->parameters)
        *APPEND(arena, &entrant->terms) = (struct named_text){
            arena_text(arena, parameter->name),
            arena_text(arena,
                       parameter->text ? parameter->text : format_number(parameter->number).text)};
}

static int by_race_and_rank(const void *first, const void *second)
{
    const struct entrant *a = first;
    const struct entrant *b = second;
    int order = a->ranking != b->ranking ? a->ranking - b->ranking : a->rank - b->rank;
    return order ? order : strcmp(a->name, b->name);
}

/* The best of those that have this standing and a figure, or NULL. */
static const struct entrant *first_of(struct entrant_list race, enum race_standing standing)
{
    FOR_EACH (entrant, race)
        if (entrant->standing == standing && !isnan(entrant->median.value))
            return entrant;
    return NULL;
}

static bool is_better(const struct entrant *one, const struct entrant *other,
                      const struct metric_traits *primary)
{
    return primary->better == BETTER_HIGHER ? one->median.value > other->median.value
                                            : one->median.value < other->median.value;
}

static struct estimate with_ends(struct estimate median)
{
    return isnan(median.low) ? (struct estimate){median.value, median.value, median.value} : median;
}

/* A side with too few runs for an interval still has the other's to clear, and the offset if they
 * ran apart. That reads their runs, so it takes a `widener`. */
static bool leads(const struct entrant *winner, const struct entrant *other,
                  const struct metric_traits *primary, struct widener *widener)
{
    if (!is_better(winner, other, primary))
        return false;
    struct estimate ratio = estimate_ratio(with_ends(winner->median), with_ends(other->median));
    if (widener)
        widener->widen(widener->context, primary->name, winner->position, other->position, &ratio);
    return !(ratio.low <= 1 && ratio.high >= 1);
}

/* Losers have too few runs for intervals, so their distance is given as a rough one. */
static void tell_lead(struct arena *arena, struct text *text, const struct entrant *winner,
                      const struct entrant *next, const struct metric_traits *primary,
                      struct widener widener)
{
    struct estimate ratio = estimate_ratio(winner->median, next->median);
    if (!leads(winner, next, primary, &widener))
        text_printf(text, ", but the runs cannot tell it from %s", next->name);
    else if (isfinite(ratio.value))
        text_printf(text, ", %s%s than %s", isnan(ratio.low) ? "about " : "",
                    say_change(arena, ratio.value, true, primary->unit), next->name);
}

/* Without the full stop. */
static char *tell_race(struct arena *arena, struct entrant_list race,
                       const struct metric_traits *primary, struct widener widener)
{
    struct text text = {0};
    const char *name = race.items->race_name;
    const char *title = name ? arena_format(arena, "race for %s", name) : "race";
    const struct entrant *leader = first_of(race, RACE_RACING);
    const struct entrant *winner = first_of(race, RACE_WON);
    /* An earlier heat's winner is still in the race while a later heat runs. */
    const struct entrant *shown =
        !leader || (winner && !is_better(leader, winner, primary)) ? winner : leader;
    if (!shown)
        return xformat("The %s has no winner, as no configuration that is left has a result",
                       title);
    AUTO_FREE char *median = rough_quantity(shown->median.value, primary->unit);
    size_t racing = 0;
    FOR_EACH (entrant, race)
        racing += entrant->standing == RACE_RACING || entrant == winner;
    if (leader)
        return xformat("The %s has no winner: %s leads with %s, and %zu of %zu configurations are "
                       "still in it",
                       title, shown->name, median, racing, race.count);
    const struct entrant *next = first_of(race, RACE_DROPPED);
    if (next)
        text_printf(&text, "Of %zu configurations, %s won the %s", race.count, winner->name, title);
    else
        text_printf(&text, "In the %s, only %s has a result", title, winner->name);
    text_printf(&text, "; %s, its %s is %s",
                winner->afresh ? "measured afresh" : "by the race's own runs", primary->name,
                median);
    if (next)
        tell_lead(arena, &text, winner, next, primary, widener);
    return text_take(&text);
}

struct race_result_list races_describe(struct arena *arena, struct entrant_list entrants,
                                       const struct metric_traits *primary, struct widener widener)
{
    struct race_result_list races = {0};
    if (entrants.count)
        qsort(entrants.items, entrants.count, sizeof *entrants.items, by_race_and_rank);
    for (size_t first = 0; first < entrants.count;) {
        struct entrant_list own = {.items = entrants.items + first};
        for (; first < entrants.count && entrants.items[first].ranking == own.items->ranking;
             first++)
            own.count++;
        const struct entrant *winner = first_of(own, RACE_RACING) ? NULL : first_of(own, RACE_WON);
        FOR_EACH (entrant, own)
            entrant->is_behind = winner && leads(winner, entrant, primary, NULL);
        AUTO_FREE char *finding = tell_race(arena, own, primary, widener);
        struct race_result *race = APPEND(arena, &races);
        *race = (struct race_result){.name = own.items->race_name,
                                     .ranking = own.items->ranking,
                                     .entrants = (int)own.count,
                                     .winner = winner ? winner->name : NULL,
                                     .finding = arena_format(arena, "%s.", finding)};
        race_explain(arena, race, own, winner, primary);
    }
    return races;
}

bool races_tell(struct text *text, struct race_result_list races)
{
    if (races.count == 1)
        text_append_bytes(text, races.items->finding, strlen(races.items->finding) - 1);
    for (size_t i = 0; races.count > 1 && i < races.count && i < RACES_TOLD; i++) {
        const struct race_result *race = &races.items[i];
        text_printf(text, "%s %s, %s%s", i ? "; for" : "For", race->name,
                    race->winner ? "the winner is " : "there is no winner",
                    race->winner ? race->winner : "");
    }
    size_t won = 0;
    for (size_t i = RACES_TOLD; i < races.count; i++)
        won += races.items[i].winner != NULL;
    if (races.count > RACES_TOLD)
        text_printf(text, "; of %zu more, %zu %s a winner", races.count - RACES_TOLD, won,
                    won == 1 ? "has" : "have");
    return races.count > 0;
}
