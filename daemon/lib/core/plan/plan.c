#include "core/plan/steps.h"

#include "core/definition/definition.h"
#include "core/goals/goal.h"
#include "core/syntax/selector.h"

#include <string.h>

const struct scheduler *plan_scheduler(json_object *definition, const struct scheduler *automatic,
                                       struct error *err)
{
    struct key_scope campaign = {.definition = definition};
    AUTO_JSON json_object *version = NULL;
    AUTO_JSON json_object *name = NULL;
    if (scope_resolve(&campaign, "version", &version, err) < 0 ||
        scope_resolve(&campaign, "scheduler", &name, err) < 0)
        return NULL;
    const struct scheduler *chosen = scheduler_find(document_text(name));
    if (!chosen)
        chosen = field(definition, "hostfile") ? scheduler_first(false) : automatic;
    return chosen->for_scripts && site_script_wanted(definition) ? chosen->for_scripts : chosen;
}

static int check_variant(json_object *variant, struct text_set *seen, struct error *err)
{
    const char *name = field_text(variant, "name");
    if (!name)
        return document_fault(variant, err, "each variant needs a name, such as name: gcc");
    if (strpbrk(name, ",=\n"))
        return document_fault(variant, err,
                              "variants.name: '%.200s' will not do; leave out , and =", name);
    if (!set_add(seen, name))
        return document_fault(variant, err, "two variants are named '%s'; rename one", name);
    return 0;
}

static int expand_variants(struct plan *plan, json_object *definition, struct error *err)
{
    json_object *variants = field(definition, "variants");
    struct sweep_totals totals = {0};
    size_t points = 0;
    AUTO_TABLE struct text_set seen = {0};
    for (size_t i = 0; i == 0 || i < list_length(variants); i++) {
        json_object *variant = list_item(variants, i);
        if (variant && check_variant(variant, &seen, err) < 0)
            return -1;
        struct sweep *sweep = APPEND(plan->arena, &plan->sweeps);
        sweep->definition = definition_with_variant(definition, variant);
        sweep->surroundings = plan->surroundings;
        if (sweep_node(sweep, "hostfile") && plan->scheduler->allocates)
            return sweep_fault(sweep, "hostfile", err,
                               "hostfile: %s chooses the nodes itself; remove it, or set "
                               "scheduler: %s",
                               plan->scheduler->title, scheduler_first(false)->name);
        if (site_script_adopt(plan, sweep->definition, err) < 0 ||
            sweep_expand(sweep, plan->arena, &totals, err) < 0)
            return -1;
        points += sweep->points.count;
        for (size_t size = 0; size < SIZE_THREADS; size++)
            plan->has_ranks |= gives_size(sweep->definition, size_names[size]);
    }
    if (points == 0)
        return sweep_fault(
            plan->sweeps.items, "exclude", err,
            "exclude removes every configuration; it should be true only for those to leave out");
    if (points > MOST_CONFIGURATIONS)
        return sweep_fault(plan->sweeps.items, "parameters", err,
                           "%zu configurations are more than the limit of %d; split the campaign",
                           points, MOST_CONFIGURATIONS);
    /* All at once, since they are large, and the arena would keep each outgrown list. */
    plan->configurations.capacity = (plan->baseline ? 2 * points : points) + 1;
    plan->configurations.items =
        arena_zeroed(plan->arena, plan->configurations.capacity, sizeof(struct configuration));
    return 0;
}

static int list_configurations(struct plan *plan, struct error *err)
{
    AUTO_TABLE struct text_set keys = {0};
    FOR_EACH (sweep, plan->sweeps) {
        FOR_EACH (point, sweep->points) {
            struct configuration *configuration = APPEND(plan->arena, &plan->configurations);
            *configuration = (struct configuration){sweep, point, .spec = BLANK(spec)};
            configuration->spec.values = point->values;
            configuration->spec.key = arena_keep(
                plan->arena, configuration_key(sweep->variant, sweep->parameters, point->values));
            if (!set_add(&keys, configuration->spec.key))
                return sweep_fault(sweep, "parameters", err,
                                   "parameters: %s comes twice; remove the repeated value",
                                   point->name);
        }
    }
    return 0;
}

/* Its key before the implied sizes became parameters, if it has their values. */
static char *former_key(const struct plan *plan, const struct configuration *configuration)
{
    const struct sweep *sweep = configuration->sweep;
    if (!plan->implied.count || configuration->spec.baseline ||
        !selector_matches(plan->implied, configuration->spec.values))
        return xstrdup(configuration->spec.key);
    AUTO_ARENA struct arena arena = {0};
    struct texts names = {0};
    FOR_EACH (name, sweep->parameters)
        if (!FIND(plan->implied, *name))
            *APPEND(&arena, &names) = *name;
    return configuration_key(sweep->variant, names, configuration->spec.values);
}

struct integers final_order(const struct plan *plan)
{
    AUTO_TABLE struct counts places = {0};
    FOR_EACH (key, plan->existing)
        *TABLE_PUT(&places, *key) = -1;
    for (size_t i = 0; i < plan->configurations.count; i++) {
        AUTO_FREE char *key = former_key(plan, &plan->configurations.items[i]);
        *TABLE_PUT(&places, key) = (long long)i;
    }
    struct integers order = {0};
    FOR_EACH_VALUE (place, places)
        *APPEND(plan->arena, &order) = *place;
    return order;
}

/* In the final order, so that a campaign keeps the numbers of its builds when it grows. */
static int number_builds(struct plan *plan, struct error *err)
{
    AUTO_TABLE struct counts builds = {0};
    struct integers order = final_order(plan);
    FOR_EACH (place, order)
        if (*place >= 0 &&
            builds_assign(plan, &plan->configurations.items[*place], &builds, err) < 0)
            return -1;
    return 0;
}

static int resolve_configurations(struct plan *plan, struct error *err)
{
    int64_t runs = 0;
    size_t bytes = 0;
    FOR_EACH (configuration, plan->configurations) {
        const struct sweep *sweep = configuration->sweep;
        struct key_scope scope = {sweep->definition, configuration->spec.values,
                                  .arena = plan->arena};
        if (spec_build(plan, configuration, &scope, err) < 0)
            return -1;
        /* The request does not count, as it is written out once for a whole group. */
        bytes += scope.bytes + strlen(configuration->spec.name) + strlen(configuration->spec.key);
        if (request_build(plan, configuration, &scope, err) < 0 ||
            sweep_weigh(sweep, scope.values, &bytes, err) < 0)
            return -1;
        runs += configuration->rule.runs;
        if (runs > MOST_RUNS)
            return sweep_fault(sweep, "repetitions", err,
                               "repetitions: the campaign would have more than %d runs; split it",
                               MOST_RUNS);
    }
    return 0;
}

/* It follows the choice of references, which goes by the order of the file, and precedes that of
 * groups, which are numbered as they first appear. */
static int keep_positions(struct plan *plan, struct error *err)
{
    struct integers order = final_order(plan);
    struct configuration *arranged = arena_zeroed(plan->arena, order.count, sizeof *arranged);
    AUTO_FREE int *positions = xcalloc(order.count, sizeof *positions);
    for (size_t i = 0; i < order.count; i++) {
        if (order.items[i] < 0)
            return error_set(err, ERROR_INVALID,
                             "with these values the campaign would lose its configuration %.200s; "
                             "submit a new one",
                             plan->existing.items[i]);
        arranged[i] = plan->configurations.items[order.items[i]];
        positions[order.items[i]] = (int)i;
    }
    plan->configurations = (struct configuration_list){arranged, .count = order.count};
    FOR_EACH (configuration, plan->configurations) {
        if (configuration->reference >= 0)
            configuration->reference = positions[configuration->reference];
        if (goals[plan->settings.goal.kind]->sequential)
            configuration->ranking = configuration->reference;
    }
    return 0;
}

int plan_build(struct plan *plan, json_object *definition, struct error *err)
{
    struct key_scope campaign = {definition, .arena = plan->arena};
    if (settings_read(plan, &campaign, err) < 0 || goal_read(plan, &campaign, err) < 0 ||
        expand_variants(plan, definition, err) < 0 || list_configurations(plan, err) < 0 ||
        number_builds(plan, err) < 0 || resolve_configurations(plan, err) < 0 ||
        settings_list_metrics(plan, err) < 0 || series_assign(plan, &campaign, err) < 0 ||
        (plan->baseline && baseline_add(plan, err) < 0) || goal_apply(plan, &campaign, err) < 0 ||
        (plan->existing.count && keep_positions(plan, err) < 0) ||
        requests_group(plan, &campaign, err) < 0)
        return -1;
    goal_locate(plan);
    lint_plan(plan);
    return 0;
}

void plan_free(struct plan *plan)
{
    json_object_put(plan->kept_references);
    FOR_EACH (sweep, plan->sweeps) {
        FOR_EACH (point, sweep->points)
            arena_free(&point->arena);
        json_object_put(sweep->definition);
    }
}
