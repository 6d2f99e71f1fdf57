#include "loop/goals.h"

#include "campaign/units.h"
#include "core/goals/rerace.h"
#include "core/results/figures.h"
#include "loop/planning.h"
#include "loop/updates.h"
#include "store/runs.h"

#include <stdlib.h>

struct goal_terms goals_terms(const struct settings *settings)
{
    struct goal_terms terms = settings->goal;
    terms.higher_is_better = primary_metric(settings)->better == BETTER_HIGHER;
    terms.heats = settings->batches;
    return terms;
}

/* It points at the samples. */
static struct candidate candidate_of(struct store *store, const struct campaign *campaign,
                                     const struct configuration_row *row,
                                     const struct samples *samples, struct arena *arena)
{
    struct candidate candidate = {
        .position = row->position,
        .runs = samples_measured(samples),
        .failed = row->state == PROGRESS_GIVEN_UP,
        .reference = (size_t)(row->reference < 0 ? row->position : row->reference),
        .rule = row->rule,
    };
    const struct goal *goal = goals[campaign->settings.goal.kind];
    AUTO_ARENA struct arena passing = {0};
    const struct spec *spec =
        goal->eliminates || goal->adds
            ? store_spec(store, goal->adds ? arena : &passing, campaign->id, row->position)
            : NULL;
    if (spec) {
        candidate.race = arena_text(arena, spec->race);
        candidate.afresh = spec->afresh;
    }
    if (spec && goal->adds)
        candidate.values = spec->values;
    return candidate;
}

/* The caller clears the samples, of which there is one for each row. */
static struct candidate *list_candidates(struct store *store, const struct campaign *campaign,
                                         struct configuration_rows rows, struct samples *samples,
                                         struct arena *arena)
{
    struct candidate *candidates = arena_zeroed(arena, rows.count, sizeof *candidates);
    for (size_t i = 0; i < rows.count; i++) {
        samples[i] =
            store_samples(store, campaign->id, rows.items[i].position, campaign->settings.primary);
        candidates[i] = candidate_of(store, campaign, &rows.items[i], &samples[i], arena);
    }
    return candidates;
}

static struct next_stage ask_goal(struct store *store, const struct campaign *campaign,
                                  struct configuration_rows rows, struct arena *arena)
{
    struct goal_terms terms = goals_terms(&campaign->settings);
    struct samples *samples = arena_zeroed(arena, rows.count, sizeof *samples);
    struct candidate *candidates = list_candidates(store, campaign, rows, samples, arena);
    struct next_stage stage = goals[terms.kind]->next(&terms, candidates, rows.count, arena);
    for (size_t i = 0; i < rows.count; i++)
        samples_clear(&samples[i]);
    return stage;
}

static struct stage_rule_list race_again(struct store *store, const struct campaign *campaign,
                                         struct configuration_rows rows, struct arena *arena)
{
    struct goal_terms terms = goals_terms(&campaign->settings);
    struct samples *samples = arena_zeroed(arena, rows.count, sizeof *samples);
    struct candidate *candidates = list_candidates(store, campaign, rows, samples, arena);
    rerace(&terms, candidates, rows.count);
    struct stage_rule_list rules = {0};
    for (size_t i = 0; i < rows.count; i++) {
        *APPEND(arena, &rules) = (struct stage_rule){candidates[i].rule, candidates[i].position};
        samples_clear(&samples[i]);
    }
    return rules;
}

void goals_reconsider(struct store *store, const struct campaign *campaign,
                      struct configuration_rows rows)
{
    bool is_race = goals[campaign->settings.goal.kind]->eliminates;
    FOR_EACH (row, rows)
        if (!is_race && row->state == PROGRESS_OPEN)
            return;
    AUTO_ARENA struct arena arena = {0};
    struct stage_rule_list rules = is_race ? race_again(store, campaign, rows, &arena)
                                           : ask_goal(store, campaign, rows, &arena).rules;
    FOR_EACH (next, rules) {
        configuration_take_rule(&rows.items[next->configuration], next->rule);
        judge_configuration(store, campaign, &rows.items[next->configuration]);
    }
}

/* A goal's additions, while the planner works on them. */
struct growth {
    struct engine *engine;
    int64_t campaign;
    struct planning *planning;
    struct arena arena;
};

static void plan_growth(void *growth)
{
    planning_run(((struct growth *)growth)->planning);
}

static void take_growth(void *data)
{
    AUTO_FREE struct growth *growth = data;
    TABLE_REMOVE(&growth->engine->growing, format_number((double)growth->campaign).text);
    if (!growth->engine->stopping)
        growth->engine->on_growth(growth->engine, growth->campaign, growth->planning);
    arena_free(&growth->arena);
}

/* Nothing is stored until the planner has answered: after a crash the goal asks again. */
static void start_growth(struct engine *engine, const struct campaign *campaign,
                         struct addition_list additions)
{
    struct growth *growth = xcalloc(1, sizeof *growth);
    *growth = (struct growth){engine, .campaign = campaign->id};
    growth->planning = planning_create(engine, &growth->arena);
    planning_ask_growth(growth->planning, engine->store, campaign, additions);
    set_add(&engine->growing, format_number((double)campaign->id).text);
    engine->platform->run(&engine->workers, plan_growth, take_growth, growth);
}

bool goals_are_growing(const struct engine *engine, int64_t campaign)
{
    return TABLE_GET(engine->growing, format_number((double)campaign).text);
}

bool goals_open_next_stage(struct engine *engine, const struct campaign *campaign)
{
    struct store *store = engine->store;
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    struct next_stage stage = ask_goal(store, campaign, rows, &rows.arena);
    bool goes_on = false;
    FOR_EACH (next, stage.rules) {
        struct configuration_row *row = &rows.items[next->configuration];
        configuration_take_rule(row, next->rule);
        judge_configuration(store, campaign, row);
        save_configuration(store, campaign->id, row);
        goes_on = goes_on || row->state == PROGRESS_OPEN;
    }
    if (stage.additions.count)
        start_growth(engine, campaign, stage.additions);
    return goes_on;
}
