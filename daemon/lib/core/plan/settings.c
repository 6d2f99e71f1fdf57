/* settings.c - what holds for the whole campaign, and the metrics that it has. */
#include "core/plan/steps.h"

#include "core/definition/metric.h"
#include "core/definition/placeholder.h"
#include "core/syntax/groups.h"
#include "core/syntax/unit.h"

#include <math.h>

enum { DEFAULT_MAX_JOBS = 4 };

TABLE_OF(traits_table, struct metric_traits);

static void complete_past_result(struct past_result *past)
{
    double sum = 0;
    FOR_EACH (time, past->rank_times) {
        sum += *time;
        past->time = fmax(past->time, *time);
    }
    past->load_balance = sum / (double)past->rank_times.count / past->time;
}

#define JOB_KEY_PATH(kind, name, ...) "slurm." #name,

int settings_read(struct plan *plan, struct key_scope *campaign, struct error *err)
{
    static const char *const paths[] = {SETTINGS_KEYS(KEY_PATH)
                                            SETTINGS_JOB_KEYS(JOB_KEY_PATH) "scaling.over"};
    struct settings *settings = &plan->settings;
    *settings = BLANK(settings);
    settings->primary = "time";
    settings->max_jobs = DEFAULT_MAX_JOBS;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (scope_fill(campaign, paths[i], settings, settings, err) < 0)
            return -1;
    if (settings->past_result)
        complete_past_result(settings->past_result);
    if (!plan->scheduler->allocates) {
        settings->spread = 0;
        settings->pack = PACK_SIZE;
        settings->avoid_slow_nodes = false;
    }
    if (scope_fill_as(campaign, "scaling.kind", settings, settings, "scaling", err) < 0)
        return -1;
    return scope_fill_as(campaign, "budget.core_hours", settings, settings, "budget", err);
}

/* What is wrong with the way in which it gets its number, or NULL. */
static const char *fault_of_source(const struct metric_definition *metric)
{
    int sources = !!metric->pattern + !!metric->path + !!metric->expression;
    if (!sources)
        return "it needs a pattern, such as 'Loop time of (\\S+)', or a path or an expression";
    if (sources > 1)
        return "give only one of pattern, path and expression";
    if (metric->expression && (metric->from || metric->take || metric->skip))
        return "an expression reads no output, so remove from, take and skip";
    return NULL;
}

TABLE_OF(unit_table, const char *);

/* Notes the unit that the pattern spells, unless that of another configuration spells none. */
static int imply_unit(struct plan *plan, const struct configuration *configuration,
                      const struct metric_definition *metric, const char *source,
                      struct unit_table *implied, struct error *err)
{
    const char *unit = source ? arena_keep(plan->arena, groups_unit(source)) : NULL;
    const char **known = TABLE_GET(*implied, metric->name);
    if (!known) {
        *TABLE_PUT(implied, metric->name) = unit;
        return 0;
    }
    if (string_equals(*known, unit) || unit_factor(*known, unit) == 1)
        return 0;
    if ((*known && unit) || (!metric->better && (unit_rate(*known) || unit_rate(unit))))
        return document_fault(field(sweep_node(configuration->sweep, "metrics"), metric->name), err,
                              "metrics.%s: its patterns do not all spell the unit %s; give it one "
                              "`unit`, to which all are converted",
                              metric->name, unit ? unit : *known);
    *known = NULL;
    return 0;
}

static int imply_units(struct plan *plan, struct unit_table *implied, struct error *err)
{
    AUTO_TABLE struct text_set seen = {0};
    FOR_EACH (configuration, plan->configurations) {
        struct placeholders any_run = {configuration->spec.values, "1", "run"};
        FOR_EACH (metric, configuration->spec.metrics) {
            if (metric->unit)
                continue;
            AUTO_FREE char *source =
                metric->pattern
                    ? placeholder_expand(metric->pattern, TEXT_PATTERN, &any_run, IGNORED)
                    : NULL;
            AUTO_FREE char *key = xformat("%s %s", metric->name, source ? source : "");
            if (set_add(&seen, key) &&
                imply_unit(plan, configuration, metric, source, implied, err) < 0)
                return -1;
        }
    }
    return 0;
}

static struct metric_traits traits_of(const struct metric_definition *metric,
                                      struct unit_table implied)
{
    const char **spelt = metric->unit ? NULL : TABLE_GET(implied, metric->name);
    const char *unit = spelt ? *spelt : metric->unit;
    enum rate_kind rate = unit_rate(unit);
    enum better usual = rate || metric->total == SAID_YES ? BETTER_HIGHER : BETTER_LOWER;
    struct metric_traits traits = {metric->name, unit,
                                   .better = metric->better ? metric->better : usual,
                                   .unit_implied = unit && !metric->unit};
    /* In release 1.0.0, `better: higher` alone meant a rate that is not a total. */
    traits.total =
        metric->total ? metric->total == SAID_YES : rate == RATE_OF_WORK && !metric->better;
    traits.total_unsaid = !metric->total && !traits.total && traits.better == BETTER_HIGHER &&
                          (rate == RATE_OF_WORK || rate == RATE_UNKNOWN);
    return traits;
}

/* Most configurations have the patterns of the one before. */
static int check_groups(const struct configuration *configuration, struct text_set *checked,
                        struct error *err)
{
    struct placeholders any_run = {configuration->spec.values, "1", "run"};
    FOR_EACH (metric, configuration->spec.metrics) {
        if (!metric->pattern ||
            (!set_add(checked, metric->pattern) && !strstr(metric->pattern, ":raw")))
            continue;
        AUTO_FREE char *source =
            placeholder_expand(metric->pattern, TEXT_PATTERN, &any_run, IGNORED);
        struct error why;
        if (source && groups_check(source, &why) < 0)
            return document_fault(field(sweep_node(configuration->sweep, "metrics"), metric->name),
                                  err, "metrics.%s.pattern: %s", metric->name, why.message);
    }
    return 0;
}

/* Efficiency is the one thing that depends on it. */
static int check_total(const struct plan *plan, const struct configuration *configuration,
                       struct traits_table all, struct error *err)
{
    const struct metric_definition *own =
        metric_giving(&configuration->spec, plan->settings.primary);
    const char *unit = own ? TABLE_GET(all, own->name)->unit : NULL;
    if (plan->settings.scaling != SCALING_WEAK || !own || own->total || own->better ||
        unit_rate(unit) != RATE_UNKNOWN)
        return 0;
    return document_fault(field(sweep_node(configuration->sweep, "metrics"), own->name), err,
                          "metrics.%s: under weak scaling, say total: true if %.60s should grow "
                          "with the job, or total: false if it should stay the same",
                          own->name, unit);
}

static int add_metric(struct traits_table *all, const struct configuration *configuration,
                      const struct metric_definition *metric, struct unit_table implied,
                      struct error *err)
{
    const struct sweep *sweep = configuration->sweep;
    struct metric_traits traits = traits_of(metric, implied);
    traits.is_family = metric_is_family(metric, configuration->spec.values);
    const struct metric_traits *known = TABLE_GET(*all, traits.name);
    json_object *node = field(sweep_node(sweep, "metrics"), traits.name);
    if (fault_of_source(metric))
        return document_fault(node, err, "metrics.%s: %s", traits.name, fault_of_source(metric));
    if (known && !known->built_in && known->is_family != traits.is_family)
        return document_fault(node, err,
                              "metrics.%s: it must be a family in all configurations or in none; "
                              "make two metrics",
                              traits.name);
    if (FIND(built_in_metrics, traits.name))
        return document_fault(node, err,
                              "metrics.%s: that name is taken by what is measured for every "
                              "run; call yours app_%s, say",
                              traits.name, traits.name);
    if (traits.total && traits.better != BETTER_HIGHER)
        return document_fault(
            node, err,
            "metrics.%s: total marks a rate that should grow, so it needs better: higher",
            traits.name);
    if (known && (known->better != traits.better || known->total != traits.total ||
                  !string_equals(known->unit, traits.unit)))
        return document_fault(node, err,
                              "metrics.%s: unit, better and total must be the same in all "
                              "configurations; make two metrics",
                              traits.name);
    *TABLE_PUT(all, traits.name) = traits;
    return 0;
}

static int add_events(struct traits_table *all, const struct configuration *configuration,
                      struct error *err)
{
    FOR_EACH (event, configuration->spec.profile->events) {
        if (TABLE_GET(*all, *event) && !TABLE_GET(*all, *event)->profiled)
            return sweep_fault(configuration->sweep, "profile", err,
                               "profile.events: '%s' is the name of a metric too; rename that",
                               *event);
        bool is_clock = string_starts(*event, "task-clock") || string_starts(*event, "cpu-clock");
        *TABLE_PUT(all, *event) = (struct metric_traits){
            *event, is_clock ? "s" : NULL, BETTER_LOWER, .built_in = true, .profiled = true};
    }
    return 0;
}

static int check_primary(const struct configuration *configuration, struct error *err)
{
    const struct spec *spec = &configuration->spec;
    const struct metric_definition *own = metric_giving(spec, spec->primary);
    if (own && string_equals(own->name, spec->primary) && metric_is_family(own, spec->values))
        return sweep_fault(configuration->sweep, "primary", err,
                           "primary: '%s' is a family; name one of its members, as in %s.NAME",
                           spec->primary, spec->primary);
    if (own && own->optional)
        return sweep_fault(configuration->sweep, "primary", err,
                           "primary: every run must give '%s'; remove its optional: true",
                           spec->primary);
    AUTO_STRINGS struct strings known = {0};
    for (size_t i = 0; i < LEADING_METRICS; i++)
        strings_add(&known, built_in_metrics.items[i].name);
    if (own || strings_contain(&known, spec->primary))
        return 0;
    FOR_EACH (metric, spec->metrics)
        strings_add(&known, metric->name);
    AUTO_FREE char *names = strings_join(&known, ", ");
    return sweep_fault(configuration->sweep, "primary", err,
                       "primary: '%.200s' is not a metric of %s; use one of %s", spec->primary,
                       spec->name, names);
}

static int check_expressions(const struct configuration *configuration, struct error *err)
{
    const struct sweep *sweep = configuration->sweep;
    const struct metric_definition *metric = NULL;
    struct error why;
    if (sweep->surroundings->try_expressions(sweep->surroundings->context, &configuration->spec,
                                             &metric, &why) == 0)
        return 0;
    return document_fault(field(sweep_node(sweep, "metrics"), metric->name), err, "%s",
                          why.message);
}

/* A member's name could be any. */
static int check_names(const struct plan *plan, struct traits_table all, struct error *err)
{
    FOR_EACH_VALUE (family, all) {
        if (!family->is_family)
            continue;
        FOR_EACH_KEY (name, all)
            if (member_of(name, family->name))
                return sweep_fault(plan->configurations.items->sweep, "metrics", err,
                                   "metrics.%s: that could be a member of the family %s; rename it",
                                   name, family->name);
    }
    return 0;
}

int settings_list_metrics(struct plan *plan, struct error *err)
{
    bool launched = false;
    FOR_EACH (configuration, plan->configurations)
        launched = launched || configuration->spec.launcher.kind != LAUNCHER_NONE;
    AUTO_TABLE struct traits_table all = {0};
    AUTO_TABLE struct text_set patterns = {0};
    AUTO_TABLE struct unit_table implied = {0};
    if (imply_units(plan, &implied, err) < 0)
        return -1;
    for (size_t i = 0; i < (launched ? built_in_metrics.count : LEADING_METRICS); i++)
        *TABLE_PUT(&all, built_in_metrics.items[i].name) = built_in_metrics.items[i];
    FOR_EACH (configuration, plan->configurations) {
        FOR_EACH (metric, configuration->spec.metrics)
            if (add_metric(&all, configuration, metric, implied, err) < 0)
                return -1;
        if (check_groups(configuration, &patterns, err) < 0 ||
            check_total(plan, configuration, all, err) < 0 ||
            check_primary(configuration, err) < 0 || check_expressions(configuration, err) < 0)
            return -1;
    }
    FOR_EACH (configuration, plan->configurations)
        if (configuration->spec.profile && add_events(&all, configuration, err) < 0)
            return -1;
    /* The daemon learns the other members from the runs. */
    const char *primary = plan->settings.primary;
    FOR_EACH_VALUE (traits, all) {
        *APPEND(plan->arena, &plan->settings.metrics) = *traits;
        if (traits->is_family && member_of(primary, traits->name))
            *APPEND(plan->arena, &plan->settings.metrics) = member_traits(traits, primary);
    }
    return check_names(plan, all, err);
}
