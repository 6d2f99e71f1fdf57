#include "loop/goals.h"

#include "core/goals/goal.h"
#include "loop/updates.h"
#include "store/runs.h"

struct goal_terms goals_terms(const struct settings *settings)
{
    const struct metric_traits *primary = FIND(settings->metrics, settings->primary);
    struct goal_terms terms = settings->goal;
    terms.higher_is_better = primary && primary->better == BETTER_HIGHER;
    return terms;
}

/* It points at the samples. */
static struct candidate candidate_of(struct store *store, const struct campaign *campaign,
                                     const struct configuration_row *row,
                                     const struct samples *samples)
{
    struct candidate candidate = {
        .position = row->position,
        .runs = samples_measured(samples),
        .failed = row->state == PROGRESS_GIVEN_UP,
        .reference = (size_t)(row->reference < 0 ? row->position : row->reference),
        .rule = row->rule,
    };
    AUTO_ARENA struct arena arena = {0};
    const struct spec *spec = goals[campaign->settings.goal.kind]->eliminates
                                  ? store_spec(store, &arena, campaign->id, row->position)
                                  : NULL;
    if (spec)
        candidate.afresh = spec->afresh;
    return candidate;
}

static struct next_stage ask_goal(struct store *store, const struct campaign *campaign,
                                  struct configuration_rows rows, struct arena *arena)
{
    struct goal_terms terms = goals_terms(&campaign->settings);
    struct samples *samples = arena_zeroed(arena, rows.count, sizeof *samples);
    struct candidate *candidates = arena_zeroed(arena, rows.count, sizeof *candidates);
    for (size_t i = 0; i < rows.count; i++) {
        samples[i] =
            store_samples(store, campaign->id, rows.items[i].position, campaign->settings.primary);
        candidates[i] = candidate_of(store, campaign, &rows.items[i], &samples[i]);
    }
    struct next_stage stage = goals[terms.kind]->next(&terms, candidates, rows.count, arena);
    for (size_t i = 0; i < rows.count; i++)
        samples_clear(&samples[i]);
    return stage;
}

bool goals_open_next_stage(struct store *store, const struct campaign *campaign)
{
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
    return goes_on;
}
