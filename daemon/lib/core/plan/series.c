#include "core/plan/series.h"

#include "core/definition/document.h"
#include "core/syntax/selector.h"

struct series {
    int first;
    int members;
    bool one_scale;
    int smallest; /* the first member with the smallest scale */
    int named;    /* the same, among those that scaling.reference names; or -1 */
    int reference;
};

static double scale_of(struct sizes sizes, const char *over)
{
    if (string_equals(over, "nodes"))
        return sizes.nodes;
    if (string_equals(over, "ranks"))
        return sizes.ranks;
    if (string_equals(over, "gpus"))
        return (double)sizes.ranks * sizes.gpus_per_rank;
    if (string_equals(over, "threads"))
        return sizes.threads;
    return (double)sizes.ranks * sizes.threads;
}

static int smaller_of(const struct plan *plan, int best, int candidate)
{
    return best < 0 || plan->configurations[candidate].scale < plan->configurations[best].scale
               ? candidate
               : best;
}

/* Returns the number of series. */
static size_t gather(struct plan *plan, struct series *all, json_object *selector, const char *name)
{
    AUTO_JSON json_object *numbers = json_object_new_object();
    size_t count = 0;
    for (int i = 0; i < (int)plan->count; i++) {
        struct configuration *member = &plan->configurations[i];
        json_object *values = member->point->values;
        AUTO_FREE char *identity =
            configuration_key_json(member->sweep->variant, &member->sweep->unscaled, values);
        if (!field(numbers, identity)) {
            put_int(numbers, identity, (int64_t)count);
            all[count++] =
                (struct series){.first = i, .one_scale = true, .smallest = -1, .named = -1};
        }
        member->series = (int)field_int(numbers, identity, 0);
        member->scale = scale_of(member->point->sizes, field_text(plan->settings, "over"));
        struct series *series = &all[member->series];
        series->members++;
        series->one_scale =
            series->one_scale && member->scale == plan->configurations[series->first].scale;
        series->smallest = smaller_of(plan, series->smallest, i);
        if (selector &&
            (string_equals(member->point->name, name) || selector_matches_json(selector, values)))
            series->named = smaller_of(plan, series->named, i);
    }
    return count;
}

/* Whether two series solve the same problem, apart from what the selector changes. */
static bool comparable(const struct configuration *a, const struct configuration *b,
                       json_object *selector)
{
    if (!field(selector, "variant") && !string_equals(a->sweep->variant, b->sweep->variant))
        return false;
    for (size_t i = 0; i < a->sweep->unscaled.count; i++) {
        const char *name = a->sweep->unscaled.items[i];
        const char *other = field_text(b->point->values, name);
        bool varies = strings_contain(&a->sweep->varying, name);
        if (varies && other && !field(selector, name) &&
            !string_equals(other, field_text(a->point->values, name)))
            return false;
    }
    return true;
}

static int choose_reference(const struct plan *plan, const struct series *all, size_t count,
                            const struct series *series, json_object *selector)
{
    if (series->named >= 0)
        return series->named;
    for (size_t i = 0; selector && i < count; i++)
        if (all[i].named >= 0 && comparable(&plan->configurations[series->first],
                                            &plan->configurations[all[i].named], selector))
            return all[i].named;
    return series->smallest;
}

static void assign_references(struct plan *plan, struct series *all, size_t count,
                              json_object *selector)
{
    bool one_scale = true;
    for (size_t i = 0; i < plan->count; i++)
        one_scale = one_scale && plan->configurations[i].scale == plan->configurations[0].scale;
    for (size_t i = 0; i < count; i++)
        all[i].reference = choose_reference(plan, all, count, &all[i], selector);

    /* A campaign with no sweep over sizes still has a best and a worst. */
    bool ranked_whole = one_scale && count == plan->count && count > 1;
    for (size_t i = 0; i < plan->count; i++) {
        struct configuration *member = &plan->configurations[i];
        const struct series *series = &all[member->series];
        bool alone = series->members == 1 && series->reference == (int)i && series->named < 0;
        member->reference = alone ? -1 : series->reference;
        if (ranked_whole)
            member->ranking = 0;
        else if (series->one_scale && series->members > 1 &&
                 plan->configurations[series->reference].scale == member->scale)
            member->ranking = member->series;
    }
}

/* ONE View's ways to choose a reference. Those from the third on need the results. */
enum { LOWEST_THREADS, HIGHEST_THREADS };
static const char *const reference_rules[] = {"lowest-threads",    "highest-threads",
                                              "lowest-time",       "highest-time",
                                              "lowest-efficiency", "highest-efficiency"};

/* The problem that it solves, in whichever variant. */
static char *problem_of(const struct configuration *member)
{
    AUTO_STRINGS struct strings names = {0};
    const struct sweep *sweep = member->sweep;
    for (size_t i = 0; i < sweep->unscaled.count; i++)
        if (strings_contain(&sweep->varying, sweep->unscaled.items[i]))
            strings_add(&names, sweep->unscaled.items[i]);
    return configuration_key_json(NULL, &names, member->point->values);
}

static void assign_by_rule(struct plan *plan, int rule)
{
    double sign = rule == LOWEST_THREADS ? -1 : rule == HIGHEST_THREADS ? 1 : 0;
    AUTO_JSON json_object *chosen = json_object_new_object();
    for (size_t i = 0; i < plan->count; i++) {
        AUTO_FREE char *problem = problem_of(&plan->configurations[i]);
        int64_t best = field_int(chosen, problem, -1);
        if (best < 0 ||
            sign * plan->configurations[i].scale > sign * plan->configurations[best].scale)
            put_int(chosen, problem, (int64_t)i);
    }
    for (size_t i = 0; i < plan->count; i++) {
        AUTO_FREE char *problem = problem_of(&plan->configurations[i]);
        plan->configurations[i].reference = (int)field_int(chosen, problem, -1);
    }
    if (rule > HIGHEST_THREADS)
        put_text(plan->settings, "reference_rule", reference_rules[rule]);
}

/* Variants that are each one point, at a scale of its own and with one reference, are how ONE View
 * writes a scaling study. As one series they get a curve, a finding and advice. */
static void join_single_points(struct plan *plan)
{
    AUTO_JSON json_object *scales = json_object_new_object();
    for (size_t i = 0; i < plan->count; i++) {
        const struct configuration *member = &plan->configurations[i];
        AUTO_FREE char *scale = xformat("%.0f", member->scale);
        if (member->reference < 0 || member->reference != plan->configurations[0].reference ||
            field(scales, scale))
            return;
        put_bool(scales, scale, true);
    }
    for (size_t i = 0; i < plan->count; i++)
        plan->configurations[i].series = 0;
}

static int check_scales(const struct plan *plan, struct error *err)
{
    for (size_t i = 0; i < plan->count; i++) {
        const struct configuration *member = &plan->configurations[i];
        if (member->scale == 0)
            return document_fault(field(member->sweep->definition, "scaling"), err,
                                  "scaling.over: %s has no GPUs to count; set gpus_per_rank",
                                  member->point->name);
    }
    return 0;
}

int series_assign(struct plan *plan, json_object *reference, struct error *err)
{
    const char *name = document_text(reference);
    AUTO_JSON json_object *selector = reference ? selector_parse_json(name) : NULL;
    AUTO_FREE struct series *all = xcalloc(plan->count, sizeof *all);
    size_t count = gather(plan, all, selector, name);
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found = found || all[i].named >= 0;
    int rule = found ? -1 : string_index(name, reference_rules, COUNT_OF(reference_rules));
    if (reference && !found && rule < 0)
        return document_fault(reference, err,
                              "scaling.reference: '%.200s' names no configuration; use a variant's "
                              "name, or a name such as %s",
                              name, plan->configurations[0].point->name);
    for (size_t i = 0; i < plan->count; i++)
        plan->configurations[i].reference = plan->configurations[i].ranking = -1;
    if (string_equals(field_text(plan->settings, "scaling"), "none"))
        return 0;
    assign_references(plan, all, count, selector);
    if (rule >= 0)
        assign_by_rule(plan, rule);
    if (count == plan->count && !field(plan->settings, "goal"))
        join_single_points(plan);
    return check_scales(plan, err);
}
