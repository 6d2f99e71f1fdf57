#include "formats/intel/vtune_profile.h"

#include "campaign/files.h"
#include "campaign/table.h"
#include "core/syntax/tokens.h"

#include <string.h>

/* ---- A collection's settings ---- */

struct vtune_option {
    const char *id;
    const char *usual;
    const char *spelling; /* the value follows one that ends in = */
};

static const struct vtune_option options[] = {
    {"allowMultipleRuns", "false", "-allow-multiple-runs"},
    {"analyzeKvmGuest", "false", "-analyze-kvm-guest"},
    {"analyzeSystemWide", "false", "-analyze-system"},
    {"cpuMask", "", "-cpu-mask="},
    {"customCollector", "", "-custom-collector="},
    {"dataLimit", "1000", "-data-limit="},
    {"finalizationMode", "fast", "-finalization-mode="},
    {"followChild", "true", "-no-follow-child"},
    {"followChildStrategy", "", "-strategy="},
    {"kvmGuestKallsyms", "", "-kvm-guest-kallsyms="},
    {"kvmGuestModules", "", "-kvm-guest-modules="},
    {"mrteMode", "auto", "-mrte-mode="},
    {"targetDurationType", "short", "-target-duration-type="},
    {"targetRingBuffer", "0", "-ring-buffer="},
    {"wrapperScriptPath", "", "-wrapper-script-path="},
    /* These have no option. */
    {"goodFastFrameThreshold", "100", NULL},
    {"slowGoodFrameThreshold", "40", NULL},
};

static bool is_on(const char *value)
{
    return string_equals(value, "true") || string_equals(value, "1");
}

/* Whether a setting says nothing, or nothing that its option would. */
static bool is_moot(const struct bag *context, const char *id, const char *value)
{
    if (!word_is_among(id, "targetRingBuffer dataLimit"))
        /* A profiled run gets -trace-mpi wherever it needs that. */
        return word_is_among(id, "traceMpi enableRing targetType");
    bool ring = is_on(bag_setting(context, "enableRing"));
    if (string_equals(id, "targetRingBuffer"))
        return !ring;
    /* In releases without modes of finalization, the usual data limit was 500. */
    return ring || (!bag_setting(context, "finalizationMode") && string_equals(value, "500"));
}

static void read_setting(struct draft *draft, const char *id, const char *value)
{
    const struct vtune_option *option = find_named(options, COUNT_OF(options), sizeof *options, id);
    option = option ? option : &(const struct vtune_option){id, "", NULL};
    bool flag = word_is_among(option->usual, "true false");
    if (!*value ||
        (flag ? is_on(value) == is_on(option->usual) : string_equals(value, option->usual)))
        return;
    if (option->spelling)
        draft_add(draft, "profile.args",
                  arena_format(draft->arena, "%s%s", option->spelling, flag ? "" : value));
    else
        draft_warn(draft, "ignored", "%s is ignored: no option of vtune is known for it", id);
}

/* An item is KIND:FLAGS=DIRECTORY. */
static void read_search_directories(struct draft *draft, const struct bag *list)
{
    for (const struct bag *item = list ? list->first : NULL; item; item = item->next) {
        const char *value = bag_text(item, bag_at(item, "value") ? "value" : "");
        const char *equals = strchr(value, '=');
        AUTO_FREE char *word =
            xformat("-%ssearch-dir=%s", string_starts(value, "src:") ? "source-" : "",
                    equals ? equals + 1 : value);
        if (*value)
            draft_add(draft, "profile.args", word);
    }
}

void vtune_read_options(struct draft *draft, const struct bag *workload)
{
    if (is_on(bag_text(workload, "launch_app.start_paused")))
        draft_add(draft, "profile.args", "-start-paused");
    read_search_directories(draft, bag_at(workload, "search_directories"));
    const struct bag *context = bag_at(workload, "context");
    AUTO_TABLE struct text_set seen = {0};
    for (const struct bag *item = context ? context->first : NULL; item; item = item->next) {
        const char *id = bag_text(item, "id");
        const char *value = bag_text(item, "value");
        draft->line = item->line;
        if (id && !set_add(&seen, id))
            draft_warn(draft, "ignored", "%s is given again, and only the first counts", id);
        else if (id && value && !is_moot(context, id, value))
            read_setting(draft, id, value);
    }
    draft->line = workload->line;
}

/* ---- The analysis, which a workload does not name ---- */

static const struct {
    const char *name; /* as -collect takes it */
    const char *abbreviation;
    const char *definitions; /* the names of its file */
} analyses[] = {
    {"hotspots", "hs", "hotspots basic_hotspots advanced_hotspots"},
    {"performance-snapshot", "ps", "survey performance_snapshot"},
    {"hpc-performance", "hpc", "hpc_performance"},
    {"uarch-exploration", "ue", "microarchitecture_exploration general_exploration"},
    {"threading", "tr", "threading concurrency locks_and_waits"},
    {"memory-access", "macc", "memory_access"},
    {"memory-consumption", "mc", "memory_consumption"},
    /* What became of older analyses */
    {"hotspots", "ah", ""},
    {"uarch-exploration", "ge", ""},
    {"threading", "cc", ""},
    {"threading", "lw", ""},
};

/* VTune refuses a knob that its analysis does not have. */
static const struct knob {
    const char *analysis, *id, *name, *usual;
} knobs[] = {
    {"hotspots", "samplingMode", "sampling-mode", "sw"},
    {"hotspots", "samplingInterval", "sampling-interval", "5"},
    {"hotspots", "enableStackCollect", "enable-stack-collection", "false"},
    {"hpc-performance", "samplingInterval", "sampling-interval", "5"},
    {"hpc-performance", "enableStackCollect", "enable-stack-collection", "false"},
    {"hpc-performance", "collectMemoryBW", "collect-memory-bandwidth", "true"},
    {"uarch-exploration", "samplingInterval", "sampling-interval", "1"},
    {"uarch-exploration", "pmuSamplingCountSwitch", "pmu-collection-mode", "detailed"},
    {"uarch-exploration", "collectFrontendBound", "collect-frontend-bound", "true"},
    {"uarch-exploration", "collectBadSpeculation", "collect-bad-speculation", "true"},
    {"uarch-exploration", "collectMemoryBound", "collect-memory-bound", "true"},
    {"uarch-exploration", "collectCoreBound", "collect-core-bound", "true"},
    {"uarch-exploration", "collectRetiring", "collect-retiring", "true"},
    {"uarch-exploration", "collectMemoryBW", "collect-memory-bandwidth", "false"},
    {"uarch-exploration", "dramBandwidthLimitsAT", "dram-bandwidth-limits", "true"},
};

static const char *abbreviated(const char *abbreviation)
{
    for (size_t i = 0; i < COUNT_OF(analyses); i++)
        if (string_equals(analyses[i].abbreviation, abbreviation))
            return analyses[i].name;
    return NULL;
}

static const char *last_part(const char *path)
{
    const char *backslash = strrchr(path, '\\');
    return path_basename(backslash ? backslash + 1 : path);
}

/* From a result's usual name, such as r000hs or r003hpc.node7. */
static const char *named_in(const char *path)
{
    const char *name = last_part(path ? path : "");
    size_t digits = *name == 'r' ? strspn(name + 1, "0123456789@") : 0;
    if (!digits)
        return NULL;
    AUTO_FREE char *suffix = xstrndup(name + 1 + digits, strcspn(name + 1 + digits, "."));
    return abbreviated(suffix);
}

static const char *defined_in(const char *path)
{
    const char *name = last_part(path ? path : "");
    for (size_t i = 0; i < COUNT_OF(analyses); i++)
        if (string_is_listed(name, strcspn(name, "."), analyses[i].definitions))
            return analyses[i].name;
    return NULL;
}

static const struct knob *find_knob(const char *analysis, const char *id)
{
    for (size_t i = 0; i < COUNT_OF(knobs); i++)
        if (string_equals(knobs[i].analysis, analysis) && string_equals(knobs[i].id, id))
            return &knobs[i];
    return NULL;
}

/* Returns the ids of the other settings that have a value, or NULL. */
static const char *set_analysis(struct draft *draft, const char *analysis, const struct bag *values)
{
    AUTO_STRINGS struct strings others = {0};
    draft_set(draft, "profile.analysis", analysis ? analysis : "hotspots");
    for (const struct bag *item = values ? values->first : NULL; item; item = item->next) {
        const char *id = bag_text(item, "id");
        const char *value = bag_text(item, "value");
        if (!id || !value || !*value || strstr(id, "Viewpoint"))
            continue;
        const struct knob *knob = find_knob(analysis, id);
        if (!knob) {
            strings_add(&others, id);
        } else if (!string_equals(value, knob->usual)) {
            draft_add(draft, "profile.args", "-knob");
            draft_add(draft, "profile.args",
                      arena_format(draft->arena, "%s=%s", knob->name, value));
        }
    }
    return others.count ? arena_keep(draft->arena, strings_join(&others, ", ")) : NULL;
}

static void warn_of_search_directories(struct draft *draft, const struct bag *settings)
{
    if (bag_search(settings, "searchDirectory"))
        draft_warn(draft, "ignored",
                   "the search directories are ignored; add -search-dir=DIR to profile.args");
}

void vtune_read_project_analysis(struct draft *draft, const struct bag *settings,
                                 const char *connection)
{
    warn_of_search_directories(draft, settings);
    settings = bag_at(settings, "analysis_type_settings");
    const char *selected = bag_text(settings, "selected_analysis_type_path");
    const struct bag *start = bag_at(bag_at(settings, connection), "launch/at_start_point");
    while (start && !string_equals(bag_text(start, "at_path"), selected))
        start = start->next;
    draft->line = start ? start->line : settings ? settings->line : draft->line;

    const char *analysis = defined_in(selected);
    const char *others = set_analysis(draft, analysis, bag_at(start, "knob_values"));
    if (!analysis)
        draft_warn(draft, "analysis",
                   "the project's analysis (%s) is not known, so it is hotspots; choose another "
                   "with --set profile.analysis=TYPE",
                   selected ? last_part(selected) : "none");
    if (others)
        draft_warn(draft, "ignored", "these knobs of the analysis are ignored: %s", others);
}

/* NULL if it is not there, and then with a warning if it is damaged. */
static struct bag *read_member(struct draft *draft, const char *result, const char *name)
{
    if (!result)
        return NULL;
    const struct import *import = draft->import;
    AUTO_FREE char *path = xformat("%s/%s", result, name);
    AUTO_TEXT struct text contents = {0};
    struct error err;
    struct bag *bag = NULL;
    if (import->read_file(import->context, path, &contents, &err) == 0)
        bag = bag_parse(draft, text_string(&contents), path, &err);
    if (!bag && err.kind != ERROR_NOT_FOUND)
        warning_add(import->warnings, "ignored", "%s; the result is read without it", err.message);
    return bag;
}

static const char *recorded_analysis(struct draft *draft, const char *result)
{
    const struct bag *definition = read_member(draft, result, "config/analysis_type.cfg");
    const char *analysis = bag_text(bag_search(definition, "internal"), "alias");
    FOR_EACH_PART (ending, "vtune amplxe", " ") {
        AUTO_FREE char *name = xformat("%s.%s", path_basename(result), ending);
        if (!analysis || !*analysis)
            analysis =
                abbreviated(bag_text(read_member(draft, result, name), "rdmgr/variables/at"));
    }
    return analysis ? analysis : named_in(result);
}

void vtune_read_result_analysis(struct draft *draft, const struct bag *workload, const char *result)
{
    const char *analysis = result ? recorded_analysis(draft, result) : NULL;
    analysis = analysis ? analysis : named_in(bag_text(workload, "result_directory.path"));
    const struct bag *values = read_member(draft, result, "config/context_values.cfg");
    warn_of_search_directories(draft, read_member(draft, result, "config/search_dir.cfg"));
    const char *others = set_analysis(draft, analysis, values);
    if (!analysis)
        draft_warn(draft, "analysis",
                   "a workload does not name its analysis, so it is hotspots; import the whole "
                   "result directory, or use --set profile.analysis=TYPE");
    else if (others)
        draft_warn(draft, "ignored",
                   "of config/context_values.cfg, only the usual knobs of %s carry over; add "
                   "others to profile.args",
                   analysis);
}
