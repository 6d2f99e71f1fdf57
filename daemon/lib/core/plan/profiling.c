#include "core/plan/profiling.h"

#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/profile/settings.h"
#include "model/codec.h"

#include <math.h>

enum { DEFAULT_PROFILED_RUNS = 3 };

static int check_ranks(const struct configuration *configuration, json_object *node,
                       json_object *settings, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct profile_settings typed; /* BRIDGE */
    record_decode(profile_settings, &typed, settings, &arena, err);
    int covers = profile_covers_any_rank(&typed, configuration->point->sizes.ranks);
    if (covers < 0)
        return document_fault(field(node, "ranks"), err,
                              "profile.ranks: use all, first, per-node, or ranks such as [0, 4-7]");
    if (!covers)
        return document_fault(field(node, "ranks"), err,
                              "profile.ranks: %s has none of these ranks, which count from 0",
                              configuration->point->name);
    return 0;
}

static int check_spans(json_object *node, json_object *settings, struct error *err)
{
    static const char *const keys[] = {"start", "stop", "thread_threshold"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *text = field_text(settings, keys[i]);
        if (text && isnan(profile_span(text, 1)))
            return document_fault(field(node, keys[i]), err,
                                  "profile.%s: '%.200s' will not do; use a duration such as 5s, "
                                  "or a share of the run such as 20%%",
                                  keys[i], text);
    }
    const char *start = field_text(settings, "start") ? field_text(settings, "start") : "0";
    const char *stop = field_text(settings, "stop");
    /* A duration and a share are in order for some length of run. */
    const double longest = 1e9;
    if (profile_span(stop, 0) <= profile_span(start, 0) &&
        profile_span(stop, longest) <= profile_span(start, longest))
        return document_fault(field(node, "stop"), err,
                              "profile.stop: it must come after the start, %.200s", start);
    return 0;
}

static int check_tool(json_object *node, json_object *settings, struct error *err)
{
    const char *tool = field_text(settings, "tool");
    const char *analysis = field_text(settings, "analysis");
    json_object *filter = field(settings, "filter");
    if (string_equals(tool, "custom") && !field(settings, "wrapper"))
        return document_fault(node, err,
                              "profile.wrapper is missing; a custom tool needs a line such as: "
                              "wrapper: valgrind --tool=callgrind");
    if (placeholder_used(field(settings, "wrapper"), "run_dir"))
        return document_fault(field(node, "wrapper"), err,
                              "profile.wrapper: write $CAMPAIGN_PROFILE_DIR for {{run_dir}}");
    if (string_equals(tool, "maqao") && analysis && !string_equals(analysis, "lprof") &&
        !string_equals(analysis, "oneview"))
        return document_fault(field(node, "analysis"), err,
                              "profile.analysis: MAQAO's is lprof or oneview, not '%.200s'",
                              analysis);
    if (filter && !field(filter, "value") && !string_equals(field_text(filter, "type"), "all"))
        return document_fault(field(node, "filter"), err,
                              "profile.filter: give its value too, as in {type: %s, value: 10}",
                              field_text(filter, "type"));
    if (field_number(settings, "timeout") == 0)
        return document_fault(field(node, "timeout"), err,
                              "profile.timeout: 0 would end every profiled run; leave the key out");
    return 0;
}

int profile_resolve(struct configuration *configuration, struct error *err)
{
    json_object *node = field(configuration->sweep->definition, "profile");
    if (!node)
        return 0;
    AUTO_JSON json_object *settings =
        schema_resolve(schema_member(&campaign_schema, "profile"), node, "profile",
                       configuration->point->values, err);
    if (!settings)
        return -1;
    if (string_equals(field_text(settings, "tool"), "none"))
        return 0;
    if (!field(settings, "tool"))
        put_text(settings, "tool", field(settings, "wrapper") ? "custom" : "perf");
    put_int(settings, "runs", field_int(settings, "runs", DEFAULT_PROFILED_RUNS));
    if (check_tool(node, settings, err) < 0 || check_spans(node, settings, err) < 0 ||
        check_ranks(configuration, node, settings, err) < 0)
        return -1;
    put(configuration->spec, "profile", json_object_get(settings));
    return 0;
}

int profile_add_metrics(const struct configuration *configuration, json_object *metrics,
                        struct error *err)
{
    json_object *events = field(field(configuration->spec, "profile"), "events");
    for (size_t i = 0; i < list_length(events); i++) {
        const char *name = list_text(events, i);
        if (field(metrics, name) && !field_bool(field(metrics, name), "profiled"))
            return document_fault(field(configuration->sweep->definition, "profile"), err,
                                  "profile.events: '%s' is the name of a metric too; rename that",
                                  name);
        json_object *traits = put(metrics, name, json_object_new_object());
        bool is_clock = string_starts(name, "task-clock") || string_starts(name, "cpu-clock");
        put_text(traits, "unit", is_clock ? "s" : NULL);
        put_text(traits, "better", "lower");
        put_bool(traits, "total", false);
        put_bool(traits, "built_in", true);
        put_bool(traits, "profiled", true);
    }
    return 0;
}
