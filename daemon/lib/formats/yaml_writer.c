/* yaml_writer.c - write YAML that people like to read, and that reads back exactly. */
#include "formats/yaml.h"

#include "campaign/text.h"
#include "campaign/units.h"
#include "core/definition/document.h"
#include "core/definition/ranges.h"
#include "core/definition/schema.h"

#include <string.h>
#include <yaml.h>

/* What fits between brackets on a line of 100 columns, after a key. */
enum { LONGEST_FLOW = 72 };

static int collect(void *output, unsigned char *bytes, size_t length)
{
    text_append_bytes(output, (const char *)bytes, length);
    return 1;
}

/* The emitter falls back on quotes wherever the style that it is asked for would not do. */
static yaml_scalar_style_t style_of(const char *text)
{
    /* YAML's other line breaks survive only as escapes. */
    if (strstr(text, "\xc2\x85") || strstr(text, "\xe2\x80\xa8") || strstr(text, "\xe2\x80\xa9"))
        return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    if (strchr(text, '\n'))
        return YAML_LITERAL_SCALAR_STYLE;
    if (!*text || range_has_dots(text))
        return YAML_SINGLE_QUOTED_SCALAR_STYLE;
    return YAML_PLAIN_SCALAR_STYLE;
}

static int add_scalar(yaml_document_t *yaml, const char *text)
{
    return yaml_document_add_scalar(yaml, NULL, (yaml_char_t *)text, -1, style_of(text));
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

/* Returns the node's number, or 0 if some text is not UTF-8. */
static int add_node(yaml_document_t *yaml, json_object *node, bool outermost)
{
    if (!is_list(node) && !is_map(node))
        return add_scalar(yaml, is_text(node) ? document_text(node) : json_dump(node));
    bool flows = !outermost && suits_one_line(node);
    if (is_list(node)) {
        int list = yaml_document_add_sequence(
            yaml, NULL, flows ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE);
        for (size_t i = 0; i < list_length(node); i++) {
            int item = add_node(yaml, list_item(node, i), false);
            if (!item || !yaml_document_append_sequence_item(yaml, list, item))
                return 0;
        }
        return list;
    }
    int map = yaml_document_add_mapping(yaml, NULL,
                                        flows ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
    json_object_object_foreach (node, key, member) {
        int name = add_scalar(yaml, key);
        int value = add_node(yaml, member, false);
        if (!name || !value || !yaml_document_append_mapping_pair(yaml, map, name, value))
            return 0;
    }
    return map;
}

/* The emitter would let through the marks that reorder text on a terminal. */
static bool shows_as_it_is(const char *text)
{
    AUTO_TEXT struct text visible = {0};
    text_append_visible(&visible, text, strlen(text));
    return string_equals(text_string(&visible), text);
}

/* ---- The shortest form of a definition ---- */

static json_object *shorten(const struct schema *schema, json_object *node);

/* Lends the one item of a list if it may stand alone, else the node itself. A value that
 * stands alone may be taken for several. */
static json_object *unwrap(json_object *node)
{
    const char *text = list_length(node) == 1 ? list_text(node, 0) : NULL;
    return text && *text && !strpbrk(text, ", ") && !range_is_suggested(text) ? list_item(node, 0)
                                                                              : node;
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
    AUTO_TEXT struct text output = {0};
    yaml_document_t yaml;
    yaml_document_initialize(&yaml, NULL, NULL, NULL, 1, 1);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, collect, &output);
    yaml_emitter_set_unicode(&emitter, shows_as_it_is(json_dump(shortest)));
    yaml_emitter_set_width(&emitter, -1);
    bool written = add_node(&yaml, shortest, true) && yaml_emitter_dump(&emitter, &yaml) &&
                   yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
    yaml_document_delete(&yaml);
    if (!written)
        error_set(err, ERROR_INVALID, "a name or value is not UTF-8, so YAML cannot hold it");
    return written ? text_take(&output) : NULL;
}
