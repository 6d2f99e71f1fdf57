#include "formats/yaml_writer.h"

#include "campaign/text.h"
#include "campaign/units.h"
#include "core/definition/document.h"

#include <string.h>
#include <yaml.h>

/* What fits between brackets on a line of 100 columns, after a key. */
enum { LONGEST_FLOW = 72 };

struct writer {
    yaml_emitter_t emitter;
    bool failed;
};

static int collect(void *output, unsigned char *bytes, size_t length)
{
    text_append_bytes(output, (const char *)bytes, length);
    return 1;
}

static void emit(struct writer *writer, int initialized, yaml_event_t *event)
{
    if (initialized && writer->failed)
        yaml_event_delete(event);
    else if (!initialized || !yaml_emitter_emit(&writer->emitter, event))
        writer->failed = true;
}

/* The emitter falls back on quotes wherever the style that it is asked for would not do. */
static yaml_scalar_style_t style_of(const char *text)
{
    /* YAML's other line breaks survive only as escapes. */
    if (strstr(text, "\xc2\x85") || strstr(text, "\xe2\x80\xa8") || strstr(text, "\xe2\x80\xa9"))
        return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    if (strchr(text, '\n'))
        return YAML_LITERAL_SCALAR_STYLE;
    if (!*text)
        return YAML_SINGLE_QUOTED_SCALAR_STYLE;
    return YAML_PLAIN_SCALAR_STYLE;
}

static void write_scalar(struct writer *writer, const char *text, yaml_scalar_style_t style)
{
    yaml_event_t event;
    emit(writer,
         yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, -1, 1, 1, style),
         &event);
}

static bool suits_one_line(json_object *node)
{
    bool figures = is_list(node);
    for (size_t i = 0; i < list_length(node); i++) {
        json_object *item = list_item(node, i);
        if (is_map(item))
            return false;
        double value = 0;
        figures = figures && parse_real(json_object_get_string(item), &value);
    }
    /* A line for each of a thousand numbers would bury all else. */
    if (figures)
        return true;
    const char *line = json_dump(node);
    return strlen(line) <= LONGEST_FLOW && !strstr(line, "\\n");
}

static void write_node(struct writer *writer, json_object *node, bool outermost)
{
    yaml_event_t event;
    if (is_list(node)) {
        yaml_sequence_style_t style =
            suits_one_line(node) ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE;
        emit(writer, yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, style), &event);
        for (size_t i = 0; i < list_length(node); i++)
            write_node(writer, list_item(node, i), false);
        emit(writer, yaml_sequence_end_event_initialize(&event), &event);
    } else if (is_map(node)) {
        yaml_mapping_style_t style =
            !outermost && suits_one_line(node) ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE;
        emit(writer, yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, style), &event);
        json_object_object_foreach (node, key, member) {
            write_scalar(writer, key, style_of(key));
            write_node(writer, member, false);
        }
        emit(writer, yaml_mapping_end_event_initialize(&event), &event);
    } else if (is_text(node)) {
        write_scalar(writer, document_text(node), style_of(document_text(node)));
    } else {
        write_scalar(writer, json_dump(node), YAML_PLAIN_SCALAR_STYLE);
    }
}

/* The emitter would let through the marks that reorder text on a terminal. */
static bool shows_as_it_is(const char *text)
{
    AUTO_TEXT struct text visible = {0};
    text_append_visible(&visible, text, strlen(text));
    return string_equals(text_string(&visible), text);
}

static char *write_document(json_object *root, struct error *err)
{
    AUTO_TEXT struct text output = {0};
    struct writer writer = {0};
    yaml_emitter_initialize(&writer.emitter);
    yaml_emitter_set_output(&writer.emitter, collect, &output);
    yaml_emitter_set_unicode(&writer.emitter, shows_as_it_is(json_dump(root)));
    yaml_emitter_set_width(&writer.emitter, -1);
    yaml_event_t event;
    emit(&writer, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING), &event);
    emit(&writer, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1), &event);
    write_node(&writer, root, true);
    emit(&writer, yaml_document_end_event_initialize(&event, 1), &event);
    emit(&writer, yaml_stream_end_event_initialize(&event), &event);
    yaml_emitter_delete(&writer.emitter);
    if (!writer.failed)
        return text_take(&output);
    error_set(err, ERROR_INVALID, "a name or value is not UTF-8, so YAML cannot hold it");
    return NULL;
}

/* ---- The shortest form of a definition ---- */

static json_object *shorten(const struct schema *schema, json_object *node);

/* Lends the one item of a list if it may stand alone, else the node itself. Sizes that stand
 * alone are split at commas and spaces. */
static json_object *unwrap(json_object *node)
{
    const char *text = list_length(node) == 1 ? list_text(node, 0) : NULL;
    return text && *text && !strpbrk(text, ", ") ? list_item(node, 0) : node;
}

static bool has_shorthand(const struct schema *record, json_object *value)
{
    if (!is_text(value))
        return false;
    const char *const *choice = schema_member(record, record->shorthand)->choices;
    while (choice && *choice && !string_equals(*choice, document_text(value)))
        choice++;
    return !record->otherwise || (choice && *choice);
}

static json_object *shorten_record(const struct schema *record, json_object *node)
{
    if (record->shorthand && json_object_object_length(node) == 1) {
        json_object *value = unwrap(field(node, record->shorthand));
        if (has_shorthand(record, value))
            return json_object_get(value);
    }
    json_object *result = json_object_new_object();
    for (const struct schema *member = record->members; member->name; member++)
        if (field(node, member->name))
            put(result, member->name, shorten(member, field(node, member->name)));
    return result;
}

static json_object *shorten(const struct schema *schema, json_object *node)
{
    if (is_text(node))
        return json_object_get(node);
    if (schema->type == SCHEMA_RECORD)
        return shorten_record(schema, node);
    if (is_list(node)) {
        json_object *list = json_object_new_array();
        for (size_t i = 0; i < list_length(node); i++)
            list_add(list, shorten(schema->item, list_item(node, i)));
        return list;
    }
    json_object *table = json_object_new_object();
    json_object_object_foreach (node, key, member)
        put(table, key, shorten(schema->item, unwrap(member)));
    return table;
}

char *yaml_write_definition(json_object *definition, struct error *err)
{
    AUTO_JSON json_object *shortest = shorten(&campaign_schema, definition);
    return write_document(shortest, err);
}
