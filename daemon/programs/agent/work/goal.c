/* goal.c - carry on a comparison or a race that lies wholly within this job. */
#include "agent/work/work.h"

#include "core/goals/goal.h"

static struct candidate candidate_of(struct leases *leases, const struct lease *lease,
                                     const struct goal *goal)
{
    const struct lease *reference = leases_find(leases, lease->reference);
    AUTO_ARENA struct arena arena = {0};
    struct error ignored;
    const struct spec *spec = goal->eliminates ? lease_spec(leases, lease, &arena, &ignored) : NULL;
    return (struct candidate){
        .position = lease->position,
        .runs = {lease->samples.items, lease->samples.count, NULL},
        .failed = lease->abandoned || lease->state == PROGRESS_GIVEN_UP,
        .reference = (size_t)((reference ? reference : lease) - leases->items),
        .rule = lease->rule,
        .afresh = spec ? spec->afresh : lease->rule,
    };
}

void goal_pursue(struct job *job)
{
    struct leases *leases = &job->leases;
    const struct goal *goal = goals[job->plan.goal.kind];
    if (!goal->next)
        return;
    FOR_EACH (lease, *leases)
        if (lease_is_open(lease) && lease->state == PROGRESS_OPEN)
            return;
    AUTO_ARENA struct arena arena = {0};
    struct candidate *candidates = arena_zeroed(&arena, leases->count, sizeof *candidates);
    for (size_t i = 0; i < leases->count; i++)
        candidates[i] = candidate_of(leases, &leases->items[i], goal);
    struct next_stage next = goal->next(&job->plan.goal, candidates, leases->count, &arena);
    FOR_EACH (raised, next.rules)
        lease_set_rule(leases_find(leases, raised->configuration), raised->rule);
    /* One line, so that a torn journal cannot make a survivor look dropped. */
    if (next.rules.count)
        journal_write(&job->journal, stage, .rules = next.rules);
}
