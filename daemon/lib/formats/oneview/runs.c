/* runs.c - give keys today's names, and variants what they inherit from the base run. */
#include "formats/oneview/translation.h"

#include "core/syntax/tokens.h"
#include "formats/oneview/keys.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

/* ---- environment_variables, envv_NAME and unset_envv ---- */

/* No value removes the variable. */
static void set_variable(struct oneview_run *run, json_object *origin, const char *name,
                         json_object *value)
{
    if (!*name || name[strspn(name, NAME_BYTES)] || isdigit((unsigned char)*name)) {
        run_refuse(run, origin, "'%.100s' cannot name a variable; use letters, digits and _", name);
    } else if (value && !is_text(value)) {
        run_refuse(run, origin, "the variable %.100s takes one value", name);
    } else {
        json_object_object_del(value ? run->unset : run->variables, name);
        put(value ? run->variables : run->unset, name, json_object_get(value ? value : origin));
    }
}

static void gather_entry(struct oneview_run *run, json_object *entry, json_object *own)
{
    const char *name = field_text(entry, "name");
    if (!name || json_object_object_length(entry) > (field(entry, "value") ? 2 : 1)) {
        run_refuse(run, entry,
                   "each entry of environment_variables has a name and a value, and "
                   "nothing else");
        return;
    }
    set_variable(run, entry, name, field(entry, "value"));
    put_from(map_within(own, name, entry), "value", entry);
}

/* Applies one table's variables over those that the run has inherited. */
static void environment_gather(struct oneview_run *run, json_object *unset, json_object *variables,
                               json_object *shorthands)
{
    for (size_t i = 0; i < list_length(unset); i++)
        set_variable(run, unset, document_text(list_item(unset, i)), NULL);
    if (!is_list(unset) && !setting_is_empty(unset))
        set_variable(run, unset, document_text(unset), NULL);

    AUTO_JSON json_object *own = json_object_new_object();
    for (size_t i = 0; i < list_length(variables); i++)
        gather_entry(run, list_item(variables, i), own);
    if (field(variables, "name") || *document_text(variables)) {
        gather_entry(run, variables, own);
    } else if (is_map(variables)) {
        json_object_object_foreach (variables, name, value)
            set_variable(run, value, name, value);
    }
    json_object_object_foreach (shorthands, name, value) {
        if (field(own, name) && !json_object_equal(field(field(own, name), "value"), value))
            run_warn(run, value, "repeated-key", name,
                     "%.100s is in environment_variables too; envv_%.100s counts", name, name);
        set_variable(run, value, name, value);
    }
}

/* ---- Runs ---- */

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

static void warn_unknown(const struct oneview_run *run, const char *name, json_object *value)
{
    if (!run_would_warn(run, "unknown-key", name))
        return;
    const char *nearest = oneview_key_nearest(name);
    bool is_variable =
        !nearest && *name && !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
    if (is_variable)
        nearest = run_format(run, VARIABLE_PREFIX "%.100s", name);
    run_warn(run, value, "unknown-key", name, "%.100s is no key of ONE View, so it is ignored%s",
             name, nearest ? run_format(run, "; did you mean %s?", nearest) : "");
}

static void note_bookkeeping(const struct oneview_run *run, const char *name)
{
    enum { MOST_NAMED = 40 };
    struct texts *names = &run->translation->bookkeeping;
    if (names->count < MOST_NAMED && !FIND(*names, name))
        *APPEND(run->translation->arena, names) = name;
}

/* Adds the table's own settings to `own`. Its variables go straight into the run. */
static void read_own(struct oneview_run *run, json_object *table, bool in_variant, json_object *own)
{
    AUTO_JSON json_object *shorthands = json_object_new_object();
    json_object_object_foreach (table, name, value) {
        const struct oneview_key *key = oneview_key_find(name, in_variant);
        if (key ? key->role == KEY_OF_BOOKKEEPING : *name == '_' || *name == '#') {
            note_bookkeeping(run, name);
        } else if (!key && oneview_key_known(name)) {
            put(shorthands, name + strlen(VARIABLE_PREFIX), json_object_get(value));
        } else if (!key) {
            warn_unknown(run, name, value);
        } else if (in_variant && key->role == KEY_OF_CAMPAIGN) {
            run_warn(run, value, "campaign-key", name,
                     "%s holds for the whole experiment, so a variant's is ignored", name);
        } else {
            AUTO_JSON json_object *earlier = json_object_get(field(own, key->name));
            if (!json_object_equal(put(own, key->name, trimmed(value)), earlier) && earlier)
                run_warn(run, value, "repeated-key", key->name,
                         "%s is given twice, under two names; this one counts", key->name);
        }
    }
    environment_gather(run, field(own, "unset_envv"), field(own, "environment_variables"),
                       shorthands);
}

static struct oneview_run new_run(struct translation *translation, json_object *table)
{
    struct oneview_run run = {.translation = translation};
    json_object **maps[] = {&run.settings, &run.variables, &run.unset, &run.tags, &run.document};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        *maps[i] = list_add(translation->documents,
                            document_placed(json_object_new_object(), document_place(table)));
    return run;
}

/* ONE View's templates say that a variant starts these from 1, not from the base run's. */
static void reset_counts(struct oneview_run *run, json_object *own)
{
    FOR_EACH_PART (key, "number_processes number_nodes number_processes_per_node omp_num_threads",
                   " ") {
        int inherited = setting_count(run, key, 1, 0);
        if (!inherited || field(own, key))
            continue;
        bool is_threads = string_equals(key, "omp_num_threads");
        bool overruled = is_threads && field(run->variables, "OMP_NUM_THREADS");
        if (inherited > 1 && !overruled)
            run_warn(run, run->settings, "count-not-inherited", key,
                     "a variant without %s gets 1, as in ONE View, and not the base run's %d; give "
                     "it one",
                     key, inherited);
        if (is_threads && !overruled)
            set_like(run->settings, key, run->settings, "1");
        else
            json_object_object_del(run->settings, key);
    }
}

static struct oneview_run variant_of(const struct oneview_run *base, json_object *entry)
{
    struct oneview_run run = new_run(base->translation, entry);
    inherit(run.settings, base->settings);
    inherit(run.variables, base->variables);
    inherit(run.unset, base->unset);
    json_object_object_del(run.settings, "comments");
    json_object_object_del(run.settings, "base_run_name");
    if (!is_map(entry) && !(is_list(entry) && !list_length(entry)))
        run_refuse(base, entry, "each entry of multiruns_params must be a table of settings");
    AUTO_JSON json_object *own = json_object_new_object();
    if (is_map(entry))
        read_own(&run, entry, true, own);
    reset_counts(&run, own);
    json_object *inherited = member_as(base, base->settings, "script_variables", json_type_object);
    json_object *given = member_as(base, own, "script_variables", json_type_object);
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

struct oneview_runs runs_gather(struct translation *translation, json_object *columns)
{
    struct oneview_runs runs = {0};
    for (size_t i = 0; i < list_length(columns); i++) {
        struct oneview_run *run = APPEND(translation->arena, &runs);
        *run = new_run(translation, list_item(columns, i));
        read_own(run, list_item(columns, i), false, run->settings);
    }
    assert(runs.items);
    const struct oneview_run base = *runs.items;
    /* A report's further columns are its variants, resolved. */
    json_object *entries = member_as(&base, base.settings, "multiruns_params", json_type_array);
    size_t size = inherited_size(&base);
    for (size_t i = runs.count - 1; i < list_length(entries) && run_admit(&base, entries, size);
         i++)
        *APPEND(translation->arena, &runs) = variant_of(&base, list_item(entries, i));
    struct texts names = translation->bookkeeping;
    AUTO_FREE char *internal =
        strings_join(&(struct strings){(char **)names.items, .count = names.count}, ", ");
    if (*internal)
        run_warn(&base, NULL, "bookkeeping", "",
                 "ONE View's internal values set nothing, and are left out: %s", internal);
    return runs;
}
