/* profiler.c - keys that our own profile can serve are translated; the rest is kept for MAQAO. */
#include "formats/oneview/translation.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/syntax/tokens.h"
#include "formats/oneview/keys.h"

#include <ctype.h>
#include <string.h>

/* ---- A setting as Lua, for MAQAO to read ---- */

static void write_string(struct text *lua, const char *text)
{
    text_append_char(lua, '"');
    for (; *text; text++) {
        if ((unsigned char)*text < ' ')
            text_printf(lua, "\\%03d", *text);
        else
            text_printf(lua, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
    }
    text_append_char(lua, '"');
}

static bool is_number(const char *text)
{
    double number = 0;
    AUTO_FREE char *printed = parse_real(text, &number) ? xformat("%.14g", number) : NULL;
    return string_equals(printed, text);
}

static void write_key(struct text *lua, const char *key)
{
    static const char keywords[] =
        "and break do else elseif end false for function goto if in local nil "
        "not or repeat return then true until while";
    bool is_name = *key && !key[strspn(key, NAME_BYTES)] && !isdigit((unsigned char)*key) &&
                   !word_is_among(key, keywords);
    text_append(lua, is_name ? "" : "[");
    if (is_name || is_number(key))
        text_append(lua, key);
    else
        write_string(lua, key);
    text_append(lua, is_name ? " = " : "] = ");
}

/* Types are lost by now, so what reads as a number or a boolean is one. Keys are sorted. */
static void write_lua(struct text *lua, json_object *node)
{
    const char *text = document_text(node);
    if (is_number(text) || word_is_among(text, "true false")) {
        text_append(lua, text);
        return;
    }
    if (is_text(node)) {
        write_string(lua, text);
        return;
    }
    AUTO_STRINGS struct strings keys = {0};
    if (is_map(node)) {
        json_object_object_foreach (node, key, member) {
            (void)member;
            strings_add(&keys, key);
        }
    }
    strings_sort(&keys);
    text_append(lua, "{");
    for (size_t i = 0; i < keys.count + list_length(node); i++) {
        text_append(lua, i ? ", " : "");
        if (keys.count)
            write_key(lua, keys.items[i]);
        write_lua(lua, keys.count ? field(node, keys.items[i]) : list_item(node, i));
    }
    text_append(lua, "}");
}

/* ---- Each of these returns false if MAQAO needs the key as it is ---- */

static json_object *profile_of(struct oneview_run *run)
{
    return field(run->document, "profile");
}

static bool translate_moment(struct oneview_run *run, const char *key, json_object *node)
{
    const char *unit = member_text(run, node, "unit");
    const char *value = member_text(run, node, "value");
    double amount = 0;
    if (string_equals(unit, "none"))
        return true;
    if (!word_is_among(unit, "s p") || !parse_real(value, &amount))
        return false;
    if (amount > 0)
        set_like(profile_of(run), key + strlen("profile_"), node,
                 run_format(run, "%s%s", value, *unit == 's' ? "s" : "%"));
    return true;
}

static bool translate_filter(struct oneview_run *run, const char *key, json_object *node)
{
    int type = string_index(member_text(run, node, "type"), filter_type_names, FILTER_ALL + 1);
    double value = 0;
    if (type < 0 ||
        (type != FILTER_ALL && !(parse_real(field_text(node, "value"), &value) && value > 0)))
        return false;
    json_object *filter = map_within(profile_of(run), key, node);
    put_from(filter, "type", node);
    if (type != FILTER_ALL)
        put_from(filter, "value", node);
    return json_object_object_length(node) <= 2;
}

static bool translate_threshold(struct oneview_run *run, const char *key, json_object *node)
{
    bool of_threads = string_equals(key, "thread_filter_threshold");
    const char *text = document_text(node);
    size_t digits = strspn(text, "0123456789.e-");
    AUTO_FREE char *number = xstrndup(text, digits);
    bool in_seconds = of_threads && string_equals(text + digits, "s");
    double amount = 0;
    if (!parse_real(number, &amount) ||
        (text[digits] && !in_seconds && !string_equals(text + digits, "%")))
        return false;
    /* 0 was the default for threads until 2025. */
    if (amount <= 0 || (amount >= 100 && !in_seconds))
        return of_threads && amount == 0;
    run_set(run, of_threads ? "profile.thread_threshold" : "profile.function_threshold", node,
            run_format(run, "%s%s", number, in_seconds ? "s" : "%"));
    return true;
}

/* Adds a text, or a list of them, to the list at `path` within the profile. */
static bool add_texts(struct oneview_run *run, const char *path, json_object *node)
{
    for (size_t i = 0; i < (is_list(node) ? list_length(node) : 1); i++) {
        json_object *item = is_list(node) ? list_item(node, i) : node;
        if (!is_text(item))
            return false;
        if (*document_text(item))
            document_placed(document_add(profile_of(run), path, document_place(node),
                                         run_text(run, item, document_text(item), false)),
                            document_place(item));
    }
    return true;
}

static bool add_category(struct oneview_run *run, const char *label, json_object *libraries)
{
    AUTO_FREE char *name = xstrdup(label);
    for (char *at = name; *at; at++)
        if ((unsigned char)*at < 0x80 && !isalnum((unsigned char)*at) && !strchr(".-+/", *at))
            *at = '_';
    if (*name)
        map_within(profile_of(run), "categories", libraries);
    return *name && add_texts(run, run_format(run, "categories.%s", name), libraries);
}

/* A library belongs to one category, so those that a group names get none of their own. */
static void add_remaining_libraries(struct oneview_run *run)
{
    AUTO_JSON json_object *grouped = json_object_new_object();
    json_object *categories = field(profile_of(run), "categories");
    if (categories) {
        json_object_object_foreach (categories, name, members) {
            (void)name;
            for (size_t i = 0; i < list_length(members); i++)
                put_bool(grouped, path_basename(list_text(members, i)), true);
        }
    }
    json_object *libraries = setting(run, "external_libraries");
    for (size_t i = 0; i < list_length(libraries); i++) {
        json_object *library = list_item(libraries, i);
        AUTO_JSON json_object *name = document_placed(
            json_object_new_string(path_basename(document_text(library))), document_place(library));
        if (!field(grouped, document_text(name)))
            add_category(run, document_text(name), name);
    }
}

static bool translate_categories(struct oneview_run *run, json_object *node)
{
    bool understood = is_list(node);
    bool all_libraries = false;
    for (size_t i = 0; i < list_length(node); i++) {
        json_object *entry = list_item(node, i);
        const char *type = field_text(entry, "type");
        json_object *value = field(entry, "value");
        if (string_equals(type, "all-external-libraries"))
            all_libraries = true;
        else if (string_equals(type, "library"))
            understood &= add_category(run, path_basename(document_text(value)), value);
        else
            understood &= string_equals(type, "library_group") &&
                          add_category(run, document_text(field(entry, "name")), value);
    }
    if (all_libraries)
        add_remaining_libraries(run);
    return understood;
}

static bool translate_counters(struct oneview_run *run, json_object *node)
{
    bool understood = is_list(node);
    for (size_t i = 0; i < list_length(node); i++) {
        json_object *entry = list_item(node, i);
        const char *names = document_text(field(entry, "names"));
        understood &= *names && !string_equals(field_text(entry, "sudo_mode"), "true");
        FOR_EACH_PART (name, names, ", ")
            if (*name)
                document_placed(
                    run_add(run, "profile.events", node, run_text(run, entry, name, false)),
                    document_place(entry));
    }
    return understood;
}

static bool translate_key(struct oneview_run *run, const char *key, json_object *node)
{
    if (word_is_among(key, "profile_start profile_stop"))
        return translate_moment(run, key, node);
    if (word_is_among(key, "object_coverage_threshold thread_filter_threshold"))
        return translate_threshold(run, key, node);
    if (string_equals(key, "filter"))
        return translate_filter(run, key, node);
    if (string_equals(key, "external_libraries"))
        return add_texts(run, "libraries", node);
    if (string_equals(key, "custom_categories"))
        return translate_categories(run, node);
    return string_equals(key, "additional_hwc") && translate_counters(run, node);
}

void profiler_translate(struct oneview_run *run)
{
    run_set(run, "profile.tool", run->settings, "maqao");
    run_set(run, "profile.fallback", run->settings, "true");
    AUTO_JSON json_object *kept =
        document_placed(json_object_new_object(), document_place(run->settings));
    json_object_object_foreach (run->settings, name, node) {
        const struct oneview_key *key = oneview_key_find(name, true);
        if (key->role != KEY_OF_PROFILER || setting_is_empty(node))
            continue;
        AUTO_TEXT struct text lua = {0};
        write_lua(&lua, node);
        if (!string_equals(lua.data, key->usual) && !translate_key(run, name, node))
            set_like(kept, name, node,
                     run_keep(run, import_map_paths(run->translation->import, lua.data, false)));
    }
    if (json_object_object_length(kept))
        put(profile_of(run), "maqao", json_object_get(kept));
}
