/* baseline.c - `submit --against`: run an earlier campaign's configurations beside the new ones. */
#include "core/plan/steps.h"

#include "campaign/units.h"
#include "core/decisions/remedy.h"
#include "core/definition/metric.h"

static int refuse_change(const struct spec *spec, const char *key, const char *was, const char *is,
                         struct error *err)
{
    return error_set(err, ERROR_INVALID,
                     "--against: %s had %s %s, but now has %s, so the two cannot share a job; use "
                     "campaignctl compare afterwards instead",
                     spec->name, key, was, is);
}

static int check_alike(const struct spec *old, const struct spec *spec, struct error *err)
{
    const int sizes[SIZE_COUNT][2] = {{old->nodes, spec->nodes},
                                      {old->ranks, spec->ranks},
                                      {old->ranks_per_node, spec->ranks_per_node},
                                      {old->threads, spec->threads},
                                      {old->gpus_per_rank, spec->gpus_per_rank}};
    for (size_t i = 0; i < SIZE_COUNT; i++)
        if (sizes[i][0] != sizes[i][1])
            return refuse_change(spec, size_names[i], format_number(sizes[i][0]).text,
                                 format_number(sizes[i][1]).text, err);
    if (old->in_script != spec->in_script)
        return refuse_change(spec, "in_script", old->in_script ? "true" : "null",
                             spec->in_script ? "true" : "null", err);
    return 0;
}

/* A program that prints its figure differently now needs one pattern for both forms. */
static void offer_either(struct text *advice, const struct baseline *baseline,
                         const struct spec *twin, const struct metric_definition *metric)
{
    const struct metric_definition *old = FIND(twin->metrics, metric->name);
    if (!old || !old->pattern || !metric->pattern || string_equals(old->pattern, metric->pattern))
        return;
    struct metric_definition either = *metric;
    /* Only so may two groups have one name. */
    bool has_names = strstr(metric->pattern, "(?<") || strstr(metric->pattern, "(?P<");
    AUTO_FREE char *pattern =
        xformat(has_names ? "(?|%s|%s)" : "%s|%s", old->pattern, metric->pattern);
    either.pattern = pattern;
    text_printf(advice,
                "\nIf the program's output has changed, give both a pattern for either form, "
                "here too:\n  campaignctl reread %lld",
                (long long)baseline->id);
    remedy_read_like(advice, baseline->definition, twin, &(struct spec){.metrics = {&either, 1}},
                     metric->name);
}

/* The runs would be paid for, and give no verdict. */
static int check_metrics(const struct spec *twin, const struct spec *spec,
                         const struct baseline *baseline, struct error *err)
{
    FOR_EACH (metric, spec->metrics) {
        const struct metric_definition *old = FIND(twin->metrics, metric->name);
        bool is_alike = metric != metric_giving(spec, spec->primary) ||
                        metric_is_read_alike(twin, spec, spec->primary);
        if (is_alike && (!old || string_equals(old->unit, metric->unit)))
            continue;
        AUTO_TEXT struct text advice = {0};
        remedy_read_like(&advice, baseline->definition, twin, spec, metric->name);
        offer_either(&advice, baseline, twin, metric);
        if (is_alike)
            text_append(&advice, "\nIf the program prints bare numbers, in another unit now, leave "
                                 "--against out: compare converts them.");
        return error_set(err, ERROR_INVALID,
                         "--against: campaign %lld reads %s in another %s. Give it this "
                         "definition, which costs no run:\n  campaignctl reread %lld%s",
                         (long long)baseline->id, metric->name, is_alike ? "unit" : "way",
                         (long long)baseline->id, text_string(&advice));
    }
    return 0;
}

/* It runs as it did, with its own setup and arguments, but is measured like the new one. */
static struct spec twin_spec(struct arena *arena, const struct spec *old, const struct spec *spec)
{
    struct spec twin = *old;
    twin.name = string_equals(spec->name, "default")
                    ? "baseline"
                    : arena_format(arena, "baseline,%s", spec->name);
    twin.key = arena_format(arena, BASELINE_KEY_PREFIX "%s", spec->key);
    twin.baseline = true;
    twin.primary = spec->primary;
    if (metric_giving(spec, spec->primary) && !metric_giving(old, spec->primary)) {
        twin.metrics = spec->metrics;
        twin.metrics_text = spec->metrics_text;
    }
    twin.build = (struct build_source){0};
    twin.profile = NULL;
    return twin;
}

/* Their names are kept, so that a comparison can report them as missing. */
static void note_left_out(struct plan *plan, const struct counts *unmatched, size_t twins)
{
    struct texts *names = &plan->settings.left_out;
    FOR_EACH (old, plan->baseline->specs)
        if (!old->spec.baseline && TABLE_GET(*unmatched, old->key))
            *APPEND(plan->arena, names) = old->spec.name;
    if (names->count)
        plan_warn(plan, "baseline-left-out",
                  "%zu of the %zu configurations of campaign %lld are not in this one, so they "
                  "count as missing",
                  names->count, names->count + twins, (long long)plan->baseline->id);
}

int baseline_add(struct plan *plan, struct error *err)
{
    AUTO_TABLE struct counts unmatched = {0};
    const struct keyed_spec *specs = plan->baseline->specs.items;
    for (size_t i = 0; i < plan->baseline->specs.count; i++)
        *TABLE_PUT(&unmatched, specs[i].key) = (long long)i;
    long long id = plan->settings.against = plan->baseline->id;
    struct configuration_list *all = &plan->configurations;
    size_t own = all->count;
    for (size_t i = 0; i < own; i++) {
        const long long *place = TABLE_GET(unmatched, all->items[i].spec.key);
        const struct spec *old = place ? &specs[*place].spec : NULL;
        all->items[i].reference = old ? (int)all->count : -1;
        if (!old)
            continue;
        if (check_alike(old, &all->items[i].spec, err) < 0)
            return -1;
        struct configuration twin = all->items[i];
        twin.spec = twin_spec(plan->arena, old, &twin.spec);
        if (check_metrics(&twin.spec, &all->items[i].spec, plan->baseline, err) < 0)
            return -1;
        twin.series += (int)own;
        TABLE_REMOVE(&unmatched, all->items[i].spec.key);
        *APPEND(plan->arena, all) = twin;
    }
    size_t twins = all->count - own;
    if (!twins)
        return error_set(err, ERROR_INVALID,
                         "--against: campaign %lld has no configuration with the variant and "
                         "parameters of any here, such as %s",
                         id, all->items[0].spec.key);
    if (twins < own)
        plan_warn(plan, "no-baseline",
                  "campaign %lld lacks %zu of the %zu configurations, so those are measured but "
                  "not compared",
                  id, own - twins, own);
    note_left_out(plan, &unmatched, twins);
    return 0;
}
