#include "core/plan/strategy.h"

#include "core/decisions/contest.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/plan/request.h"
#include "core/syntax/selector.h"
#include "stats/allocations.h"

#include <math.h>

int strategy_read(struct plan *plan, json_object *definition, struct error *err)
{
    static const char *const of_slurm[] = {"slurm.spread", "slurm.pack", "slurm.avoid_slow_nodes"};
    json_object *settings = plan->settings;
    AUTO_JSON json_object *own = json_object_new_object();
    for (size_t i = 0; i < COUNT_OF(of_slurm); i++)
        if (schema_resolve_into(string_equals(plan->scheduler, "local") ? own : settings,
                                schema_member(&campaign_schema, "slurm"),
                                field(definition, "slurm"), of_slurm[i], NULL, err) < 0)
            return -1;
    if (schema_resolve_into(own, &campaign_schema, definition, "goal", NULL, err) < 0 ||
        schema_resolve_into(own, &campaign_schema, definition, "budget", NULL, err) < 0 ||
        schema_resolve_into(settings, &campaign_schema, definition, "notify", NULL, err) < 0)
        return -1;
    put_number(settings, "budget", field_number(field(own, "budget"), "core_hours"));
    const char *goal = field_text(field(own, "goal"), "kind");
    if (plan->baseline && string_equals(goal, "best"))
        return document_fault(
            field(definition, "goal"), err,
            "goal: a race has no baseline; leave out --against, or add --set goal=");
    if (!goal && !plan->baseline)
        return 0;
    if (field_int(settings, "spread", 1) > 1)
        return document_fault(field(field(definition, "slurm"), "spread"), err,
                              "slurm.spread: %s interleaves the rivals in one allocation, so that "
                              "all meet the same nodes; add --set slurm.spread=1, or spread the "
                              "runs without %s and use campaignctl compare afterwards",
                              goal ? "a goal" : "--against", goal ? "a goal" : "--against");
    double threshold = field_number(field(own, "goal"), "threshold");
    put_text(settings, "goal", goal ? goal : "compare");
    put_number(settings, "threshold", isnan(threshold) ? COMPARE_THRESHOLD : threshold);
    return 0;
}

static int spread_as_asked(struct plan *plan, struct error *err)
{
    int spread = (int)field_int(plan->settings, "spread", 1);
    int least = spread * FEWEST_IN_ALLOCATION;
    for (size_t i = 0; spread > 1 && i < plan->count; i++) {
        struct rule *rule = &plan->configurations[i].rule;
        json_object *given = field(plan->configurations[i].sweep->definition, "repetitions");
        rule->spread = spread;
        if (!is_text(given) && !field(given, "max"))
            rule->runs = (int)fmax(rule->runs, spread * RUNS_PER_ALLOCATION);
        else if (rule->runs < least)
            return document_fault(given, err,
                                  "repetitions: slurm.spread needs %d runs in each of its %d "
                                  "allocations; allow at least %d",
                                  FEWEST_IN_ALLOCATION, spread, least);
    }
    return 0;
}

static size_t root_of(size_t *parents, size_t at)
{
    while (parents[at] != at)
        at = parents[at] = parents[parents[at]];
    return at;
}

/* Joins each configuration with its reference and with those that it is ranked among. Returns the
 * forest, which the caller frees. */
static size_t *join_compared(const struct plan *plan)
{
    size_t *parents = xcalloc(plan->count, sizeof *parents);
    AUTO_FREE size_t *last_ranked = xcalloc(plan->count, sizeof *last_ranked);
    for (size_t i = 0; i < plan->count; i++) {
        parents[i] = i;
        if (plan->configurations[i].ranking >= 0)
            last_ranked[plan->configurations[i].ranking] = i;
    }
    for (size_t i = 0; i < plan->count; i++) {
        const struct configuration *member = &plan->configurations[i];
        size_t own = root_of(parents, i);
        if (member->reference >= 0)
            parents[root_of(parents, (size_t)member->reference)] = own;
        if (member->ranking >= 0)
            parents[root_of(parents, last_ranked[member->ranking])] = own;
    }
    return parents;
}

/* Spreads all that are compared with each other, if they are not all in one job. That takes in the
 * sizes that share their reference's job: they have to follow it to stay interleaved with it. */
static void spread_what_crosses(struct plan *plan)
{
    AUTO_FREE size_t *parents = join_compared(plan);
    AUTO_FREE bool *crosses = xcalloc(plan->count, sizeof *crosses);
    for (size_t i = 0; i < plan->count; i++) {
        size_t root = root_of(parents, i);
        crosses[root] |= plan->configurations[i].group != plan->configurations[root].group;
    }
    for (size_t i = 0; i < plan->count; i++) {
        struct configuration *member = &plan->configurations[i];
        if (!crosses[root_of(parents, i)])
            continue;
        member->rule.spread = DEFAULT_SPREAD;
        if (field(member->spec, "afresh"))
            put_int(field(member->spec, "afresh"), "spread", DEFAULT_SPREAD);
    }
}

/* What the variants have in common at this point of the sweep. */
static char *shared_terms(const struct configuration *configuration)
{
    const struct sweep *sweep = configuration->sweep;
    AUTO_STRINGS struct strings names = {0};
    json_object *parameters = field(sweep->definition, "parameters");
    for (size_t i = 0; i < sweep->varying.count; i++)
        if (list_length(field(parameters, sweep->varying.items[i])) > 1)
            strings_add(&names, sweep->varying.items[i]);
    return configuration_key_json(NULL, &names, configuration->point->values);
}

/* Variants meet the base variant at each point. Without variants, all meet one configuration. */
static void choose_bases(struct plan *plan, json_object *reference)
{
    const struct configuration *first = &plan->configurations[0];
    AUTO_JSON json_object *selector = selector_parse_json(document_text(reference));
    for (size_t i = plan->count; reference && i-- > 0;)
        if (selector_matches_json(selector, plan->configurations[i].point->values))
            first = &plan->configurations[i];
    AUTO_JSON json_object *bases = json_object_new_object();
    for (size_t i = 0; i < plan->count; i++) {
        AUTO_FREE char *terms = shared_terms(&plan->configurations[i]);
        if (plan->configurations[i].sweep == first->sweep)
            put_int(bases, terms, (int64_t)i);
    }
    for (size_t i = 0; i < plan->count; i++) {
        AUTO_FREE char *terms = shared_terms(&plan->configurations[i]);
        bool one_base = plan->sweep_count == 1 || first->sweep->count == 1;
        plan->configurations[i].reference =
            (int)(one_base ? first - plan->configurations : field_int(bases, terms, -1));
    }
}

static int enter_contest(struct plan *plan, json_object *definition, struct error *err)
{
    enum goal_kind goal = contest_from_json(plan->settings).goal;
    if (goal == GOAL_COMPARE && !plan->baseline)
        choose_bases(plan, field(field(definition, "scaling"), "reference"));
    json_object_object_del(plan->settings, "reference_rule");
    int challengers = 0;
    for (int i = 0; i < (int)plan->count; i++) {
        struct configuration *configuration = &plan->configurations[i];
        if (goal == GOAL_BEST) {
            put(configuration->spec, "afresh", rule_to_json(configuration->rule));
            configuration->reference = -1;
        }
        configuration->ranking = goal == GOAL_BEST ? 0 : configuration->reference;
        if (goal == GOAL_BEST || configuration->reference >= 0)
            configuration->rule = contest_first_rule(goal);
        challengers += goal == GOAL_BEST
                           ? i > 0
                           : configuration->reference >= 0 && configuration->reference != i;
    }
    put_int(plan->settings, "challengers", challengers);
    if (!challengers)
        return document_fault(field(definition, "goal"), err,
                              "goal: there is nothing to compare; give two or more variants with "
                              "the same parameters");
    if (goal == GOAL_COMPARE && field(definition, "repetitions") && !plan->baseline)
        warning_add(plan->warnings, "repetitions-unused",
                    "%s: a comparison runs until its verdict is in, so repetitions does nothing",
                    document_place(field(definition, "repetitions")));
    return 0;
}

static void locate_contest(struct plan *plan)
{
    bool race = contest_from_json(plan->settings).goal == GOAL_BEST;
    bool together = true;
    for (size_t i = 0; i < plan->count; i++) {
        const struct configuration *configuration = &plan->configurations[i];
        int rival = race ? 0 : configuration->reference;
        together =
            together && (rival < 0 || plan->configurations[rival].group == configuration->group);
    }
    put_bool(plan->settings, "contest_in_job", together);
    if (!together)
        warning_add(
            plan->warnings, "contest-apart",
            "the configurations ask Slurm for different things, so they are not interleaved: each "
            "stage waits in the queue again, and differences between allocations blur those "
            "between them; slurm.pack: series joins different sizes");
}

int strategy_apply(struct plan *plan, json_object *definition, struct error *err)
{
    bool has_goal = field(plan->settings, "goal") != NULL;
    if (has_goal && enter_contest(plan, definition, err) < 0)
        return -1;
    if (string_equals(field_text(plan->settings, "pack"), "series") && requests_pack(plan, err) < 0)
        return document_blame(field(field(definition, "slurm"), "pack"), "slurm.pack", err);
    put(plan->settings, "requests", requests_group(plan));
    if (has_goal)
        locate_contest(plan);
    if (field(plan->settings, "spread"))
        return spread_as_asked(plan, err);
    if (!string_equals(plan->scheduler, "local"))
        spread_what_crosses(plan);
    return 0;
}
