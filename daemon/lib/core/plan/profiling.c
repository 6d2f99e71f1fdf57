/* profiling.c - plan a configuration's profiled runs, from the keys under `profile`. */
#include "core/plan/steps.h"

#include "core/profile/settings.h"

#include <math.h>

enum { DEFAULT_PROFILED_RUNS = 3 };

static int check_ranks(const struct sweep *sweep, const struct spec *spec, struct error *err)
{
    int covers = profile_covers_any_rank(spec->profile, spec->ranks);
    if (covers < 0)
        return sweep_fault(sweep, "profile.ranks", err,
                           "profile.ranks: use all, first, per-node, or ranks such as [0, 4-7]");
    if (!covers)
        return sweep_fault(sweep, "profile.ranks", err,
                           "profile.ranks: %s has none of these ranks, which count from 0",
                           spec->name);
    return 0;
}

static int check_spans(const struct sweep *sweep, const struct profile_settings *settings,
                       struct error *err)
{
    const struct named_text spans[] = {{"profile.start", settings->start},
                                       {"profile.stop", settings->stop},
                                       {"profile.thread_threshold", settings->thread_threshold}};
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        if (spans[i].value && isnan(profile_span(spans[i].value, 1)))
            return sweep_fault(sweep, spans[i].name, err,
                               "%s: '%.200s' will not do; use a duration such as 5s, or a share of "
                               "the run such as 20%%",
                               spans[i].name, spans[i].value);
    const char *start = settings->start ? settings->start : "0";
    /* A duration and a share are in order for some length of run. */
    const double longest = 1e9;
    if (profile_span(settings->stop, 0) <= profile_span(start, 0) &&
        profile_span(settings->stop, longest) <= profile_span(start, longest))
        return sweep_fault(sweep, "profile.stop", err,
                           "profile.stop: it must come after the start, %.200s", start);
    return 0;
}

static int check_tool(const struct sweep *sweep, const struct profile_settings *settings,
                      struct error *err)
{
    const char *analysis = settings->analysis;
    struct function_filter filter = settings->filter;
    if (settings->tool == TOOL_CUSTOM && !settings->wrapper)
        return sweep_fault(sweep, "profile", err,
                           "profile.wrapper is missing; a custom tool needs a line such as: "
                           "wrapper: valgrind --tool=callgrind");
    if (text_uses(settings->wrapper, "run_dir"))
        return sweep_fault(sweep, "profile.wrapper", err,
                           "profile.wrapper: write $CAMPAIGN_PROFILE_DIR for {{run_dir}}");
    if (settings->tool == TOOL_MAQAO && analysis && !string_equals(analysis, "lprof") &&
        !string_equals(analysis, "oneview"))
        return sweep_fault(sweep, "profile.analysis", err,
                           "profile.analysis: MAQAO's is lprof or oneview, not '%.200s'", analysis);
    if (filter.type && filter.value == 0 && filter.type != FILTER_ALL)
        return sweep_fault(sweep, "profile.filter", err,
                           "profile.filter: give its value too, as in {type: %s, value: 10}",
                           filter_type_names[filter.type]);
    if (settings->timeout == 0)
        return sweep_fault(sweep, "profile.timeout", err,
                           "profile.timeout: 0 would end every profiled run; leave the key out");
    return 0;
}

int profile_resolve(struct configuration *configuration, struct key_scope *scope, struct error *err)
{
    const struct sweep *sweep = configuration->sweep;
    struct spec *spec = &configuration->spec;
    if (scope_fill(scope, "profile", spec, spec, err) < 0)
        return -1;
    struct profile_settings *settings = spec->profile;
    if (!settings || settings->tool == NO_TOOL) {
        spec->profile = NULL;
        return 0;
    }
    if (!settings->tool)
        settings->tool = settings->wrapper ? TOOL_CUSTOM : TOOL_PERF;
    if (!settings->runs)
        settings->runs = DEFAULT_PROFILED_RUNS;
    if (check_tool(sweep, settings, err) < 0 || check_spans(sweep, settings, err) < 0)
        return -1;
    return check_ranks(sweep, spec, err);
}
