/* runs.c - give keys today's names, and variants what they inherit from the base run. */
#include "formats/oneview/translation.h"

#include "core/definition/document.h"
#include "formats/oneview/keys.h"

#include <stdlib.h>
#include <string.h>

static void inherit(json_object *target, json_object *source)
{
    json_object_object_foreach (source, key, value)
        put(target, key, json_object_get(value));
}

static json_object *trimmed(json_object *node)
{
    if (!is_text(node))
        return json_object_get(node);
    const char *text = document_text(node) + strspn(document_text(node), " \t\n");
    size_t length = strlen(text);
    while (length && strchr(" \t\n", text[length - 1]))
        length--;
    return document_placed(json_object_new_string_len(text, (int)length), document_place(node));
}

static void warn_unknown(struct translation *translation, const char *name, json_object *value)
{
    if (!translation_would_warn(translation, "unknown-key", name))
        return;
    const char *nearest = oneview_key_nearest(name);
    bool is_variable =
        !nearest && *name && !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
    AUTO_FREE char *hint = nearest ? xformat("; did you mean %s?", nearest)
                           : is_variable
                               ? xformat("; did you mean " VARIABLE_PREFIX "%.100s?", name)
                               : xstrdup("");
    translation_warn(translation, value, "unknown-key", name,
                     "%.100s is no key of ONE View, so it is ignored%s", name, hint);
}

static void note_bookkeeping(struct translation *translation, const char *name)
{
    enum { MOST_NAMED = 40 };
    struct strings *names = &translation->bookkeeping;
    if (names->count < MOST_NAMED && !strings_contain(names, name))
        strings_add(names, name);
}

/* Returns the table's own settings. Its variables go straight into the run. */
static json_object *read_own(struct oneview_run *run, json_object *table, bool in_variant)
{
    struct translation *translation = run->translation;
    json_object *own = json_object_new_object();
    AUTO_JSON json_object *shorthands = json_object_new_object();
    json_object_object_foreach (table, name, value) {
        const struct oneview_key *key = oneview_key_find(name, in_variant);
        if (key ? key->role == KEY_OF_BOOKKEEPING : *name == '_' || *name == '#') {
            note_bookkeeping(translation, name);
        } else if (!key && oneview_key_known(name)) {
            put(shorthands, name + strlen(VARIABLE_PREFIX), json_object_get(value));
        } else if (!key) {
            warn_unknown(translation, name, value);
        } else if (in_variant && key->role == KEY_OF_CAMPAIGN) {
            translation_warn(translation, value, "campaign-key", name,
                             "%s holds for the whole experiment, so a variant's is ignored", name);
        } else {
            AUTO_JSON json_object *earlier = json_object_get(field(own, key->name));
            if (!json_object_equal(put(own, key->name, trimmed(value)), earlier) && earlier)
                translation_warn(translation, value, "repeated-key", key->name,
                                 "%s is given twice, under two names; this one counts", key->name);
        }
    }
    environment_gather(run, field(own, "unset_envv"), field(own, "environment_variables"),
                       shorthands);
    return own;
}

static struct oneview_run new_run(struct translation *translation, json_object *table)
{
    return (struct oneview_run){
        .translation = translation,
        .settings = document_placed(json_object_new_object(), document_place(table)),
        .variables = json_object_new_object(),
        .unset = json_object_new_object(),
        .tags = json_object_new_object(),
        .document = document_placed(json_object_new_object(), document_place(table)),
    };
}

static struct oneview_run whole_run(struct translation *translation, json_object *table)
{
    struct oneview_run run = new_run(translation, table);
    AUTO_JSON json_object *own = read_own(&run, table, false);
    inherit(run.settings, own);
    return run;
}

/* ONE View's templates say that a variant starts these from 1, not from the base run's. */
static void reset_counts(struct oneview_run *run, json_object *own)
{
    static const char *const counts[] = {"number_processes", "number_nodes",
                                         "number_processes_per_node", "omp_num_threads"};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        int inherited = setting_count(run->translation, run->settings, counts[i], 1, 0);
        if (!inherited || field(own, counts[i]))
            continue;
        bool is_threads = string_equals(counts[i], "omp_num_threads");
        if (is_threads && field(run->variables, "OMP_NUM_THREADS")) {
            json_object_object_del(run->settings, counts[i]);
            continue;
        }
        if (inherited > 1)
            translation_warn(run->translation, run->settings, "count-not-inherited", counts[i],
                             "a variant without %s gets 1, as in ONE View, and not the base run's "
                             "%d; give it one",
                             counts[i], inherited);
        if (is_threads)
            put(run->settings, counts[i], placed_like(run->settings, "1"));
        else
            json_object_object_del(run->settings, counts[i]);
    }
}

static struct oneview_run variant_of(const struct oneview_run *base, json_object *entry)
{
    struct translation *translation = base->translation;
    struct oneview_run run = new_run(translation, entry);
    inherit(run.settings, base->settings);
    inherit(run.variables, base->variables);
    inherit(run.unset, base->unset);
    json_object_object_del(run.settings, "comments");
    json_object_object_del(run.settings, "base_run_name");
    if (!is_map(entry) && !(is_list(entry) && !list_length(entry)))
        translation_refuse(translation, entry,
                           "each entry of multiruns_params must be a table of settings");
    AUTO_JSON json_object *own =
        is_map(entry) ? read_own(&run, entry, true) : json_object_new_object();
    reset_counts(&run, own);
    json_object *inherited = setting_map(translation, base->settings, "script_variables");
    json_object *given = setting_map(translation, own, "script_variables");
    inherit(run.settings, own);
    if (inherited) {
        json_object_object_del(run.settings, "script_variables");
        inherit(map_within(run.settings, "script_variables", inherited), inherited);
        inherit(field(run.settings, "script_variables"), given ? given : inherited);
    }
    return run;
}

/* What a variant costs before any of it is read. */
static size_t inherited_size(const struct oneview_run *base)
{
    enum { OF_ANY_RUN = 800 };
    size_t size = OF_ANY_RUN + strlen(json_dump(base->variables));
    json_object_object_foreach (base->settings, key, value)
        size += string_equals(key, "multiruns_params") ? 0 : strlen(json_dump(value));
    return size;
}

struct oneview_run *runs_gather(struct translation *translation, json_object *columns,
                                size_t *count)
{
    struct oneview_run *runs = NULL;
    for (*count = 0; *count < list_length(columns); ++*count) {
        runs = xgrow(runs, *count, sizeof *runs);
        runs[*count] = whole_run(translation, list_item(columns, *count));
    }
    if (!runs)
        return NULL;
    /* A report's further columns are its variants, resolved. */
    json_object *entries = setting_list(translation, runs[0].settings, "multiruns_params");
    size_t size = inherited_size(&runs[0]);
    for (; *count <= list_length(entries) && translation_admit(translation, entries, size);
         ++*count) {
        runs = xgrow(runs, *count, sizeof *runs);
        runs[*count] = variant_of(&runs[0], list_item(entries, *count - 1));
    }
    return runs;
}

void runs_free(struct oneview_run *runs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        json_object *owned[] = {runs[i].settings, runs[i].variables, runs[i].unset,
                                runs[i].tags,     runs[i].script,    runs[i].document};
        for (size_t j = 0; j < COUNT_OF(owned); j++)
            json_object_put(owned[j]);
    }
    free(runs);
}
