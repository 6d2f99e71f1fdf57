#include "formats/oneview/source.h"

#include "campaign/units.h"

#include <string.h>

/* A few lines of Lua can name one table a billion times. */
enum { MOST_NODES = 100000, MOST_MIB = 4, MOST_WARNINGS = 50 };

size_t source_line(struct source *source, const char *at)
{
    size_t offset = (size_t)(at - source->text.data);
    /* The end of the file is on its last line. */
    offset -= offset && offset == source->text.length;
    while (source->counted < offset)
        source->lines += source->text.data[source->counted++] == '\n';
    while (source->counted > offset)
        source->lines -= source->text.data[--source->counted] == '\n';
    return source->lines + 1;
}

json_object *source_refuse(const struct source *source, size_t line, const char *format, ...)
{
    FORMAT_INTO(source->err->message, format);
    source->err->kind = ERROR_INVALID;
    error_prefix(source->err, "%s:%zu", source->import->file, line);
    return NULL;
}

void source_warn(struct source *source, size_t line, const char *code, const char *format, ...)
{
    if (++source->warnings > MOST_WARNINGS)
        return;
    char message[512];
    FORMAT_INTO(message, format);
    warning_add(source->import->warnings, code, "%s:%zu: %s%s", source->import->file, line, message,
                source->warnings == MOST_WARNINGS ? "; further such lines are not listed" : "");
}

void source_skip_prose(struct source *source, const char *text)
{
    size_t length = strcspn(text, "\n");
    source_warn(source, source_line(source, text), "title",
                "'%.*s' is no setting, so it is taken for a title and ignored",
                length < 200 ? (int)length : 200, text);
}

json_object *source_node(struct source *source, size_t line, json_object *node)
{
    if (++source->nodes > MOST_NODES || source->bytes > (size_t)MOST_MIB << 20) {
        json_object_put(node);
        return source_refuse(source, line,
                             "the settings have more than %d values or %d MiB; split the campaign",
                             MOST_NODES, MOST_MIB);
    }
    AUTO_FREE char *place = xformat("%s:%zu", source->import->file, line);
    return document_placed(node, place);
}

static bool admit_text(struct source *source, size_t line, const char *bytes, size_t length)
{
    AUTO_TEXT struct text valid = {0};
    text_append_utf8(&valid, bytes, length);
    source->bytes += length;
    if (valid.length != length)
        source_refuse(source, line, "'%.60s' has a NUL, or bytes that are not UTF-8", valid.data);
    return valid.length == length;
}

json_object *source_text(struct source *source, size_t line, const char *bytes, size_t length)
{
    return admit_text(source, line, bytes, length)
               ? source_node(source, line, json_object_new_string_len(bytes, (int)length))
               : NULL;
}

int source_put(struct source *source, size_t line, json_object *map, const char *key,
               json_object *value)
{
    if (!value || !admit_text(source, line, key, strlen(key))) {
        json_object_put(value);
        return -1;
    }
    if (field(map, key) && !json_object_equal(field(map, key), value))
        source_warn(source, line, "repeated-key", "%.100s is given twice; this one counts", key);
    put(map, key, value);
    return 0;
}

json_object *source_numbered(json_object *map)
{
    AUTO_JSON json_object *list = document_placed(json_object_new_array(), document_place(map));
    for (int i = 1; i <= json_object_object_length(map); i++) {
        json_object *item = field(map, format_number(i).text);
        if (!item)
            return map;
        list_add(list, json_object_get(item));
    }
    json_object_put(map);
    return json_object_get(list);
}
