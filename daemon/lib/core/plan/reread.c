#include "core/plan/reread.h"

#include "core/definition/definition.h"
#include "core/definition/metric.h"
#include "core/plan/steps.h"

#include <sys/param.h>

/* Returns the place of each, by its variant. */
static struct counts list_sweeps(struct plan *plan, json_object *definition)
{
    json_object *variants = field(definition, "variants");
    struct counts places = {0};
    plan->sweeps.count = MAX(list_length(variants), 1);
    plan->sweeps.items = arena_zeroed(plan->arena, plan->sweeps.count, sizeof(struct sweep));
    for (size_t i = 0; i < plan->sweeps.count; i++) {
        const char *name = field_text(list_item(variants, i), "name");
        plan->sweeps.items[i] = (struct sweep){
            .definition = definition_with_variant(definition, list_item(variants, i)),
            .surroundings = plan->surroundings,
            .variant = name};
        if (name)
            *TABLE_PUT(&places, name) = (long long)i;
    }
    return places;
}

static int resolve_reading(struct plan *plan, struct configuration *configuration,
                           struct error *err)
{
    struct spec *spec = &configuration->spec;
    struct key_scope scope = {configuration->sweep->definition, spec->values, .arena = plan->arena};
    spec->primary = plan->settings.primary;
    spec->metrics = (struct metric_definition_list){0};
    spec->metrics_text = NULL;
    spec->expect = BLANK(expect);
    if (scope_fill(&scope, "metrics", spec, spec, err) < 0)
        return -1;
    return scope_fill(&scope, "expect", spec, spec, err);
}

/* ---- Twins of --against ---- */

static bool are_equal(char *dump, char *other)
{
    AUTO_FREE char *first = dump;
    AUTO_FREE char *second = other;
    return string_equals(first, second);
}

static bool is_same_metric(const struct metric_definition *one,
                           const struct metric_definition *other)
{
    return one && other &&
           are_equal(record_dump(metric_definition, one), record_dump(metric_definition, other));
}

static bool has_primary(const struct spec *spec)
{
    FOR_EACH (metric, spec->metrics)
        if (string_equals(metric->name, spec->primary) || member_of(spec->primary, metric->name))
            return true;
    return false;
}

/* An earlier program may print other lines, so a twin follows its partner only in what the two
 * have read alike. */
static void follow_partner(struct arena *arena, struct spec *twin, const struct spec *before,
                           const struct spec *after)
{
    struct metric_definition_list own = twin->metrics;
    bool was_alike = own.count == before->metrics.count;
    twin->primary = after->primary;
    twin->metrics = (struct metric_definition_list){0};
    FOR_EACH (metric, own) {
        const struct metric_definition *now = FIND(after->metrics, metric->name);
        bool is_shared = is_same_metric(metric, FIND(before->metrics, metric->name));
        was_alike = was_alike && is_shared;
        if (!is_shared || now)
            *APPEND(arena, &twin->metrics) = is_shared ? *now : *metric;
    }
    if (was_alike || (has_primary(after) && !has_primary(twin)))
        twin->metrics = after->metrics;
    if (are_equal(record_dump(expect, &twin->expect), record_dump(expect, &before->expect)))
        twin->expect = after->expect;
    bool is_as_it_was = twin->metrics.count == own.count;
    FOR_EACH (metric, twin->metrics)
        is_as_it_was = is_as_it_was && is_same_metric(metric, FIND(own, metric->name));
    twin->metrics_text = is_as_it_was ? twin->metrics_text : NULL;
    /* A deleted baseline's results were read in the earlier way. */
    FOR_EACH (inherited, twin->stored_results)
        FOR_EACH (metric, own)
            if ((string_equals(inherited->metric, metric->name) ||
                 member_of(inherited->metric, metric->name)) &&
                !is_same_metric(metric, FIND(twin->metrics, metric->name)))
                inherited->result = NULL;
}

int plan_reread(struct plan *plan, json_object *definition, struct keyed_spec_list stored,
                struct error *err)
{
    struct key_scope campaign = {definition, .arena = plan->arena};
    plan->settings = BLANK(settings);
    plan->settings.primary = "time";
    if (scope_fill(&campaign, "primary", settings, &plan->settings, err) < 0 ||
        scope_fill_as(&campaign, "scaling.kind", settings, &plan->settings, "scaling", err) < 0)
        return -1;
    AUTO_TABLE struct counts sweeps = list_sweeps(plan, definition);
    struct configuration *all = arena_zeroed(plan->arena, stored.count, sizeof *all);
    AUTO_TABLE struct counts places = {0};
    for (size_t i = 0; i < stored.count; i++) {
        const struct spec *spec = &stored.items[i].spec;
        const long long *sweep = TABLE_GET(sweeps, spec->variant);
        all[i] = (struct configuration){&plan->sweeps.items[sweep ? *sweep : 0], .spec = *spec};
        *TABLE_PUT(&places, spec->key) = (long long)i;
        if (string_starts(spec->key, BASELINE_KEY_PREFIX))
            continue;
        if (resolve_reading(plan, &all[i], err) < 0)
            return -1;
        *APPEND(plan->arena, &plan->configurations) = all[i];
    }
    if (settings_list_metrics(plan, err) < 0)
        return -1;
    for (size_t i = 0; i < stored.count; i++) {
        const char *key = all[i].spec.key;
        const long long *partner = string_starts(key, BASELINE_KEY_PREFIX)
                                       ? TABLE_GET(places, key + strlen(BASELINE_KEY_PREFIX))
                                       : NULL;
        if (partner)
            follow_partner(plan->arena, &all[i].spec, &stored.items[*partner].spec,
                           &all[*partner].spec);
    }
    plan->configurations = (struct configuration_list){all, .count = stored.count};
    return 0;
}

/* ---- What has changed ---- */

static bool has_further(struct texts patterns, struct texts known)
{
    FOR_EACH (pattern, patterns)
        if (string_index(*pattern, known.items, known.count) < 0)
            return true;
    return false;
}

static bool searches(const struct spec *spec, const char *from)
{
    if (!from || !spec->expect.in_files)
        return !from;
    FOR_EACH (metric, spec->metrics)
        if (string_equals(metric->from, from))
            return true;
    return false;
}

static bool expects_more(const struct spec *one, const struct spec *other)
{
    FOR_EACH (metric, one->metrics)
        if (searches(one, metric->from) != searches(other, metric->from))
            return true;
    struct rank_check own = expect_rank_check(&one->expect);
    struct rank_check theirs = expect_rank_check(&other->expect);
    if (one->ranks > 1 && own.count.count &&
        (has_further(own.count, theirs.count) || has_further(theirs.count, own.count) ||
         has_further(theirs.unless, own.unless)))
        return true;
    return has_further(one->expect.output, other->expect.output) ||
           has_further(one->expect.absent, other->expect.absent);
}

struct reading_plan reading_compare(const struct spec *before, const struct spec *after,
                                    struct arena *arena)
{
    struct reading_plan reading = {.more_patterns = expects_more(after, before),
                                   .fewer_patterns = expects_more(before, after)};
    FOR_EACH (metric, before->metrics) {
        const struct metric_definition *now = FIND(after->metrics, metric->name);
        if (now && metric_gives_same_values(*metric, *now))
            *APPEND(arena, &reading.unchanged) = metric->name;
    }
    return reading;
}
