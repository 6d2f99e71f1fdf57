#include "formats/common/input.h"

#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/syntax/shell.h"

#include <ctype.h>
#include <iconv.h>
#include <magic.h>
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

/* ---- The text, as editors save it ---- */

const char *line_after(const char *at)
{
    at = strchrnul(at, '\n');
    return at + (*at == '\n');
}

/* On failure, `converted` holds what came before the fault. */
static bool convert(const char *encoding, const char *bytes, size_t length, struct text *converted)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = 3 * length + 1;
    AUTO_FREE char *buffer = xcalloc(room, 1);
    char *from = (char *)bytes;
    char *to = buffer;
    iconv(converter, &from, &length, &to, &room);
    iconv_close(converter);
    text_append_bytes(converted, buffer, (size_t)(to - buffer));
    return length == 0;
}

/* As iconv knows it, or a word such as "binary". Fewer than two bytes are that to libmagic. */
static char *charset_of(const char *bytes, size_t length)
{
    magic_t magic = magic_open(MAGIC_MIME_ENCODING | MAGIC_NO_CHECK_SOFT | MAGIC_NO_CHECK_CDF);
    magic_load(magic, "/dev/null");
#ifdef MAGIC_PARAM_ENCODING_MAX
    /* Since release 5.40 it otherwise looks at only the first 64 KiB. */
    magic_setparam(magic, MAGIC_PARAM_ENCODING_MAX, &length);
#endif
    const char *name = length > 1 ? magic_buffer(magic, bytes, length) : "us-ascii";
    char *copy = xstrdup(name ? name : "binary");
    magic_close(magic);
    return copy;
}

/* Warns of Latin-1, or says where and why the bytes could not be converted. */
static int report(const char *bytes, size_t length, bool converted, const char *file,
                  json_object *warnings, struct error *err)
{
    AUTO_TEXT struct text valid = {0};
    text_append_utf8(&valid, bytes, length);
    size_t at = 0;
    while (at < length && bytes[at] == valid.data[at] &&
           (converted || !iscntrl((unsigned char)bytes[at]) || isspace((unsigned char)bytes[at])))
        at++;
    int line = line_number(bytes, bytes + at);
    if (at == length || (unsigned char)bytes[at] < 0x80)
        return refuse_line(err, file, line,
                           "the file is of no known format, as it has a NUL or a control "
                           "character; if it is text, save it as UTF-8; " IMPORT_FORMATS);
    size_t beyond_ascii = 0;
    for (size_t i = 0; i < length; i++)
        beyond_ascii += (unsigned char)bytes[i] >= 0x80;
    /* Each byte that is not UTF-8 has become three. Any other would be misread as Latin-1. */
    if (!converted || valid.length != length + 2 * beyond_ascii)
        return refuse_line(
            err, file, line,
            "this line is not UTF-8, and the file is not Latin-1 either; save it as UTF-8");
    warning_add(warnings, "encoding", "%s:%d: the file is not UTF-8, so it is read as Latin-1",
                file, line);
    return 0;
}

int encoding_decode(const char *bytes, size_t length, const char *file, json_object *warnings,
                    struct text *decoded, struct error *err)
{
    AUTO_TEXT struct text text = {0};
    AUTO_FREE char *charset = charset_of(bytes, length);
    bool converted = convert(charset, bytes, length, &text);
    if (!converted && string_starts(charset, "utf-16"))
        return refuse_line(err, file,
                           line_number(text_string(&text), text_string(&text) + text.length),
                           "its UTF-16 is cut short or damaged; save it as UTF-8");
    if ((!converted || string_equals(charset, "iso-8859-1")) &&
        report(bytes, length, converted, file, warnings, err) < 0)
        return -1;

    const char *at = text_string(&text);
    at += string_starts(at, "\xef\xbb\xbf") ? 3 : 0;
    text_append(decoded, "");
    for (; *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            text_append_bytes(decoded, *at == '\r' ? "\n" : at, 1);
    return 0;
}

void encoding_drop_fence(struct text *text)
{
    const char *opening =
        string_starts(text->data, "```") ? text->data : strstr(text->data, "\n```");
    const char *closing = opening ? strstr(opening + 1, "\n```") : NULL;
    if (closing && !closing[strspn(closing, "` \t\n")])
        text_truncate(text, (size_t)(closing + 1 - text->data));
}

/* ---- Documents ---- */

json_object *document_within(json_object *map, const char *key, const char *place)
{
    return field(map, key) ? field(map, key)
                           : put(map, key, document_placed(json_object_new_object(), place));
}

/* The map that `*path` leads into. Leaves the key within it in `*path`. */
static json_object *parent_of(json_object *map, const char **path, const char *place)
{
    const char *dot = strchr(*path, '.');
    if (!dot)
        return map;
    AUTO_FREE char *name = xstrndup(*path, (size_t)(dot - *path));
    *path = dot + 1;
    return document_within(map, name, place);
}

json_object *document_set(json_object *map, const char *path, const char *place, const char *text)
{
    map = parent_of(map, &path, place);
    return put(map, path, document_placed(json_object_new_string(text), place));
}

json_object *document_add(json_object *map, const char *path, const char *place, const char *text)
{
    map = parent_of(map, &path, place);
    if (!field(map, path))
        put(map, path, document_placed(json_object_new_array(), place));
    return list_add(field(map, path), document_placed(json_object_new_string(text), place));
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

char *import_map_paths(const struct import *import, const char *text, bool for_shell)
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
    AUTO_FREE char *mapped = import_map_paths(import, document_text(node), type == SCHEMA_SHELL);
    if (!string_equals(mapped, document_text(node)))
        json_object_set_string(node, mapped);
}

void import_map_definition(const struct import *import, json_object *definition)
{
    if (import->path_maps.count)
        map_node(import, &campaign_schema, definition);
}
