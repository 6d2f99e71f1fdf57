/* profiler.c - keys that our own profile can serve are translated; the rest is kept for MAQAO. */
#include "formats/oneview/translation.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/definition/document.h"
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
    bool is_name =
        *key && !isdigit((unsigned char)*key) && !string_is_listed(key, strlen(key), keywords);
    for (const char *at = key; *at; at++)
        is_name = is_name && (isalnum((unsigned char)*at) || *at == '_');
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
    if (is_number(text) || string_equals(text, "true") || string_equals(text, "false")) {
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

static json_object *plain_text(struct oneview_run *run, json_object *origin, const char *text)
{
    AUTO_FREE char *escaped = run_text(run, origin, text, false);
    return placed_like(origin, escaped);
}

static bool translate_moment(struct oneview_run *run, const char *key, json_object *node)
{
    const char *unit = setting_text(run->translation, node, "unit");
    const char *value = setting_text(run->translation, node, "value");
    double amount = 0;
    if (string_equals(unit, "none"))
        return true;
    if ((!string_equals(unit, "s") && !string_equals(unit, "p")) || !parse_real(value, &amount))
        return false;
    AUTO_FREE char *text = xformat("%s%s", value, *unit == 's' ? "s" : "%");
    if (amount > 0)
        put(profile_of(run), key + strlen("profile_"), placed_like(node, text));
    return true;
}

static bool translate_filter(struct oneview_run *run, const char *key, json_object *node)
{
    int type = string_index(setting_text(run->translation, node, "type"), filter_type_names,
                            FILTER_ALL + 1);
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
    AUTO_FREE char *threshold = xformat("%s%s", number, in_seconds ? "s" : "%");
    put(profile_of(run), of_threads ? "thread_threshold" : "function_threshold",
        placed_like(node, threshold));
    return true;
}

static bool add_texts(struct oneview_run *run, json_object *map, const char *key, json_object *node)
{
    for (size_t i = 0; i < (is_list(node) ? list_length(node) : 1); i++) {
        json_object *item = is_list(node) ? list_item(node, i) : node;
        if (!is_text(item))
            return false;
        if (*document_text(item))
            list_add(list_within(map, key, node), plain_text(run, item, document_text(item)));
    }
    return true;
}

static bool translate_libraries(struct oneview_run *run, const char *key, json_object *node)
{
    (void)key;
    return add_texts(run, profile_of(run), "libraries", node);
}

static bool add_category(struct oneview_run *run, const char *label, json_object *libraries)
{
    AUTO_FREE char *name = xstrdup(label);
    for (char *at = name; *at; at++)
        if ((unsigned char)*at < 0x80 && !isalnum((unsigned char)*at) && !strchr(".-+/", *at))
            *at = '_';
    return *name &&
           add_texts(run, map_within(profile_of(run), "categories", libraries), name, libraries);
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
    json_object *libraries = field(run->settings, "external_libraries");
    for (size_t i = 0; i < list_length(libraries); i++) {
        json_object *library = list_item(libraries, i);
        AUTO_JSON json_object *name = placed_like(library, path_basename(document_text(library)));
        if (!field(grouped, document_text(name)))
            add_category(run, document_text(name), name);
    }
}

static bool translate_categories(struct oneview_run *run, const char *key, json_object *node)
{
    (void)key;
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

static bool translate_counters(struct oneview_run *run, const char *key, json_object *node)
{
    (void)key;
    bool understood = is_list(node);
    for (size_t i = 0; i < list_length(node); i++) {
        json_object *entry = list_item(node, i);
        AUTO_FREE char *names = xstrdup(document_text(field(entry, "names")));
        understood &= *names && !string_equals(field_text(entry, "sudo_mode"), "true");
        char *rest = NULL;
        for (char *name = strtok_r(names, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
            list_add(list_within(profile_of(run), "events", node), plain_text(run, entry, name));
    }
    return understood;
}

static const struct {
    const char *key;
    bool (*translate)(struct oneview_run *run, const char *key, json_object *node);
} served[] = {
    {"profile_start", translate_moment},
    {"profile_stop", translate_moment},
    {"filter", translate_filter},
    {"object_coverage_threshold", translate_threshold},
    {"thread_filter_threshold", translate_threshold},
    {"external_libraries", translate_libraries},
    {"custom_categories", translate_categories},
    {"additional_hwc", translate_counters},
};

void profiler_translate(struct oneview_run *run)
{
    json_object *profile = map_within(run->document, "profile", run->settings);
    put(profile, "tool", placed_like(profile, "maqao"));
    put(profile, "fallback", placed_like(profile, "true"));
    AUTO_JSON json_object *kept =
        document_placed(json_object_new_object(), document_place(profile));
    json_object_object_foreach (run->settings, name, node) {
        const struct oneview_key *key = oneview_key_find(name, true);
        if (key->role != KEY_OF_PROFILER || setting_is_empty(node))
            continue;
        AUTO_TEXT struct text lua = {0};
        write_lua(&lua, node);
        bool done = string_equals(lua.data, key->usual);
        for (size_t i = 0; i < COUNT_OF(served) && !done; i++)
            done = string_equals(name, served[i].key) && served[i].translate(run, name, node);
        AUTO_FREE char *mapped = import_map_paths(run->translation->import, lua.data);
        if (!done)
            put(kept, name, placed_like(node, mapped));
    }
    if (json_object_object_length(kept))
        put(profile, "maqao", json_object_get(kept));
}
