/* series.c - which configurations are compared with which. */
#include "core/plan/steps.h"

#include "core/goals/goal.h"
#include "core/syntax/selector.h"

/* Its members are known by their positions. */
struct series {
    int first;
    int members;
    bool one_scale;
    int smallest; /* the first member with the smallest scale */
    int named;    /* the same, among those that scaling.reference names; or -1 */
    int reference;
};
LIST_OF(series_list, struct series);

static double scale_of(const struct spec *spec, enum scaling_over over)
{
    const double scales[OVER_COUNT] = {[OVER_CORES] = (double)spec->ranks * spec->threads,
                                       [OVER_RANKS] = spec->ranks,
                                       [OVER_NODES] = spec->nodes,
                                       [OVER_THREADS] = spec->threads,
                                       [OVER_GPUS] = (double)spec->ranks * spec->gpus_per_rank};
    return scales[over];
}

static int smaller_of(const struct configuration *members, int best, int candidate)
{
    return best < 0 || members[candidate].scale < members[best].scale ? candidate : best;
}

/* One entry of scaling.reference. */
struct choice {
    const char *name;
    struct named_text_list selector;
    bool met;
};
LIST_OF(choice_list, struct choice);

static bool is_named(struct choice_list choices, const struct spec *spec)
{
    bool named = false;
    FOR_EACH (choice, choices)
        if (string_equals(spec->name, choice->name) ||
            selector_matches(choice->selector, spec->values))
            named = choice->met = true;
    return named;
}

static struct series_list gather(struct plan *plan, struct choice_list choices)
{
    struct configuration *members = plan->configurations.items;
    AUTO_TABLE struct counts numbers = {0};
    struct series_list all = {
        .items = arena_zeroed(plan->arena, plan->configurations.count, sizeof *all.items)};
    for (int i = 0; i < (int)plan->configurations.count; i++) {
        struct configuration *member = &members[i];
        const struct spec *spec = &member->spec;
        AUTO_FREE char *key =
            configuration_key(spec->variant, member->sweep->unscaled, spec->values);
        if (!TABLE_GET(numbers, key)) {
            *TABLE_PUT(&numbers, key) = (long long)all.count;
            all.items[all.count++] =
                (struct series){.first = i, .one_scale = true, .smallest = -1, .named = -1};
        }
        member->series = (int)*TABLE_GET(numbers, key);
        member->scale = scale_of(spec, plan->settings.over);
        member->reference = member->ranking = -1;
        struct series *series = &all.items[member->series];
        series->members++;
        series->one_scale = series->one_scale && member->scale == members[series->first].scale;
        series->smallest = smaller_of(members, series->smallest, i);
        if (is_named(choices, spec))
            series->named = smaller_of(members, series->named, i);
    }
    return all;
}

/* Whether two series solve the same problem, apart from what the selector changes. */
static bool comparable(const struct configuration *a, const struct configuration *b,
                       struct named_text_list selector)
{
    if (!FIND(selector, "variant") && !string_equals(a->spec.variant, b->spec.variant))
        return false;
    FOR_EACH (name, a->sweep->unscaled) {
        const char *other = text_named(b->spec.values, *name);
        if (other && !FIND(selector, *name) &&
            !string_equals(other, text_named(a->spec.values, *name)))
            return false;
    }
    return true;
}

static int choose_reference(const struct configuration *members, struct series_list all,
                            const struct series *series, struct named_text_list selector)
{
    if (series->named >= 0)
        return series->named;
    for (size_t i = 0; selector.count && i < all.count; i++) {
        int named = all.items[i].named;
        if (named >= 0 && comparable(&members[series->first], &members[named], selector))
            return named;
    }
    return series->smallest;
}

static void assign_references(struct plan *plan, struct series_list all,
                              struct named_text_list selector)
{
    const struct configuration *members = plan->configurations.items;
    FOR_EACH (series, all)
        series->reference = choose_reference(members, all, series, selector);

    /* A campaign with no sweep over sizes still has a best and a worst. */
    bool ranked_whole = all.count == plan->configurations.count && all.count > 1;
    FOR_EACH (member, plan->configurations)
        ranked_whole = ranked_whole && member->scale == members[0].scale;
    FOR_EACH (member, plan->configurations) {
        const struct series *series = &all.items[member->series];
        bool alone =
            series->members == 1 && series->reference == series->first && series->named < 0;
        member->reference = alone ? -1 : series->reference;
        if (ranked_whole)
            member->ranking = 0;
        else if (series->one_scale && series->members > 1 &&
                 members[series->reference].scale == member->scale)
            member->ranking = member->series;
    }
}

/* Those that solve one problem, in whichever variant, get one reference. */
static void assign_by_rule(struct plan *plan, enum reference_rule rule)
{
    const struct configuration *members = plan->configurations.items;
    int sign = (rule == REFERENCE_HIGHEST_THREADS) - (rule == REFERENCE_LOWEST_THREADS);
    AUTO_TABLE struct counts chosen = {0};
    FOR_EACH (member, plan->configurations) {
        AUTO_FREE char *problem =
            configuration_key(NULL, member->sweep->unscaled, member->spec.values);
        const long long *best = TABLE_GET(chosen, problem);
        if (!best || sign * member->scale > sign * members[*best].scale)
            *TABLE_PUT(&chosen, problem) = member - members;
    }
    FOR_EACH (member, plan->configurations) {
        AUTO_FREE char *problem =
            configuration_key(NULL, member->sweep->unscaled, member->spec.values);
        member->reference = (int)*TABLE_GET(chosen, problem);
    }
    if (!sign)
        plan->settings.reference_rule = rule;
}

/* Variants that are each one point, at a scale of its own and with one reference, are how ONE View
 * writes a scaling study. As one series they get a curve, a finding and advice. */
static void join_single_points(struct configuration_list members)
{
    AUTO_TABLE struct text_set scales = {0};
    FOR_EACH (member, members) {
        AUTO_FREE char *scale = xformat("%.0f", member->scale);
        if (member->reference < 0 || member->reference != members.items[0].reference ||
            !set_add(&scales, scale))
            return;
    }
    FOR_EACH (member, members)
        member->series = 0;
}

static int assign(struct plan *plan, json_object *reference, struct error *err)
{
    struct choice_list choices = {0};
    for (size_t i = 0; i < (is_text(reference) ? 1 : list_length(reference)); i++) {
        const char *name = document_text(is_text(reference) ? reference : list_item(reference, i));
        *APPEND(plan->arena, &choices) =
            (struct choice){name, selector_parse(plan->arena, name), false};
    }
    struct series_list all = gather(plan, choices);
    int rule = 0;
    FOR_EACH (choice, choices) {
        if (!choice->met && is_text(reference))
            rule = string_index(choice->name, reference_rule_names, REFERENCE_RULE_COUNT);
        if (!choice->met && rule <= 0)
            return document_fault(reference, err,
                                  "scaling.reference: '%.200s' names no configuration; use a "
                                  "variant's name, or a name such as %s",
                                  choice->name, plan->configurations.items[0].spec.name);
    }
    if (is_list(reference) && goals[plan->settings.goal.kind]->sequential)
        return document_fault(reference, err,
                              "scaling.reference: a comparison has one base; name only that");
    if (plan->settings.scaling == SCALING_NONE)
        return 0;
    assign_references(plan, all, selector_parse(plan->arena, document_text(reference)));
    if (rule)
        assign_by_rule(plan, (enum reference_rule)rule);
    if (all.count == plan->configurations.count && !plan->settings.goal.kind)
        join_single_points(plan->configurations);
    FOR_EACH (member, plan->configurations)
        if (member->scale == 0)
            return sweep_fault(member->sweep, "scaling", err,
                               "scaling.over: %s has no GPUs to count; set gpus_per_rank",
                               member->spec.name);
    return 0;
}

/* ---- A campaign that grows keeps its references ---- */

/* The place of the reference that an existing configuration had, or -1. */
static int64_t former_reference(const struct plan *plan, struct integers order, size_t position)
{
    int64_t reference = plan->references.items[position];
    return order.items[position] >= 0 && (size_t)reference < plan->existing.count
               ? order.items[reference]
               : -1;
}

/* One that now has another reference than it had, or NULL. */
static const struct configuration *first_moved(const struct plan *plan, struct integers order)
{
    for (size_t i = 0; i < plan->references.count; i++) {
        int64_t former = former_reference(plan, order, i);
        if (former >= 0 && plan->configurations.items[order.items[i]].reference != former)
            return &plan->configurations.items[order.items[i]];
    }
    return NULL;
}

/* The fewer terms name the references, the more series that come later get one like them. */
enum naming { BY_SIZES, BY_VARIANT_AND_SIZES, BY_ALL_TERMS, NAMING_COUNT };

static char *name_as(const struct configuration *reference, enum naming naming,
                     struct named_text_list chosen)
{
    const struct sweep *sweep = reference->sweep;
    AUTO_ARENA struct arena arena = {0};
    struct texts names = {0};
    FOR_EACH (name, sweep->varying)
        if (naming == BY_ALL_TERMS || FIND(chosen, *name) ||
            string_index(*name, sweep->unscaled.items, sweep->unscaled.count) < 0)
            *APPEND(&arena, &names) = *name;
    return configuration_name(naming == BY_SIZES ? NULL : sweep->variant, names,
                              reference->spec.values);
}

/* A value of scaling.reference for those that the campaign had. NULL if this naming gives none. */
static json_object *name_references(const struct plan *plan, struct integers order,
                                    enum naming naming, struct named_text_list chosen)
{
    AUTO_JSON json_object *names = json_object_new_array();
    AUTO_TABLE struct text_set seen = {0};
    for (size_t i = 0; i < plan->references.count; i++) {
        int64_t former = former_reference(plan, order, i);
        AUTO_FREE char *name =
            former < 0 ? NULL : name_as(&plan->configurations.items[former], naming, chosen);
        if (name && set_add(&seen, name))
            list_add(names, json_object_new_string(name));
    }
    if (list_length(names) == 1)
        return json_object_get(list_item(names, 0));
    return naming == BY_SIZES || list_length(names) > MOST_REFERENCES ? NULL
                                                                      : json_object_get(names);
}

static int keep_references(struct plan *plan, json_object *definition, struct error *err)
{
    struct integers order = final_order(plan);
    const struct configuration *moved = first_moved(plan, order);
    if (!moved)
        return 0;
    struct named_text_list chosen =
        selector_parse(plan->arena, document_text(document_at(definition, "scaling.reference")));
    for (enum naming naming = 0; naming < NAMING_COUNT; naming++) {
        AUTO_JSON json_object *names = name_references(plan, order, naming, chosen);
        if (names && assign(plan, names, err) == 0 && !first_moved(plan, order)) {
            plan->kept_references = json_object_get(names);
            return 0;
        }
    }
    return error_set(err, ERROR_INVALID,
                     "with these values %.200s would not keep its reference; submit a new campaign",
                     moved->spec.name);
}

int series_assign(struct plan *plan, const struct key_scope *campaign, struct error *err)
{
    if (assign(plan, document_at(campaign->definition, "scaling.reference"), err) < 0)
        return -1;
    /* A comparison chooses its own bases, by the order of the values, which additions keep. */
    return plan->references.count && !goals[plan->settings.goal.kind]->sequential
               ? keep_references(plan, campaign->definition, err)
               : 0;
}
