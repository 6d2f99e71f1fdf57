#include "core/goals/rerace.h"

#include "campaign/table.h"

#include <sys/param.h>

struct race_standing {
    bool lacks_runs, has_winner;
    size_t round;     /* that it has come to */
    size_t most_runs; /* that any of its candidates has */
};

/* Each sees only the runs that its rule has asked for so far. */
static void show_runs(const struct candidate *candidates, struct candidate *seen, const int *races,
                      struct race_standing *standings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct race_standing *race = &standings[races[i]];
        size_t has = candidates[i].runs.n;
        size_t wanted = (size_t)(seen[i].rule.raced ? seen[i].rule.raced : seen[i].rule.runs);
        seen[i].runs.n = MIN(has, wanted);
        seen[i].failed = candidates[i].failed && has < wanted;
        race->lacks_runs |= has < wanted && !seen[i].failed;
        race->has_winner |= seen[i].rule.raced > 0;
        race->round = MAX(race->round, wanted);
        race->most_runs = MAX(race->most_runs, has);
    }
}

static bool take_stage(const struct goal_terms *terms, struct candidate *seen, const int *races,
                       const struct race_standing *standings, size_t count)
{
    AUTO_ARENA struct arena arena = {0};
    struct next_stage stage = goals[terms->kind]->next(terms, seen, count, &arena);
    bool has_moved = false;
    FOR_EACH (next, stage.rules) {
        if (standings[races[next->configuration]].lacks_runs)
            continue;
        seen[next->configuration].rule = next->rule;
        has_moved = true;
    }
    return has_moved;
}

/* A goal takes those with the most runs to be in the race, so who is still in has to catch up with
 * any that the earlier values had kept in for longer. */
static struct rule rule_after(const struct candidate *candidate, struct rule replayed,
                              const struct race_standing *race)
{
    int has = (int)candidate->runs.n;
    if (replayed.raced && candidate->rule.raced)
        return candidate->rule;
    if (replayed.raced)
        return replayed;
    bool is_in = !race->has_winner && (size_t)replayed.runs == race->round;
    return (struct rule){.runs = MAX(replayed.runs, is_in ? (int)race->most_runs : has)};
}

void rerace(const struct goal_terms *terms, struct candidate *candidates, size_t count)
{
    AUTO_TABLE struct counts firsts = {0};
    AUTO_FREE int *races = xcalloc(count, sizeof *races);
    AUTO_FREE struct candidate *seen = xcalloc(count, sizeof *seen);
    AUTO_FREE struct race_standing *standings = xcalloc(count, sizeof *standings);
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *race = goal_race_of(terms, &candidates[i]);
        if (!TABLE_GET(firsts, race))
            *TABLE_PUT(&firsts, race) = (long long)i;
        races[i] = (int)*TABLE_GET(firsts, race);
        seen[i] = candidates[i];
        seen[i].rule = (struct rule){.runs = goals[terms->kind]->first_runs};
    }
    do {
        show_runs(candidates, seen, races, standings, count);
    } while (take_stage(terms, seen, races, standings, count));
    for (size_t i = 0; i < count; i++)
        candidates[i].rule = rule_after(&candidates[i], seen[i].rule, &standings[races[i]]);
}
