/* normalize.c - check a document's keys and shapes, and write it in one form. */
#include "core/definition/schema.h"

#include "campaign/text.h"
#include "core/definition/document.h"
#include "core/definition/ranges.h"
#include "core/definition/sizes.h"

#include <ctype.h>

/* As many as a file could list, so that the normal form can be read again. */
enum { MOST_VALUES = 240000 };

struct position {
    const struct schema *schema;
    const char *path;
    bool in_variant;
    size_t *values; /* that all parameters have so far */
};

static json_object *normalize(struct position at, json_object *node, struct error *err);

static json_object *refuse_shape(struct position at, json_object *node, struct error *err)
{
    const char *found = is_map(node) ? "keys and values" : is_list(node) ? "a list" : "one value";
    if (at.schema->example)
        return document_refuse(node, err, "%s cannot be %s; write it like %s",
                               *at.path ? at.path : "a campaign file", found, at.schema->example);
    return document_refuse(
        node, err, "%s takes one value, not %s; %s", at.path, found,
        at.schema->type == SCHEMA_SHELL
            ? "start several lines with |, and quote text that has \": \" in it"
            : "put quotes around text that has \": \" in it or starts with [ or {");
}

static int refuse_key(struct position at, const char *key, json_object *node, struct error *err)
{
    AUTO_FREE char *path = schema_path(at.path, key);
    if (schema_member(at.schema, "parameters") && size_name(key))
        return document_fault(node, err, "unknown key '%s'; did you mean parameters.%s?", path,
                              size_name(key));
    AUTO_STRINGS struct strings known = {0};
    for (const struct schema *member = at.schema->members; member->name; member++) {
        if (schema_member(member, key))
            return document_fault(node, err, "unknown key '%s'; did you mean %s.%s?", path,
                                  member->name, key);
        strings_add(&known, member->name);
    }
    const char *nearest = strings_nearest(&known, key);
    if (nearest)
        return document_fault(node, err, "unknown key '%s'; did you mean '%s'?", path, nearest);
    if (schema_member(&campaign_schema, key))
        return document_fault(
            node, err, "unknown key '%s'; '%s' belongs at the top level, so check its indentation",
            path, key);
    if (string_equals(at.path, "variants") && is_map(node))
        return document_fault(node, err,
                              "unknown key '%s'; variants are a list, so start this one with "
                              "- name: %.100s",
                              path, key);
    AUTO_FREE char *names = strings_join(&known, ", ");
    return document_fault(node, err, "unknown key '%s'; the keys here are %s", path, names);
}

static bool is_blank(const struct schema *schema, json_object *node)
{
    return is_text(node) && !*document_text(node) && !schema->may_be_empty;
}

static int add_member(struct position at, json_object *result, const char *key, json_object *node,
                      struct error *err)
{
    AUTO_FREE char *path = schema_path(at.path, key);
    at.path = path;
    if (field(result, key))
        return document_fault(node, err, "%s is given twice; remove one", path);
    if (at.in_variant && at.schema->campaign_wide)
        return document_fault(node, err,
                              "%s holds for the whole campaign; move it out of the variant", path);
    return is_blank(at.schema, node) || put(result, key, normalize(at, node, err)) ? 0 : -1;
}

static json_object *normalize_record(struct position at, json_object *node, struct error *err)
{
    AUTO_JSON json_object *result = document_like(node);
    json_object_object_foreach (node, key, member) {
        struct position inner = at;
        inner.schema = schema_member(at.schema, key);
        if (inner.schema ? add_member(inner, result, inner.schema->name, member, err) < 0
                         : refuse_key(at, key, member, err) < 0)
            return NULL;
    }
    for (const struct schema *wanted = at.schema->members; wanted->name; wanted++)
        if (wanted->required && !field(result, wanted->name))
            return document_refuse(node, err, "%s needs a %s, such as %s", at.path, wanted->name,
                                   wanted->example);
    return json_object_get(result);
}

/* NULL if the name will do, else what would. */
static const char *name_fault(const char *name, enum table_names kind)
{
    if (kind == NAMES_PATHS) {
        AUTO_FREE char *enclosed = xformat("/%s/", name);
        bool inside = !strstr(enclosed, "//") && !strstr(enclosed, "/../") && !strstr(name, "{{");
        return inside ? NULL : "a plain path within the run's directory";
    }
    bool fine = *name && (kind == NAMES_LABELS || !isdigit((unsigned char)*name));
    for (const char *at = name; *at; at++) {
        bool punctuation = strchr(".-+/", *at) || (unsigned char)*at >= 0x80;
        fine = fine &&
               (isalnum((unsigned char)*at) || *at == '_' || (kind == NAMES_LABELS && punctuation));
    }
    return fine ? NULL : "letters, digits and _, starting with a letter";
}

/* Returns 1 with the values that the node stands for, or 0 if it is one value itself. Sizes are
 * whole numbers, so there "1,2,4" and "1-4" can only be several, with or without quotes. */
static int spell_out(struct position at, bool of_size, json_object *node, struct strings *values,
                     struct error *err)
{
    const char *text = document_text(node);
    int outcome = 0;
    if (is_map(node)) {
        at.schema = at.schema->range;
        AUTO_JSON json_object *range = normalize(at, node, err);
        if (!range)
            return -1;
        outcome =
            range_expand((struct range){field_text(range, "from"), field_text(range, "to"),
                                        field_text(range, "step"), field_text(range, "times")},
                         values, err);
    } else if (of_size && *text) {
        outcome = range_split_sizes(text, values, err);
    } else if (document_is_bare(node) && range_is_meant(text)) {
        outcome = range_split_numbers(text, values, err);
    } else {
        return 0;
    }
    return outcome < 0 ? document_blame(node, at.path, err) : 1;
}

static json_object *normalize_values(struct position at, json_object *node, struct error *err)
{
    const char *dot = strrchr(at.path, '.');
    bool of_size = size_name(dot ? dot + 1 : at.path);
    at.schema = at.schema->item;
    AUTO_JSON json_object *result = document_placed(json_object_new_array(), document_place(node));
    for (size_t i = 0; i < (is_list(node) ? list_length(node) : 1); i++) {
        json_object *item = is_list(node) ? list_item(node, i) : node;
        AUTO_STRINGS struct strings values = {0};
        int several = spell_out(at, of_size, item, &values, err);
        if (several < 0 || (!several && !list_add(result, normalize(at, item, err))))
            return NULL;
        for (size_t j = 0; j < values.count; j++)
            list_add(result, placed_text(values.items[j], document_place(item)));
        *at.values += several ? values.count : 1;
        if (several && *at.values > MOST_VALUES)
            return document_refuse(item, err,
                                   "%s: with their ranges written out, the parameters have more "
                                   "than the limit of %d values; split the campaign",
                                   at.path, MOST_VALUES);
    }
    return json_object_get(result);
}

static json_object *normalize_table(struct position at, json_object *node, struct error *err)
{
    struct position inner = at;
    inner.schema = at.schema->item;
    AUTO_JSON json_object *result = document_like(node);
    json_object_object_foreach (node, key, member) {
        const char *better = name_fault(key, at.schema->names);
        if (better)
            return document_refuse(member, err, "%s: '%s' cannot be a name; use %s", at.path, key,
                                   better);
        if (is_blank(inner.schema, member))
            return document_refuse(member, err, "%s.%s has no value; write it like %s", at.path,
                                   key, at.schema->example);
        if (add_member(inner, result, at.schema->names == NAMES_VALUES ? parameter_name(key) : key,
                       member, err) < 0)
            return NULL;
    }
    return json_object_get(result);
}

static json_object *normalize_list(struct position at, json_object *node, struct error *err)
{
    struct position inner = {at.schema->item, at.path,
                             at.in_variant || string_equals(at.schema->name, "variants"),
                             at.values};
    /* One item may stand alone, even if it is a list itself: `zip: [a, b]`. */
    bool alone =
        !is_list(node) || (inner.schema->type == SCHEMA_LIST && is_text(list_item(node, 0)));
    AUTO_JSON json_object *result = document_placed(json_object_new_array(), document_place(node));
    for (size_t i = 0; i < (alone ? 1 : list_length(node)); i++) {
        json_object *item = alone ? node : list_item(node, i);
        if (!is_blank(inner.schema, item) && !list_add(result, normalize(inner, item, err)))
            return NULL;
    }
    return json_object_get(result);
}

static json_object *normalize(struct position at, json_object *node, struct error *err)
{
    const struct schema *schema = at.schema;
    const struct schema *shorthand =
        schema->shorthand ? schema_member(schema, schema->shorthand) : NULL;
    if (is_text(node) && shorthand &&
        (!schema->otherwise || schema_accepts(shorthand, document_text(node)))) {
        AUTO_JSON json_object *record =
            document_placed(json_object_new_object(), document_place(node));
        put(record, shorthand->name, json_object_get(node));
        return normalize_record(at, record, err);
    }
    /* Where a list may also be true or false, any other word is a list of one. */
    if (is_text(node) && schema->otherwise &&
        (schema->otherwise->type != SCHEMA_BOOLEAN || string_starts(document_text(node), "{{") ||
         schema_accepts(schema->otherwise, document_text(node))))
        return document_copy(node);
    size_t entries = is_map(node) ? (size_t)json_object_object_length(node) : list_length(node);
    if ((schema->type == SCHEMA_TABLE || schema->type == SCHEMA_LIST) && schema->max &&
        entries > (size_t)schema->max)
        return document_refuse(node, err, "%s: %zu entries are more than the limit of %d", at.path,
                               entries, schema->max);
    switch (schema->type) {
    case SCHEMA_RECORD:
        return is_map(node) ? normalize_record(at, node, err) : refuse_shape(at, node, err);
    case SCHEMA_TABLE:
        return is_map(node) ? normalize_table(at, node, err) : refuse_shape(at, node, err);
    case SCHEMA_LIST:
        return (schema->item->range ? normalize_values : normalize_list)(at, node, err);
    default:
        return is_text(node) ? document_copy(node) : refuse_shape(at, node, err);
    }
}

json_object *schema_normalize_as(const struct schema *schema, json_object *document,
                                 struct error *err)
{
    return normalize((struct position){schema, "", false, &(size_t){0}}, document, err);
}

json_object *schema_normalize(json_object *document, struct error *err)
{
    return schema_normalize_as(&campaign_schema, document, err);
}

json_object *schema_normalize_values(const char *name, json_object *node, struct error *err)
{
    return normalize((struct position){schema_at("parameters")->item, name, false, &(size_t){0}},
                     node, err);
}
