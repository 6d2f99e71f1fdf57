/* environment.c - environment_variables, envv_NAME and unset_envv. */
#include "formats/oneview/translation.h"

#include "core/definition/document.h"
#include "core/syntax/shell.h"

#include <ctype.h>
#include <string.h>

static bool is_name(const char *name)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    return length && !name[length] && !isdigit((unsigned char)*name);
}

/* No value removes the variable. */
static void set_variable(struct oneview_run *run, json_object *origin, const char *name,
                         json_object *value)
{
    if (!is_name(name)) {
        translation_refuse(run->translation, origin,
                           "'%.100s' cannot name a variable; use letters, digits and _", name);
    } else if (value && !is_text(value)) {
        translation_refuse(run->translation, origin, "the variable %.100s takes one value", name);
    } else {
        json_object_object_del(value ? run->unset : run->variables, name);
        put(value ? run->variables : run->unset, name, json_object_get(value ? value : origin));
    }
}

static void gather_entry(struct oneview_run *run, json_object *entry, json_object *own)
{
    const char *name = field_text(entry, "name");
    if (!name || json_object_object_length(entry) > (field(entry, "value") ? 2 : 1)) {
        translation_refuse(run->translation, entry,
                           "each entry of environment_variables has a name and a value, and "
                           "nothing else");
        return;
    }
    set_variable(run, entry, name, field(entry, "value"));
    put_from(map_within(own, name, entry), "value", entry);
}

void environment_gather(struct oneview_run *run, json_object *unset, json_object *variables,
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
            translation_warn(run->translation, value, "repeated-key", name,
                             "%.100s is in environment_variables too; envv_%.100s counts", name,
                             name);
        set_variable(run, value, name, value);
    }
}

/* ONE View writes NAME=VALUE on a shell's line, so the shell removes quotes and expands $PATH. */
static void translate_variable(struct oneview_run *run, const char *name, json_object *node,
                               struct text *exports)
{
    const char *value = document_text(node);
    AUTO_FREE char *line = xformat("x %s", value);
    AUTO_STRINGS struct strings words = {0};
    bool plain = shell_split(line, &words);
    bool expands = !plain && (strpbrk(value, "$`") || *value == '~');
    AUTO_FREE char *text =
        run_text(run, node, plain && words.count == 2 ? words.items[1] : value, expands);
    if (expands)
        text_printf(exports, "%sexport %s=%s", exports->length ? "\n" : "", name, text);
    else
        put(map_within(run->document, "environment", node), name, placed_like(node, text));
}

void environment_translate(struct oneview_run *run)
{
    AUTO_TEXT struct text exports = {0};
    json_object_object_foreach (run->variables, name, value)
        translate_variable(run, name, value, &exports);
    if (exports.length)
        put(run->document, "setup", placed_like(run->settings, exports.data));
    json_object_object_foreach (run->unset, removed, origin) {
        /* It is always set, from `threads`. */
        if (!string_equals(removed, "OMP_NUM_THREADS"))
            list_add(list_within(run->document, "unset", origin), placed_like(origin, removed));
    }
}
