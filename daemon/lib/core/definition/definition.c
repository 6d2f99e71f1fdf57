#include "core/definition/definition.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/definition/document.h"
#include "core/definition/preset.h"
#include "core/definition/schema.h"
#include "core/definition/sizes.h"
#include "core/syntax/shell.h"
#include "core/syntax/tokens.h"

#include <string.h>

static int override_variant(json_object *variants, const char *key, json_object *value,
                            struct error *err)
{
    if (string_starts(key, "*.") && list_length(variants)) {
        for (struct branch each = {0}; document_next(variants, &each);)
            if (definition_override(each.node, key + 2, value ? document_copy(value) : NULL, err) <
                0)
                return -1;
        return 0;
    }
    /* A variant's name may have dots of its own. */
    for (const char *dot = key; (dot = strchr(dot, '.')); dot++) {
        AUTO_FREE char *name = xstrndup(key, (size_t)(dot - key));
        for (struct branch each = {0}; document_next(variants, &each);)
            if (string_equals(field_text(each.node, "name"), name))
                return definition_override(each.node, dot + 1, json_object_get(value), err);
    }
    return error_set(err, ERROR_INVALID, "no variant matches; write variants.NAME.KEY=VALUE");
}

static int override_in(json_object *map, const struct schema *schema, const char *key,
                       json_object *value, struct error *err)
{
    const char *dot = strchr(key, '.');
    AUTO_FREE char *head = xstrndup(key, dot ? (size_t)(dot - key) : strlen(key));
    const struct schema *inner = !schema        ? NULL
                                 : schema->item ? schema->item
                                                : schema_member(schema, head);
    const char *name = inner && inner->name ? inner->name : head;
    if (schema == &campaign_schema && !inner && !dot &&
        (size_name(key) || field(field(map, "parameters"), key))) {
        AUTO_FREE char *full = schema_path("parameters", parameter_name(key));
        return override_in(map, schema, full, value, err);
    }
    if (!dot) {
        if (value)
            put(map, name, json_object_get(value));
        else if (inner)
            json_object_object_del(map, name);
        else
            return error_set(err, ERROR_INVALID, "there is no key '%s' to remove", name);
        return 0;
    }
    if (schema == &campaign_schema && string_equals(name, "variants"))
        return override_variant(field(map, name), dot + 1, value, err);
    if (!is_map(field(map, name))) {
        if (!value)
            return 0;
        put(map, name, document_placed(json_object_new_object(), document_place(value)));
    }
    return override_in(field(map, name), inner, dot + 1, value, err);
}

int definition_override(json_object *definition, const char *key, json_object *value,
                        struct error *err)
{
    AUTO_JSON json_object *owned = value;
    return override_in(definition, &campaign_schema, key, owned, err);
}

bool variant_has_own(json_object *variant, const char *key)
{
    AUTO_FREE char *head = xstrndup(key, strcspn(key, "."));
    const struct schema *schema = schema_member(&campaign_schema, head);
    if (schema &&
        (string_equals(schema->name, "name") || string_equals(schema->name, "description")))
        return false;
    if (schema && schema->otherwise)
        return field(variant, schema->name) != NULL;
    AUTO_JSON json_object *without = document_copy(variant);
    struct error err;
    return definition_override(without, key, NULL, &err) == 0 &&
           !json_object_equal(without, variant);
}

static json_object *share_members(json_object *target, json_object *source)
{
    json_object_object_foreach (source, key, member)
        put(target, key, json_object_get(member));
    return document_placed(target, document_place(source));
}

json_object *definition_with_variant(json_object *definition, json_object *variant)
{
    json_object *merged = share_members(json_object_new_object(), definition);
    json_object_object_del(merged, "variants");
    json_object_object_del(merged, "name");
    json_object_object_del(merged, "description");
    if (!variant)
        return merged;
    json_object_object_foreach (variant, key, member) {
        json_object *base = field(merged, key);
        if (is_map(member) && is_map(base) && !schema_member(&campaign_schema, key)->otherwise)
            put(merged, key, share_members(share_members(json_object_new_object(), base), member));
        else
            put(merged, key, json_object_get(member));
    }
    return document_placed(merged, document_place(variant));
}

json_object *command_with_program(json_object *command, const char *program, struct error *err)
{
    if (!is_text(command)) {
        json_object *words = command ? document_copy(command) : json_object_new_array();
        json_object_array_put_idx(words, 0, json_object_new_string(program));
        return words;
    }
    const char *text = document_text(command);
    struct token first = token_next(text + strspn(text, " \t\n"));
    while (token_is_assignment(first))
        first = token_next(first.end);
    AUTO_FREE char *word = token_text(first);
    if (first.kind != TOKEN_WORD || shell_only_has(word))
        return document_refuse(
            command, err,
            "the command starts with '%.100s', not with its program; move what comes "
            "before that to before_each, setup or directory",
            word);
    AUTO_TEXT struct text swapped = {0};
    text_append_bytes(&swapped, text, (size_t)(first.start - text));
    shell_quote(&swapped, program);
    text_append(&swapped, first.end);
    return placed_text(swapped.data, document_place(command));
}

int definition_swap_program(json_object *definition, const char *program, struct error *err)
{
    if (!put(definition, "command",
             command_with_program(field(definition, "command"), program, err)))
        return -1;
    for (struct branch each = {0}; document_next(field(definition, "variants"), &each);)
        if (field(each.node, "command") && definition_swap_program(each.node, program, err) < 0)
            return -1;
    return 0;
}

/* ---- Paths ---- */

static void anchor(json_object *node, const char *base, struct arena *arena,
                   struct warning_list *warnings)
{
    for (struct branch each = {0}; document_next(node, &each);)
        anchor(each.node, base, arena, warnings);
    const char *path = document_text(node);
    if (!is_text(node) || strchr(path, '\n') || string_starts(path, "{{run_dir}}") ||
        string_starts(path, "{{build_dir}}"))
        return;
    if (string_starts(path, "{{"))
        add_warning(arena, warnings, "relative", "%s: if %s is a relative path, it started at %s",
                    document_place(node), path, base);
    else
        json_object_set_string(node, arena_keep(arena, path_join(base, path)));
}

static void anchor_paths(json_object *definition, const char *base, struct arena *arena,
                         struct warning_list *warnings)
{
    static const char *const paths[] = {"directory",      "hostfile",   "fingerprint",
                                        "slurm.script",   "stage.link", "stage.copy",
                                        "stage.template", "outputs"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        anchor(document_at(definition, paths[i]), base, arena, warnings);
    if (is_list(field(definition, "freeze")))
        anchor(field(definition, "freeze"), base, arena, warnings);
    for (struct branch each = {0}; document_next(field(definition, "variants"), &each);)
        anchor_paths(each.node, base, arena, warnings);
}

void definition_anchor(json_object *definition, const char *base, struct arena *arena,
                       struct warning_list *warnings)
{
    if (!field(definition, "directory"))
        put_text(definition, "directory", ".");
    json_object *preset = document_at(definition, "preset.name");
    if (preset_is_path(document_text(preset)))
        json_object_set_string(preset, arena_keep(arena, path_join(base, document_text(preset))));
    AUTO_FREE char *escaped = placeholder_escape(base);
    anchor_paths(definition, escaped, arena, warnings);
}

/* ---- Names ---- */

enum { LONGEST_NAME = 128 };

static bool is_forbidden(char byte)
{
    return (unsigned char)byte < ' ' || strchr("/:@\x7f", byte);
}

static int check_name(const char *name, struct error *err)
{
    if (!*name || strlen(name) > LONGEST_NAME || *name == '-' || !name[strspn(name, ".")])
        return error_set(
            err, ERROR_INVALID,
            "'%.200s' will not do; use 1 to %d characters, starting with a letter or digit", name,
            LONGEST_NAME);
    for (const char *at = name; *at; at++)
        if (is_forbidden(*at))
            return error_set(err, ERROR_INVALID,
                             "'%s' will not do; leave out / : @ and control characters", name);
    return 0;
}

int check_experiment_name(const char *name, struct error *err)
{
    if (*name && (!name[strspn(name, "0123456789")] || string_equals(name, "last")))
        return error_set(err, ERROR_INVALID, "'%.200s' already names a campaign; add a word to it",
                         name);
    return check_name(name, err);
}

int check_tag(const char *tag, struct error *err)
{
    double age = 0;
    if (string_equals(tag, "previous") ||
        (parse_duration(tag, &age) && tag[strspn(tag, "0123456789.")]))
        return error_set(err, ERROR_INVALID,
                         "NAME@%.200s already means an earlier campaign; choose another tag", tag);
    return check_name(tag, err);
}

char *experiment_name_from(const char *path)
{
    const char *start = path_basename(path);
    const char *dot = strrchr(start, '.');
    char *name = xstrndup(start, dot && dot != start ? (size_t)(dot - start) : strlen(start));
    for (char *at = name; *at; at++)
        if (is_forbidden(*at))
            *at = '-';
    struct error err;
    if (check_experiment_name(name, &err) == 0)
        return name;
    AUTO_FREE char *unfit = name;
    return xformat("experiment%s%.100s", *unfit && *unfit != '-' ? "-" : "", unfit);
}
