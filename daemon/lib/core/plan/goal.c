/* goal.c - give the configurations the rules and references that the campaign's goal needs. */
#include "core/plan/steps.h"

#include "core/goals/goal.h"
#include "core/syntax/selector.h"
#include "stats/compare.h"

int goal_read(struct plan *plan, struct key_scope *campaign, struct error *err)
{
    struct goal_terms *terms = &plan->settings.goal;
    if (scope_fill_as(campaign, "goal.kind", goal_terms, terms, "goal", err) < 0)
        return -1;
    if (plan->baseline && goals[terms->kind]->eliminates)
        return document_fault(
            field(campaign->definition, "goal"), err,
            "goal: a race has no baseline; leave out --against, or add --set goal=");
    if (document_at(campaign->definition, "goal.per") && !goals[terms->kind]->eliminates)
        return document_fault(document_at(campaign->definition, "goal.per"), err,
                              "goal.per: only a race, with kind: best, takes it; variants are "
                              "compared at each point of the sweep anyway, so leave it out");
    if (!terms->kind && !plan->baseline)
        return 0;
    const char *cause = terms->kind ? "a goal" : "--against";
    if (plan->settings.spread > 1)
        return document_fault(document_at(campaign->definition, "slurm.spread"), err,
                              "slurm.spread: %s interleaves the rivals in one allocation, so that "
                              "all meet the same nodes; add --set slurm.spread=1, or spread the "
                              "runs without %s and use campaignctl compare afterwards",
                              cause, cause);
    terms->kind = terms->kind ? terms->kind : GOAL_COMPARE;
    terms->threshold = COMPARE_THRESHOLD;
    return scope_fill(campaign, "goal.threshold", goal_terms, terms, err);
}

/* Variants meet the base variant at each point. Without variants, all meet one configuration. */
static void choose_bases(struct plan *plan, const char *reference)
{
    struct configuration *all = plan->configurations.items;
    struct named_text_list selector = selector_parse(plan->arena, reference);
    size_t first = 0;
    for (size_t i = plan->configurations.count; i-- > 0;)
        if (selector_matches(selector, all[i].spec.values))
            first = i;
    AUTO_TABLE struct counts bases = {0};
    FOR_EACH (configuration, plan->configurations) {
        AUTO_FREE char *terms =
            configuration_key(NULL, configuration->sweep->varying, configuration->spec.values);
        if (configuration->sweep == all[first].sweep)
            *TABLE_PUT(&bases, terms) = configuration - all;
    }
    bool one_base = plan->sweeps.count == 1 || all[first].sweep->points.count == 1;
    FOR_EACH (configuration, plan->configurations) {
        AUTO_FREE char *terms =
            configuration_key(NULL, configuration->sweep->varying, configuration->spec.values);
        const long long *base = TABLE_GET(bases, terms);
        configuration->reference = one_base ? (int)first : base ? (int)*base : -1;
    }
}

int goal_apply(struct plan *plan, const struct key_scope *campaign, struct error *err)
{
    struct goal_terms *terms = &plan->settings.goal;
    const struct goal *goal = goals[terms->kind];
    if (!goal->sequential && !goal->eliminates)
        return 0;
    bool own_bases = goal->sequential && !plan->baseline;
    if (own_bases)
        choose_bases(plan, document_text(document_at(campaign->definition, "scaling.reference")));
    if (goal->eliminates && races_form(plan, campaign->definition, err) < 0)
        return -1;
    plan->settings.reference_rule = REFERENCE_PLANNED;
    for (int i = 0; i < (int)plan->configurations.count; i++) {
        struct configuration *member = &plan->configurations.items[i];
        if (goal->sequential) {
            member->ranking = member->reference;
            terms->challengers += member->reference >= 0 && member->reference != i;
        }
        member->rule = goal_first_rule(goal, member->rule, member->reference >= 0);
    }
    if (!terms->challengers)
        return document_fault(field(campaign->definition, "goal"), err,
                              "goal: there is nothing to compare; give two or more variants with "
                              "the same parameters");
    if (own_bases && field(campaign->definition, "repetitions"))
        plan_warn(plan, "repetitions-unused",
                  "%s: a comparison runs until its verdict is in, so repetitions does nothing",
                  document_place(field(campaign->definition, "repetitions")));
    return 0;
}

void goal_locate(struct plan *plan)
{
    struct goal_terms *terms = &plan->settings.goal;
    if (!terms->challengers || goals[terms->kind]->adds)
        return;
    terms->in_job = true;
    /* Rivals share a ranking. */
    AUTO_FREE const struct configuration **rivals =
        xcalloc(plan->configurations.count, sizeof(void *));
    FOR_EACH (member, plan->configurations) {
        if (member->ranking < 0)
            continue;
        const struct configuration *rival = rivals[member->ranking];
        terms->in_job = terms->in_job && (!rival || rival->group == member->group);
        rivals[member->ranking] = member;
    }
    if (!terms->in_job)
        plan_warn(
            plan, "contest-apart",
            "the configurations ask %s for different things, so they are not interleaved: each "
            "stage waits in the queue again, and differences between allocations blur those "
            "between them; slurm.pack: series joins different sizes",
            plan->scheduler->title);
}
