/* read_json.c - ONE View's JSON, which has spare commas, repeated keys and a damaged end. */
#include "formats/oneview/source.h"

#include "campaign/units.h"
#include "core/syntax/tokens.h"

#include <string.h>
#include <strings.h>

struct json_reader {
    struct source *source;
    const char *at;
};

static char peek(struct json_reader *reader)
{
    reader->at += strspn(reader->at, " \t\n");
    return *reader->at;
}

static size_t line_of(struct json_reader *reader)
{
    return source_line(reader->source, reader->at);
}

static json_object *expected(struct json_reader *reader, const char *what)
{
    if (!peek(reader))
        return source_refuse(reader->source, line_of(reader),
                             "the file is cut short: %s should follow", what);
    size_t length = strcspn(reader->at, "\n");
    return source_refuse(reader->source, line_of(reader), "expected %s before '%.*s'", what,
                         length < 30 ? (int)length : 30, reader->at);
}

static json_object *read_string(struct json_reader *reader)
{
    if (peek(reader) != '"')
        return expected(reader, "a key in double quotes");
    size_t line = line_of(reader);
    const char *start = reader->at++;
    for (; *reader->at != '"'; reader->at += *reader->at == '\\' && reader->at[1] ? 2 : 1) {
        if (!*reader->at)
            return expected(reader, "a closing quote");
        if (*reader->at == '\n')
            return source_refuse(reader->source, line, "a text has no closing quote");
    }
    json_tokener *tokener = json_tokener_new();
    AUTO_JSON json_object *text =
        json_tokener_parse_ex(tokener, start, (int)(++reader->at - start));
    json_tokener_free(tokener);
    return text
               ? json_object_get(text)
               : source_refuse(reader->source, line, "a text has a wrong escape; write \\ as \\\\");
}

/* Numbers become the text that LuaJIT would print. */
static json_object *read_word(struct json_reader *reader)
{
    size_t length = strcspn(reader->at, " \t\n,:[]{}\"");
    AUTO_FREE char *word = xstrndup(reader->at, length);
    double number = 0;
    bool is_number = parse_real(word, &number);
    if (!is_number && !word_is_among(word, "null true false"))
        return expected(reader, "a value");
    AUTO_FREE char *text =
        is_number ? xformat("%.14g", number) : xstrdup(*word == 'n' ? "nil" : word);
    size_t line = line_of(reader);
    reader->at += length;
    return source_text(reader->source, line, text, strlen(text));
}

static json_object *read_value(struct json_reader *reader, int depth);

static bool is_switched_off(const char *key)
{
    return *key == '#' || *key == '_';
}

/* Reads a key and its colon. */
static json_object *read_key(struct json_reader *reader)
{
    AUTO_JSON json_object *key = read_string(reader);
    if (!key)
        return NULL;
    if (peek(reader) != ':')
        return expected(reader, "':'");
    reader->at++;
    return json_object_get(key);
}

static int read_member(struct json_reader *reader, json_object *map, int depth)
{
    size_t line = line_of(reader);
    AUTO_JSON json_object *key = read_key(reader);
    AUTO_JSON json_object *value = key ? read_value(reader, depth + 1) : NULL;
    if (!value)
        return -1;
    if (is_switched_off(document_text(key)) || string_equals(document_text(value), "nil"))
        return 0;
    return source_put(reader->source, line, map, document_text(key), json_object_get(value));
}

static json_object *read_container(struct json_reader *reader, int depth)
{
    bool has_keys = *reader->at == '{';
    char closer = has_keys ? '}' : ']';
    if (depth > SETTINGS_DEEPEST)
        return source_refuse(reader->source, line_of(reader),
                             "it is nested more than %d deep; no key needs that", SETTINGS_DEEPEST);
    AUTO_JSON json_object *node =
        source_node(reader->source, line_of(reader),
                    has_keys ? json_object_new_object() : json_object_new_array());
    if (!node)
        return NULL;
    for (reader->at++; peek(reader) != closer; reader->at += *reader->at == ',') {
        if (has_keys ? read_member(reader, node, depth) < 0
                     : !list_add(node, read_value(reader, depth + 1)))
            return NULL;
        if (peek(reader) != ',' && *reader->at != closer)
            return expected(reader, has_keys ? "',' or '}'" : "',' or ']'");
    }
    reader->at++;
    return has_keys ? source_numbered(json_object_get(node)) : json_object_get(node);
}

static json_object *read_value(struct json_reader *reader, int depth)
{
    char first = peek(reader);
    if (first == '{' || first == '[')
        return read_container(reader, depth);
    if (first != '"')
        return read_word(reader);
    size_t line = line_of(reader);
    AUTO_JSON json_object *text = read_string(reader);
    return text ? source_text(reader->source, line, json_object_get_string(text),
                              (size_t)json_object_get_string_len(text))
                : NULL;
}

/* ONE View's own copy of a file has commas missing and braces to spare after "config". */
json_object *source_read_json(struct source *source, const char *start)
{
    for (const char *at = source->text.data; (at += strspn(at, " \t\n")) < start;
         at += strcspn(at, "\n"))
        source_skip_prose(source, at);
    struct json_reader reader = {source, start + 1};
    AUTO_JSON json_object *settings = NULL;
    bool closed = false;
    while (peek(&reader) || !closed) {
        if (*reader.at == ',' || *reader.at == '}') {
            closed = *reader.at++ == '}' || closed;
            continue;
        }
        if (closed && *reader.at != '"') {
            source_skip_prose(source, reader.at);
            reader.at += strcspn(reader.at, "\n");
            continue;
        }
        size_t line = line_of(&reader);
        AUTO_JSON json_object *key = *reader.at ? read_key(&reader) : expected(&reader, "'}'");
        AUTO_JSON json_object *value = key ? read_value(&reader, 0) : NULL;
        if (!value)
            return NULL;
        if (!settings && strcasecmp(document_text(key), "config") == 0)
            settings = json_object_get(value);
        else if (!is_switched_off(document_text(key)))
            source_warn(source, line, "unknown-key",
                        "%.100s stands outside \"config\", so it is ignored", document_text(key));
    }
    return is_map(settings)
               ? json_object_get(settings)
               : source_refuse(source, source_line(source, start), "\"config\" holds no settings");
}
