/* series.c - which configurations are compared with which. */
#include "core/plan/steps.h"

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

static struct series_list gather(struct plan *plan, struct named_text_list selector,
                                 const char *name)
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
        if (*name && (string_equals(spec->name, name) || selector_matches(selector, spec->values)))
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

int series_assign(struct plan *plan, const struct key_scope *campaign, struct error *err)
{
    const char *name = document_text(document_at(campaign->definition, "scaling.reference"));
    struct named_text_list selector = selector_parse(plan->arena, name);
    struct series_list all = gather(plan, selector, name);
    bool found = !*name;
    FOR_EACH (series, all)
        found = found || series->named >= 0;
    int rule = found ? 0 : string_index(name, reference_rule_names, REFERENCE_RULE_COUNT);
    if (rule < 0)
        return document_fault(document_at(campaign->definition, "scaling.reference"), err,
                              "scaling.reference: '%.200s' names no configuration; use a variant's "
                              "name, or a name such as %s",
                              name, plan->configurations.items[0].spec.name);
    if (plan->settings.scaling == SCALING_NONE)
        return 0;
    assign_references(plan, all, selector);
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
