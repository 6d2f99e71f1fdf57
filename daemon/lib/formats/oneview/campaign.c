/* campaign.c - what holds for the whole campaign, and the runs as its variants. */
#include "formats/oneview/translation.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/definition/definition.h"

#include <string.h>
#include <strings.h>

enum { USUAL_REPETITIONS = 31, LONGEST_NAME = 100 };

static bool runs_once(enum import_mode mode)
{
    return mode != MODE_NONE && mode != MODE_STABILITY;
}

/* ---- One run ---- */

static void translate_duration(struct oneview_run *run, const char *key, const char *ours)
{
    const char *text = setting_text(run, key);
    double seconds = 0;
    if (*text && !parse_duration(text, &seconds))
        setting_refuse(run, key, "seconds, or 10m or 2h");
    if (seconds > 0)
        run_set(run, ours, setting(run, key),
                run_format(run, "%s%s", text, text[strspn(text, "0123456789.")] ? "" : "s"));
}

static void translate_run(struct oneview_run *run)
{
    bool once = runs_once(run->translation->import->mode);
    counts_tag(run);
    program_translate(run);
    environment_translate(run);
    batch_begin(run);
    launcher_translate(run);
    batch_finish(run);
    int repetitions = setting_count(run, "repetitions", 1, USUAL_REPETITIONS);
    run_set(run, "repetitions", origin_of(run, "repetitions"),
            format_number(once ? 1 : repetitions).text);
    translate_duration(run, "delay", "delay");
    translate_duration(run, "job_submission_threshold", "timeout");
    profiler_translate(run);
    if (once)
        run_set(run, "profile.runs", run->settings, "1");
    if (*setting_text(run, "comments"))
        put(run->document, "description", json_object_get(setting(run, "comments")));
    arena_free(&run->translation->scratch);
}

/* ---- Names ---- */

static char *fit_name(const char *text, const char *forbidden)
{
    size_t length = strnlen(text, LONGEST_NAME);
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    char *name = xstrndup(text, length);
    for (char *at = name; *at; at++)
        if (strchr(forbidden, *at) || (unsigned char)*at < ' ')
            *at = '-';
    return name;
}

static void name_experiment(const struct oneview_run *base, json_object *top)
{
    const char *title = setting_text(base, "experiment_name");
    json_object *origin = setting(base, *title ? "experiment_name" : "executable");
    AUTO_FREE char *fitted = fit_name(*title ? title : path_basename(document_text(origin)), "/");
    /* A file's name loses its extension, and this one must keep its dots. */
    AUTO_FREE char *name = experiment_name_from(run_format(base, "%s.x", fitted));
    if (*title && !string_equals(name, title))
        run_warn(base, origin, "renamed", "",
                 "the experiment is named '%s', as a name is short and has no / : or @", name);
    set_like(top, "name", origin, name);
}

/* The columns of a comparison are all called run_0, but may have titles of their own. */
static const char *given_name(const struct oneview_run *run, const struct oneview_run *base,
                              bool by_title)
{
    const char *key = by_title                               ? "experiment_name"
                      : run == base || !setting(run, "name") ? "base_run_name"
                                                             : "name";
    return setting_text(run, key);
}

static void name_runs(struct oneview_run *runs, size_t count)
{
    bool by_title =
        count > 1 &&
        string_equals(given_name(runs, runs, false), given_name(&runs[1], runs, false)) &&
        !string_equals(given_name(runs, runs, true), given_name(&runs[1], runs, true));
    AUTO_TABLE struct text_set taken = {0};
    for (size_t i = 0; i < count; i++) {
        const char *given = given_name(&runs[i], runs, by_title);
        given = string_equals(given, "run_0") ? "" : given;
        AUTO_FREE char *fitted = *given ? fit_name(given, ",=") : xformat("run_%zu", i);
        AUTO_TEXT struct text name = {0};
        text_append(&name, fitted);
        while (!set_add(&taken, name.data))
            text_printf(&name, "_%zu", i);
        if (*given && !string_equals(given, name.data))
            run_warn(&runs[i], runs[i].settings, "renamed", "run",
                     "the run '%.100s' is named '%s', as names must differ, and have no , or =",
                     given, name.data);
        run_set(&runs[i], "name", runs[i].settings, name.data);
    }
}

/* ---- Variants ---- */

/* Moves to `top` what all runs have alike: at their top level (""), or within one of their maps. */
static void move_shared(struct oneview_run *runs, size_t count, const char *within,
                        json_object *top)
{
    AUTO_JSON json_object *first = document_copy(document_at(runs->document, within));
    json_object_object_foreach (first, key, value) {
        const struct schema *schema = *within ? NULL : schema_member(&campaign_schema, key);
        size_t alike = 1;
        while (alike < count &&
               json_object_equal(field(document_at(runs[alike].document, within), key), value))
            alike++;
        if (alike < count && schema && schema->campaign_wide)
            run_refuse(runs, runs[alike].settings,
                       "the runs are submitted in different ways; split the campaign");
        if (alike < count && schema && is_map(value) && !schema->otherwise)
            move_shared(runs, count, key, top);
        if (alike < count)
            continue;
        put(*within ? map_within(top, within, first) : top, key, json_object_get(value));
        for (size_t i = 0; i < count; i++)
            run_remove(&runs[i], within, key);
    }
}

/* At the top, `auto` is what --set threads=N replaces, while a run's own count stays. */
static void move_automatic_threads(struct oneview_run *runs, size_t count, json_object *top)
{
    for (size_t i = 0; i < count; i++)
        if (!document_at(runs[i].document, "parameters.threads"))
            return;
    for (size_t i = 0; i < count; i++) {
        json_object *parameters = document_at(runs[i].document, "parameters");
        if (!string_equals(field_text(parameters, "threads"), "auto"))
            continue;
        put_from(map_within(top, "parameters", parameters), "threads", parameters);
        run_remove(&runs[i], "parameters", "threads");
    }
}

static void set_reference(struct oneview_run *runs, size_t count, json_object *top)
{
    static const char rules[] = "lowest-time highest-time lowest-threads highest-threads "
                                "lowest-efficiency highest-efficiency";
    const char *text = setting_text(runs, "scalability_reference");
    FOR_EACH_PART (rule, rules, " ")
        if (strcasecmp(text, rule) == 0) {
            set_like(top, "scaling.reference", setting(runs, "scalability_reference"), rule);
            return;
        }
    int64_t index = 0;
    if (*text && strcasecmp(text, "main") != 0 &&
        (!parse_integer(text, &index) || index < 0 || (size_t)index >= count))
        setting_refuse(runs, "scalability_reference",
                       run_format(runs,
                                  "main, a run from 0 to %zu, or lowest- or highest- with time, "
                                  "threads or efficiency",
                                  count - 1));
    else
        put(field(top, "scaling"), "reference",
            json_object_get(field(runs[index].document, "name")));
}

static void add_variants(struct oneview_run *runs, size_t count, json_object *top)
{
    enum import_mode mode = runs[0].translation->import->mode;
    name_runs(runs, count);
    json_object *variants =
        put(top, "variants", document_placed(json_object_new_array(), document_place(top)));
    for (size_t i = 0; i < count; i++)
        list_add(variants, json_object_get(runs[i].document));
    if (count == 1)
        return;
    set_like(top, "scaling.kind", top,
             mode == MODE_WEAK      ? "weak"
             : mode == MODE_COMPARE ? "none"
                                    : "strong");
    set_reference(runs, count, top);
    if (mode == MODE_COMPARE)
        json_object_object_del(field(top, "scaling"), "reference");
}

/* ---- The whole ---- */

static void translate_statistics(const struct oneview_run *base, json_object *top)
{
    static const char *const keys[][2] = {{"outliers_count", "trim"}, {"ranges_count", "bins"}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        int count = setting_count(base, keys[i][0], 0, 0);
        if (count && !runs_once(base->translation->import->mode))
            set_like(top, keys[i][1], setting(base, keys[i][0]), format_number(count).text);
    }
}

static void warn_of_campaign_keys(const struct oneview_run *runs, size_t count)
{
    for (const struct oneview_run *run = runs + 1; run < runs + count; run++)
        FOR_EACH_PART (key, "outliers_count ranges_count scalability_reference", " ")
            if (!json_object_equal(setting(run, key), setting(runs, key)))
                run_warn(run, setting(run, key), "campaign-key", key,
                         "%s differs between the columns; the first one's counts", key);
    if (!setting_is_empty(setting(runs, "inputs")))
        run_warn(runs, setting(runs, "inputs"), "campaign-key", "inputs",
                 "inputs names finished reports, so it is ignored; campaignctl compare "
                 "compares campaigns");
}

static void state_mode(const struct oneview_run *runs, size_t count, size_t used)
{
    enum import_mode mode = runs->translation->import->mode;
    bool overridden = import_sets(runs->translation->import->overrides, "repetitions");
    const char *often =
        overridden ? "the repetitions that you set"
                   : run_format(runs, "%s repetitions", field_text(runs->document, "repetitions"));
    const char *who = used > 1    ? run_format(runs, "each of the %zu runs", used)
                      : count > 1 ? "the base run alone, without multiruns_params,"
                                  : "the run";
    if (mode == MODE_NONE)
        run_warn(runs, NULL, "mode", "",
                 "ONE View's mode is not in its files, so %s gets %s; --mode stability, "
                 "scalability, weak, compare or profile mirrors its flags",
                 who, often);
    else if (mode == MODE_STABILITY || overridden)
        run_warn(runs, NULL, "mode", "", "in %s mode %s gets %s", import_mode_names[mode], who,
                 often);
    else
        run_warn(runs, NULL, "mode", "",
                 "in %s mode %s is timed once, whatever repetitions, outliers_count and "
                 "ranges_count say; for an interval, add --set repetitions=7",
                 import_mode_names[mode], who);
}

json_object *campaign_assemble(struct oneview_runs all)
{
    struct oneview_run *runs = all.items;
    struct translation *translation = runs->translation;
    enum import_mode mode = translation->import->mode;
    size_t used = mode == MODE_STABILITY || mode == MODE_PROFILE ? 1 : all.count;
    for (size_t i = 0; i < used && !translation->failed; i++)
        translate_run(&runs[i]);
    if (translation->failed)
        return NULL;
    state_mode(runs, all.count, used);
    warn_of_campaign_keys(runs, used);

    AUTO_JSON json_object *top =
        document_placed(json_object_new_object(), document_place(runs->document));
    name_experiment(runs, top);
    move_shared(runs, used, "", top);
    move_automatic_threads(runs, used, top);
    translate_statistics(runs, top);
    /* With no ranks that is the default, and --set ranks=2 then brings a launcher. */
    if (string_equals(field_text(top, "launcher"), "none") && !field(top, "scheduler"))
        json_object_object_del(top, "launcher");
    const char *label = given_name(runs, runs, false);
    if (used > 1 || (*label && !string_equals(label, "run_0")))
        add_variants(runs, used, top);
    return translation->failed ? NULL : json_object_get(top);
}
