/* campaign.c - what holds for the whole campaign, and the runs as its variants. */
#include "formats/oneview/translation.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/definition/definition.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"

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
    json_object *node = field(run->settings, key);
    const char *text = setting_text(run->translation, run->settings, key);
    double seconds = 0;
    if (*text && !parse_duration(text, &seconds))
        translation_refuse(run->translation, node,
                           "%s: '%.100s' will not do; use seconds, or 10m or 2h", key, text);
    AUTO_FREE char *duration = xformat("%s%s", text, text[strspn(text, "0123456789.")] ? "" : "s");
    if (seconds > 0)
        put(run->document, ours, placed_like(node, duration));
}

static void translate_run(struct oneview_run *run)
{
    struct translation *translation = run->translation;
    bool once = runs_once(translation->import->mode);
    counts_tag(run);
    program_translate(run);
    environment_translate(run);
    batch_begin(run);
    launcher_translate(run);
    batch_finish(run);
    int repetitions =
        setting_count(translation, run->settings, "repetitions", 1, USUAL_REPETITIONS);
    json_object *origin = field(run->settings, "repetitions");
    put(run->document, "repetitions",
        placed_like(origin ? origin : run->settings, format_number(once ? 1 : repetitions).text));
    translate_duration(run, "delay", "delay");
    translate_duration(run, "job_submission_threshold", "timeout");
    profiler_translate(run);
    if (once)
        put(field(run->document, "profile"), "runs", placed_like(run->settings, "1"));
    if (*setting_text(translation, run->settings, "comments"))
        put(run->document, "description", json_object_get(field(run->settings, "comments")));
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

static json_object *experiment_name(const struct oneview_run *base)
{
    const char *title = setting_text(base->translation, base->settings, "experiment_name");
    json_object *origin = field(base->settings, *title ? "experiment_name" : "executable");
    AUTO_FREE char *fitted = fit_name(*title ? title : path_basename(document_text(origin)), "/");
    /* A file's name loses its extension, and this one must keep its dots. */
    AUTO_FREE char *as_file = xformat("%s.x", fitted);
    AUTO_FREE char *name = experiment_name_from(as_file);
    if (*title && !string_equals(name, title))
        translation_warn(base->translation, origin, "renamed", "",
                         "the experiment is named '%s', as a name is short and has no / : or @",
                         name);
    return placed_like(origin, name);
}

/* The columns of a comparison are all called run_0, but may have titles of their own. */
static const char *given_name(const struct oneview_run *run, const struct oneview_run *base,
                              bool by_title)
{
    const char *key = by_title                                       ? "experiment_name"
                      : run == base || !field(run->settings, "name") ? "base_run_name"
                                                                     : "name";
    return setting_text(run->translation, run->settings, key);
}

static void name_runs(struct oneview_run *runs, size_t count)
{
    bool by_title =
        count > 1 &&
        string_equals(given_name(&runs[0], runs, false), given_name(&runs[1], runs, false)) &&
        !string_equals(given_name(&runs[0], runs, true), given_name(&runs[1], runs, true));
    AUTO_JSON json_object *taken = json_object_new_object();
    for (size_t i = 0; i < count; i++) {
        const char *given = given_name(&runs[i], runs, by_title);
        given = string_equals(given, "run_0") ? "" : given;
        AUTO_FREE char *fitted = *given ? fit_name(given, ",=") : xformat("run_%zu", i);
        AUTO_TEXT struct text name = {0};
        text_append(&name, fitted);
        while (field(taken, name.data))
            text_printf(&name, "_%zu", i);
        if (*given && !string_equals(given, name.data))
            translation_warn(
                runs[i].translation, runs[i].settings, "renamed", "run",
                "the run '%.100s' is named '%s', as names must differ, and have no , or =", given,
                name.data);
        put_bool(taken, name.data, true);
        put(runs[i].document, "name", placed_like(runs[i].settings, name.data));
    }
}

/* ---- Variants ---- */

static json_object *part_of(const struct oneview_run *run, const char *within)
{
    return within ? field(run->document, within) : run->document;
}

/* Moves to `top` what all runs have alike: at their top level, or within one of their maps. */
static void move_shared(struct oneview_run *runs, size_t count, const char *within,
                        json_object *top)
{
    AUTO_JSON json_object *first = document_copy(part_of(&runs[0], within));
    json_object_object_foreach (first, key, value) {
        const struct schema *schema = within ? NULL : schema_member(&campaign_schema, key);
        size_t alike = 1;
        while (alike < count && json_object_equal(field(part_of(&runs[alike], within), key), value))
            alike++;
        if (alike < count && schema && schema->campaign_wide)
            translation_refuse(runs[0].translation, runs[alike].settings,
                               "the runs are submitted in different ways; split the campaign");
        if (alike < count && schema && is_map(value) && !schema->otherwise)
            move_shared(runs, count, key, top);
        if (alike < count)
            continue;
        put(within ? map_within(top, within, first) : top, key, json_object_get(value));
        for (size_t i = 0; i < count; i++) {
            json_object_object_del(part_of(&runs[i], within), key);
            if (within && !json_object_object_length(part_of(&runs[i], within)))
                json_object_object_del(runs[i].document, within);
        }
    }
}

/* At the top, `auto` is what --set threads=N replaces, while a run's own count stays. */
static void move_automatic_threads(struct oneview_run *runs, size_t count, json_object *top)
{
    for (size_t i = 0; i < count; i++)
        if (!field(part_of(&runs[i], "parameters"), "threads"))
            return;
    for (size_t i = 0; i < count; i++) {
        json_object *parameters = part_of(&runs[i], "parameters");
        if (!string_equals(field_text(parameters, "threads"), "auto"))
            continue;
        put_from(map_within(top, "parameters", parameters), "threads", parameters);
        json_object_object_del(parameters, "threads");
        if (!json_object_object_length(parameters))
            json_object_object_del(runs[i].document, "parameters");
    }
}

static json_object *reference_run(struct oneview_run *runs, size_t count)
{
    static const char *const rules[] = {"lowest-time",       "highest-time",
                                        "lowest-threads",    "highest-threads",
                                        "lowest-efficiency", "highest-efficiency"};
    json_object *node = field(runs[0].settings, "scalability_reference");
    const char *text = setting_text(runs[0].translation, runs[0].settings, "scalability_reference");
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (strcasecmp(text, rules[i]) == 0)
            return placed_like(node, rules[i]);
    int64_t index = 0;
    if (*text && strcasecmp(text, "main") != 0 &&
        (!parse_integer(text, &index) || index < 0 || (size_t)index >= count)) {
        translation_refuse(runs[0].translation, node,
                           "scalability_reference: '%.100s' will not do; use main, a run from 0 to "
                           "%zu, or lowest- or highest- with time, threads or efficiency",
                           text, count - 1);
        index = 0;
    }
    return json_object_get(field(runs[index].document, "name"));
}

static void add_variants(struct oneview_run *runs, size_t count, json_object *top)
{
    enum import_mode mode = runs[0].translation->import->mode;
    name_runs(runs, count);
    for (size_t i = 0; i < count; i++)
        list_add(list_within(top, "variants", top), json_object_get(runs[i].document));
    if (count == 1)
        return;
    json_object *scaling = map_within(top, "scaling", top);
    put(scaling, "kind",
        placed_like(top, mode == MODE_WEAK      ? "weak"
                         : mode == MODE_COMPARE ? "none"
                                                : "strong"));
    AUTO_JSON json_object *reference = reference_run(runs, count);
    if (mode != MODE_COMPARE)
        put(scaling, "reference", json_object_get(reference));
}

/* ---- The whole ---- */

static void translate_statistics(const struct oneview_run *base, json_object *top)
{
    static const char *const keys[][2] = {{"outliers_count", "trim"}, {"ranges_count", "bins"}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        int count = setting_count(base->translation, base->settings, keys[i][0], 0, 0);
        if (count && !runs_once(base->translation->import->mode))
            put(top, keys[i][1],
                placed_like(field(base->settings, keys[i][0]), format_number(count).text));
    }
}

static void warn_of_campaign_keys(const struct oneview_run *runs, size_t count)
{
    static const char *const keys[] = {"outliers_count", "ranges_count", "scalability_reference"};
    for (const struct oneview_run *run = runs + 1; run < runs + count; run++)
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            if (!json_object_equal(field(run->settings, keys[i]), field(runs->settings, keys[i])))
                translation_warn(run->translation, field(run->settings, keys[i]), "campaign-key",
                                 keys[i], "%s differs between the columns; the first one's counts",
                                 keys[i]);
    if (!setting_is_empty(field(runs->settings, "inputs")))
        translation_warn(runs->translation, field(runs->settings, "inputs"), "campaign-key",
                         "inputs",
                         "inputs names finished reports, so it is ignored; campaignctl compare "
                         "compares campaigns");
}

static void state_mode(const struct oneview_run *runs, size_t count, size_t used)
{
    struct translation *translation = runs->translation;
    enum import_mode mode = translation->import->mode;
    bool overridden = import_sets(translation->import->overrides, "repetitions");
    AUTO_FREE char *often =
        overridden ? xstrdup("the repetitions that you set")
                   : xformat("%s repetitions", field_text(runs->document, "repetitions"));
    AUTO_FREE char *who = used > 1    ? xformat("each of the %zu runs", used)
                          : count > 1 ? xstrdup("the base run alone, without multiruns_params,")
                                      : xstrdup("the run");
    if (mode == MODE_NONE)
        translation_warn(translation, NULL, "mode", "",
                         "ONE View's mode is not in its files, so %s gets %s; --mode stability, "
                         "scalability, weak, compare or profile mirrors its flags",
                         who, often);
    else if (mode == MODE_STABILITY || overridden)
        translation_warn(translation, NULL, "mode", "", "in %s mode %s gets %s",
                         import_mode_names[mode], who, often);
    else
        translation_warn(translation, NULL, "mode", "",
                         "in %s mode %s is timed once, whatever repetitions, outliers_count and "
                         "ranges_count say; for an interval, add --set repetitions=7",
                         import_mode_names[mode], who);
}

json_object *campaign_assemble(struct translation *translation, struct oneview_run *runs,
                               size_t count)
{
    enum import_mode mode = translation->import->mode;
    size_t used = mode == MODE_STABILITY || mode == MODE_PROFILE ? 1 : count;
    for (size_t i = 0; i < used && !translation->failed; i++)
        translate_run(&runs[i]);
    if (translation->failed)
        return NULL;
    state_mode(runs, count, used);
    warn_of_campaign_keys(runs, used);

    AUTO_JSON json_object *top =
        document_placed(json_object_new_object(), document_place(runs->document));
    put(top, "name", experiment_name(runs));
    move_shared(runs, used, NULL, top);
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
