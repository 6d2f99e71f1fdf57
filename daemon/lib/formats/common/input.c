#include "formats/common/input.h"

#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/syntax/shell.h"

#include <string.h>

const char *const import_mode_names[MODE_COUNT] = {NULL,   "stability", "scalability",
                                                   "weak", "compare",   "profile"};

bool import_sets(json_object *overrides, const char *key)
{
    AUTO_FREE char *start = xformat("%s=", key);
    for (size_t i = 0; i < list_length(overrides); i++)
        if (string_starts(document_text(list_item(overrides, i)), start))
            return true;
    return false;
}

/* ---- Paths that belong to another machine ---- */

/* What may stand next to a path in a command, a list of paths or an option. */
#define SEPARATORS " \t\r\n\"'`=:,;|&<>()[]{}"

static bool starts_path(const char *text, const char *at)
{
    /* As in -L/opt/lib */
    if (at - text >= 2 && at[-2] == '-' && *at == '/' && (at - text == 2 || at[-3] == ' '))
        return true;
    /* After ${HOME} or {{run_dir}}, a path goes on. */
    return at == text || (strchr(SEPARATORS, at[-1]) && !strchr(")]}", at[-1]));
}

static size_t without_last_slashes(const char *path, size_t length)
{
    while (length && (path[length - 1] == '/' || path[length - 1] == '\\'))
        length--;
    return length;
}

/* The map with the longest prefix of the path at `at`, and that prefix's length. */
static const char *find_map(const struct strings *maps, const char *at, size_t *length)
{
    const char *best = NULL;
    for (size_t i = 0; i < maps->count; i++) {
        const char *map = maps->items[i];
        size_t span = without_last_slashes(map, strcspn(map, "="));
        bool matches = *map != '=' && strchr(map, '=') && *at == *map &&
                       strncmp(at, map, span) == 0 && strchr("/\\" SEPARATORS, at[span]);
        if (matches && (!best || span > *length)) {
            best = map;
            *length = span;
        }
    }
    return best;
}

static char *map_text(const struct import *import, const char *text, bool for_shell)
{
    struct text mapped = {0};
    for (const char *at = text; *at;) {
        size_t length = 0;
        const char *map = starts_path(text, at) ? find_map(&import->path_maps, at, &length) : NULL;
        if (!map) {
            text_append_char(&mapped, *at++);
            continue;
        }
        const char *replacement = strchr(map, '=') + 1;
        at += length;
        bool goes_on = *at == '/' || *at == '\\';
        size_t kept = without_last_slashes(replacement, strlen(replacement));
        AUTO_FREE char *prefix =
            xstrndup(replacement, kept || goes_on ? kept : strlen(replacement));
        if (for_shell && *prefix)
            shell_insert(&mapped, prefix);
        else
            text_append(&mapped, prefix);
        /* The rest of a Windows path follows its new prefix to this system. */
        bool windows = memchr(map, '\\', (size_t)(replacement - map)) || map[1] == ':';
        for (; goes_on && !strchr(SEPARATORS, *at); at++)
            text_append_bytes(&mapped, windows && *at == '\\' ? "/" : at, 1);
    }
    return text_take(&mapped);
}

char *import_map_paths(const struct import *import, const char *text)
{
    return map_text(import, text, false);
}

char *import_map_script(const struct import *import, const char *script)
{
    return map_text(import, script, true);
}

static void map_node(const struct import *import, const struct schema *schema, json_object *node)
{
    for (size_t i = 0; i < list_length(node); i++)
        map_node(import, schema->item, list_item(node, i));
    if (is_map(node)) {
        json_object_object_foreach (node, key, member)
            map_node(import, schema->item ? schema->item : schema_member(schema, key), member);
    }
    enum schema_type type = (schema->otherwise ? schema->otherwise : schema)->type;
    if (!is_text(node) || type == SCHEMA_PATTERN)
        return;
    AUTO_FREE char *mapped = map_text(import, document_text(node), type == SCHEMA_SHELL);
    if (!string_equals(mapped, document_text(node)))
        json_object_set_string(node, mapped);
}

void import_map_definition(const struct import *import, json_object *definition)
{
    if (import->path_maps.count)
        map_node(import, &campaign_schema, definition);
}
