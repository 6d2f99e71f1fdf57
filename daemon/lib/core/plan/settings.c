#include "core/plan/settings.h"

#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/plan/profiling.h"

#include <math.h>

enum { DEFAULT_MAX_JOBS = 4 };

static const struct built_in_metric {
    const char *name, *unit, *better;
    bool can_lead;
} built_in_metrics[] = {
    {"time", "s", "lower", true},
    {"cpu_time", "s", "lower", true},
    {"max_rss", "B", "lower", true},
    {"launch_time", "s", "lower", false},
    {"load_balance", NULL, "higher", false},
};

static void complete_past_result(json_object *past)
{
    json_object *times = field(past, "rank_times");
    double sum = 0;
    double longest = NAN;
    for (size_t i = 0; i < list_length(times); i++) {
        sum += json_object_get_double(list_item(times, i));
        longest = fmax(longest, json_object_get_double(list_item(times, i)));
    }
    put_from(past, "source", past);
    put_number(past, "time", longest);
    put_number(past, "load_balance", sum / (double)list_length(times) / longest);
}

int settings_read(struct plan *plan, json_object *definition, struct error *err)
{
    static const char *const keys[] = {"primary", "description", "trim",
                                       "bins",    "past_result", "retries"};
    json_object *scaling = field(definition, "scaling");
    const struct schema *scaling_keys = schema_member(&campaign_schema, "scaling");
    json_object *settings = plan->settings;
    put_text(settings, "primary", "time");
    put_text(settings, "kind", "strong");
    put_text(settings, "over", "cores");
    put_int(settings, "max_jobs", DEFAULT_MAX_JOBS);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (schema_resolve_into(settings, &campaign_schema, definition, keys[i], NULL, err) < 0)
            return -1;
    if (schema_resolve_into(settings, scaling_keys, scaling, "scaling.kind", NULL, err) < 0 ||
        schema_resolve_into(settings, scaling_keys, scaling, "scaling.over", NULL, err) < 0 ||
        schema_resolve_into(settings, schema_member(&campaign_schema, "slurm"),
                            field(definition, "slurm"), "slurm.max_jobs", NULL, err) < 0)
        return -1;
    put(settings, "scaling", json_object_get(field(settings, "kind")));
    json_object_object_del(settings, "kind");
    if (field(settings, "past_result"))
        complete_past_result(field(settings, "past_result"));
    return 0;
}

static int add_metrics(json_object *metrics, const struct configuration *configuration,
                       struct error *err)
{
    json_object *own = field(configuration->spec, "metrics");
    if (!own)
        return 0;
    json_object_object_foreach (own, name, metric) {
        json_object *node = field(field(configuration->sweep->definition, "metrics"), name);
        for (size_t i = 0; i < COUNT_OF(built_in_metrics); i++)
            if (string_equals(name, built_in_metrics[i].name))
                return document_fault(node, err,
                                      "metrics.%s: that name is taken by what is measured for "
                                      "every run; call yours app_%s, say",
                                      name, name);
        bool total = field_bool(metric, "total");
        const char *better = field(metric, "better") ? field_text(metric, "better")
                             : total                 ? "higher"
                                                     : "lower";
        if (total && !string_equals(better, "higher"))
            return document_fault(
                node, err,
                "metrics.%s: total marks a rate that should grow, so it needs better: higher",
                name);
        AUTO_JSON json_object *traits = json_object_new_object();
        put_from(traits, "unit", metric);
        put_text(traits, "better", better);
        put_bool(traits, "total", total);
        put_bool(traits, "built_in", false);
        if (field(metrics, name) && !json_object_equal(field(metrics, name), traits))
            return document_fault(node, err,
                                  "metrics.%s: unit, better and total must be the same in all "
                                  "configurations; make two metrics",
                                  name);
        put(metrics, name, json_object_get(traits));
    }
    return 0;
}

static int check_primary(const struct plan *plan, const struct configuration *configuration,
                         struct error *err)
{
    const char *primary = field_text(plan->settings, "primary");
    json_object *node = field(configuration->sweep->definition, "primary");
    json_object *own = field(configuration->spec, "metrics");
    if (field_bool(field(own, primary), "optional"))
        return document_fault(
            node, err, "primary: every run must give '%s'; remove its optional: true", primary);
    if (field(own, primary))
        return 0;
    AUTO_STRINGS struct strings known = {0};
    for (size_t i = 0; i < COUNT_OF(built_in_metrics); i++)
        if (built_in_metrics[i].can_lead)
            strings_add(&known, built_in_metrics[i].name);
    if (strings_contain(&known, primary))
        return 0;
    if (own) {
        json_object_object_foreach (own, name, metric) {
            (void)metric;
            strings_add(&known, name);
        }
    }
    AUTO_FREE char *names = strings_join(&known, ", ");
    return document_fault(node, err, "primary: '%.200s' is not a metric of %s; use one of %s",
                          primary, configuration->point->name, names);
}

int settings_list_metrics(struct plan *plan, struct error *err)
{
    bool launched = false;
    for (size_t i = 0; i < plan->count; i++)
        launched = launched ||
                   !string_equals(
                       field_text(field(plan->configurations[i].spec, "launcher"), "kind"), "none");
    json_object *metrics = put(plan->settings, "metrics", json_object_new_object());
    for (size_t i = 0; i < COUNT_OF(built_in_metrics); i++) {
        if (!built_in_metrics[i].can_lead && !launched)
            continue;
        json_object *traits = put(metrics, built_in_metrics[i].name, json_object_new_object());
        put_text(traits, "unit", built_in_metrics[i].unit);
        put_text(traits, "better", built_in_metrics[i].better);
        put_bool(traits, "total", false);
        put_bool(traits, "built_in", true);
    }
    for (size_t i = 0; i < plan->count; i++)
        if (add_metrics(metrics, &plan->configurations[i], err) < 0 ||
            check_primary(plan, &plan->configurations[i], err) < 0)
            return -1;
    for (size_t i = 0; i < plan->count; i++)
        if (profile_add_metrics(&plan->configurations[i], metrics, err) < 0)
            return -1;
    return 0;
}
