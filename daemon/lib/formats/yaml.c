#include "formats/yaml.h"

#include "campaign/text.h"
#include "core/definition/document.h"
#include "core/definition/ranges.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

/* Aliases count for all that they stand for, so a few lines cannot grow into gigabytes. */
enum { DEEPEST_NESTING = 16, MOST_NODES = 250000, MOST_TEXT_BYTES = 16 * 1024 * 1024 };

struct yaml_reader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *bytes;
    const char *origin;
    bool has_lines;
    json_object *anchors;
    size_t nodes, text_bytes;
    struct error *err;
};

static char *place_at(const struct yaml_reader *reader, size_t line)
{
    return reader->has_lines ? xformat("%s:%zu", reader->origin, line + 1)
                             : xstrdup(reader->origin);
}

static int refuse(const struct yaml_reader *reader, size_t line, const char *message)
{
    AUTO_FREE char *place = place_at(reader, line);
    return error_set(reader->err, ERROR_INVALID, "%s: %s", place, message);
}

static const char *remedy_for(const char *problem)
{
    static const struct {
        const char *problem, *remedy;
    } remedies[] = {
        {"mapping values are not allowed",
         "put quotes around a value that has \": \" in it, and check the indentation"},
        {"tab", "indent with spaces, not tabs"},
        {"cannot start any token",
         "indent with spaces, not tabs, and quote a value that starts with % @ or `"},
        {"escape", "put a pattern in single quotes, where \\ is an ordinary character"},
        {"end of stream", "close the quote"},
        {"expected ','",
         "close the bracket, and quote values that have any of , : [ ] { } in them"},
        {"expected ':'", "write each line as key: value"},
        {"UTF-", "save the file as UTF-8"},
        {"control characters", "save the file as plain text"},
    };
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (strstr(problem, remedies[i].problem))
            return remedies[i].remedy;
    return "check the indentation, and quote values that start with a quote, { or [";
}

static int refuse_syntax(const struct yaml_reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ? parser->problem : "it cannot be read";
    size_t line = parser->problem_mark.line;
    if (parser->error == YAML_READER_ERROR)
        line += (size_t)line_number(reader->bytes, reader->bytes + parser->problem_offset) - 1;
    AUTO_TEXT struct text message = {0};
    text_append(&message, problem);
    if (parser->context && reader->has_lines && parser->context_mark.line != line &&
        !strstr(parser->context, "block"))
        text_printf(&message, " for what starts on line %zu", parser->context_mark.line + 1);
    text_printf(&message, "; %s", remedy_for(problem));
    return refuse(reader, line, message.data);
}

static int advance(struct yaml_reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) ? 0 : refuse_syntax(reader);
}

static int refuse_here(const struct yaml_reader *reader, const char *message)
{
    return refuse(reader, reader->event.start_mark.line, message);
}

/* Counts a node, and all that it holds, against the limits. */
static int admit(struct yaml_reader *reader, json_object *node, int depth)
{
    reader->text_bytes += strlen(document_text(node));
    if (depth > DEEPEST_NESTING)
        return refuse_here(reader, "it is nested more than 16 deep; no key needs that");
    if (++reader->nodes > MOST_NODES || reader->text_bytes > MOST_TEXT_BYTES)
        return refuse_here(reader,
                           "with its aliases written out, it has more than 250000 values or 16 "
                           "MiB; split the campaign");
    for (size_t i = 0; i < list_length(node); i++)
        if (admit(reader, list_item(node, i), depth + 1) < 0)
            return -1;
    if (!is_map(node))
        return 0;
    json_object_object_foreach (node, key, member) {
        reader->text_bytes += strlen(key);
        if (admit(reader, member, depth + 1) < 0)
            return -1;
    }
    return 0;
}

static json_object *read_node(struct yaml_reader *reader, int depth);

static int read_items(struct yaml_reader *reader, json_object *list, int depth)
{
    while (advance(reader) == 0) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return 0;
        json_object *item = read_node(reader, depth + 1);
        if (!list_add(list, item))
            return -1;
        /* A list has parted its values already, so a comma or a dash in one is no sign of more. */
        document_bare(item, document_is_bare(item) && range_has_dots(document_text(item)));
    }
    return -1;
}

/* `<<: *base` supplies the keys that the map does not have itself. */
static int merge_defaults(json_object *map, struct error *err)
{
    AUTO_JSON json_object *merged = json_object_get(field(map, "<<"));
    json_object_object_del(map, "<<");
    for (size_t i = 0; merged && i < (is_list(merged) ? list_length(merged) : 1); i++) {
        json_object *source = is_list(merged) ? list_item(merged, i) : merged;
        if (!is_map(source))
            return document_fault(merged, err, "<< takes the alias of a map, such as <<: *base");
        json_object_object_foreach (source, key, member) {
            if (!field(map, key))
                put(map, key, json_object_get(member));
        }
    }
    return 0;
}

static int read_members(struct yaml_reader *reader, json_object *map, int depth)
{
    while (advance(reader) == 0) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return merge_defaults(map, reader->err);
        if (reader->event.type != YAML_SCALAR_EVENT)
            return refuse_here(
                reader, "a value that starts with {{ must be in quotes, as in \"{{ranks}}\"");
        AUTO_JSON json_object *key = read_node(reader, depth + 1);
        if (!key)
            return -1;
        if (field(map, document_text(key)))
            return document_fault(
                key, reader->err, "'%.200s' is given twice, first at %s; remove one",
                document_text(key), document_place(field(map, document_text(key))));
        json_object *member = advance(reader) < 0 ? NULL : read_node(reader, depth + 1);
        if (!member)
            return -1;
        /* A message about a value is best found by the line of its key. */
        bool bare = document_is_bare(member);
        put(map, document_text(key),
            document_bare(document_placed(member, document_place(key)), bare));
    }
    return -1;
}

static json_object *read_alias(struct yaml_reader *reader, int depth)
{
    json_object *original = field(reader->anchors, (const char *)reader->event.data.alias.anchor);
    if (!original)
        refuse_here(
            reader,
            "a value that starts with * is an alias, and this one has no anchor; put it in quotes");
    return original && admit(reader, original, depth) == 0 ? document_copy(original) : NULL;
}

static json_object *read_node(struct yaml_reader *reader, int depth)
{
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    AUTO_JSON json_object *node = NULL;
    const yaml_char_t *anchor_name = NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        const char *text = (const char *)event->data.scalar.value;
        const char *tag = (const char *)event->data.scalar.tag;
        if (strlen(text) != event->data.scalar.length || (tag && *tag == '!')) {
            refuse_here(reader, tag ? "a value that starts with ! must be in quotes"
                                    : "a value cannot hold a NUL character; remove it");
            return NULL;
        }
        node = json_object_new_string(text);
        anchor_name = event->data.scalar.anchor;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        node = json_object_new_array();
        anchor_name = event->data.sequence_start.anchor;
    } else {
        node = json_object_new_object();
        anchor_name = event->data.mapping_start.anchor;
    }
    AUTO_FREE char *anchor = xstrdup((const char *)anchor_name);
    AUTO_FREE char *place = place_at(reader, event->start_mark.line);
    document_bare(document_placed(node, place),
                  is_text(node) && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE);
    if (admit(reader, node, depth) < 0 || (is_list(node) && read_items(reader, node, depth) < 0) ||
        (is_map(node) && read_members(reader, node, depth) < 0))
        return NULL;
    if (anchor)
        put(reader->anchors, anchor, json_object_get(node));
    return json_object_get(node);
}

/* The one document that is not empty, or else an empty map. */
static json_object *read_stream(struct yaml_reader *reader)
{
    AUTO_JSON json_object *root = NULL;
    while (advance(reader) == 0) {
        if (reader->event.type == YAML_STREAM_END_EVENT) {
            AUTO_FREE char *start = place_at(reader, 0);
            return root ? json_object_get(root) : document_placed(json_object_new_object(), start);
        }
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        AUTO_JSON json_object *node = advance(reader) < 0 ? NULL : read_node(reader, 0);
        if (!node)
            return NULL;
        if (is_text(node) && !*document_text(node))
            continue;
        if (root) {
            document_fault(node, reader->err,
                           "a second document starts here; put it into a file of its own");
            return NULL;
        }
        root = json_object_get(node);
    }
    return NULL;
}

static json_object *read_document(const char *bytes, size_t length, const char *origin,
                                  bool has_lines, struct error *err)
{
    AUTO_JSON json_object *anchors = json_object_new_object();
    struct yaml_reader reader = {
        .bytes = bytes, .origin = origin, .has_lines = has_lines, .anchors = anchors, .err = err};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)bytes, length);
    json_object *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

/* Blanks each leading line that has neither a key nor any other structure. */
static void drop_title(struct text *source, const char *file, json_object *warnings)
{
    enum { MOST_TITLE_LINES = 100 };
    size_t number = 1;
    size_t titles = 0;
    char *line = source->data + (string_starts(source->data, "\xef\xbb\xbf") ? 3 : 0);
    const char *last_key = strrchr(line, ':');
    for (char *end = NULL; last_key && (end = strchr(line, '\n')) && end < last_key;
         line = end + 1, number++) {
        char *first = line + strspn(line, " \t\r");
        if (*first == '\n' || *first == '#')
            continue;
        if (memchr(line, ':', (size_t)(end - line)) || strchr("{[-%\"'&?", *first) ||
            ++titles > MOST_TITLE_LINES)
            return;
        warning_add(warnings, "title",
                    "%s:%zu: '%.*s' has no key, so it is taken for a title and ignored", file,
                    number, (int)strcspn(first, "\r\n"), first);
        memset(line, ' ', (size_t)(end - line));
    }
}

/* JSON writes characters past U+FFFF as two escapes, which YAML does not know. */
static void join_surrogates(struct text *source)
{
    size_t length = source->length;
    AUTO_FREE char *original = text_take(source);
    for (const char *at = original; at < original + length;) {
        unsigned long pair = 0;
        if (string_starts(at, "\\u") && strnlen(at, 12) == 12 && string_starts(at + 6, "\\u")) {
            AUTO_FREE char *digits = xformat("%.4s%.4s", at + 2, at + 8);
            pair = strtoul(digits, NULL, 16);
        }
        size_t step = *at == '\\' && at[1] ? 2 : 1;
        if ((pair & 0xfc00fc00) == 0xd800dc00) {
            text_printf(source, "\\U%08lx",
                        0x10000 + ((pair >> 16 & 0x3ff) << 10) + (pair & 0x3ff));
            step = 12;
        } else {
            text_append_bytes(source, at, step);
        }
        at += step;
    }
}

json_object *yaml_read_file(const char *bytes, size_t length, const char *file,
                            json_object *warnings, struct error *err)
{
    AUTO_TEXT struct text source = {0};
    text_append_bytes(&source, bytes, length);
    drop_title(&source, file, warnings);
    if (source.data[strspn(source.data, "\xef\xbb\xbf \t\r\n")] == '{')
        join_surrogates(&source);
    return read_document(source.data, source.length, file, true, err);
}

json_object *yaml_read_settings(const char *bytes, size_t length, const char *file,
                                struct error *err)
{
    AUTO_JSON json_object *root = read_document(bytes, length, file, true, err);
    if (root && !is_map(root))
        document_fault(root, err, "write each line as key: value");
    return is_map(root) ? json_object_get(root) : NULL;
}

json_object *yaml_read_value(const char *text, const char *place, struct error *err)
{
    if (*text == '[' || (*text == '{' && text[1] != '{'))
        return read_document(text, strlen(text), place, false, err);
    return document_bare(placed_text(text, place), true);
}
