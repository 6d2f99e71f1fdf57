/* normalize.c - check a document's keys and shapes, and write it in one form. */
#include "core/definition/schema.h"

#include "campaign/text.h"
#include "core/definition/document.h"
#include "core/definition/sizes.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

struct position {
    const struct schema *schema;
    const char *path;
    bool in_variant;
};

static json_object *normalize(struct position at, json_object *node, struct error *err);

static json_object *new_like(json_object *node, json_object *fresh)
{
    return document_placed(fresh, document_place(node));
}

static json_object *refuse_shape(struct position at, json_object *node, struct error *err)
{
    const char *found = is_map(node) ? "keys and values" : is_list(node) ? "a list" : "one value";
    if (at.schema->example)
        document_fault(node, err, "%s cannot be %s; write it like %s",
                       *at.path ? at.path : "a campaign file", found, at.schema->example);
    else
        document_fault(node, err, "%s takes one value, not %s; %s", at.path, found,
                       at.schema->type == SCHEMA_SHELL
                           ? "start several lines with |, and quote text that has \": \" in it"
                           : "put quotes around text that has \": \" in it or starts with [ or {");
    return NULL;
}

/* The full name of `key` if it belongs one level further down. */
static char *misplaced_key(const struct schema *record, const char *key)
{
    if (schema_member(record, "parameters") && size_name(key))
        return schema_path("parameters", size_name(key));
    for (const struct schema *member = record->members; member->name; member++)
        if (schema_member(member, key))
            return schema_path(member->name, key);
    return NULL;
}

static int refuse_key(struct position at, const char *key, json_object *node, struct error *err)
{
    AUTO_FREE char *path = schema_path(at.path, key);
    AUTO_FREE char *elsewhere = misplaced_key(at.schema, key);
    if (elsewhere)
        return document_fault(node, err, "unknown key '%s'; did you mean %s?", path, elsewhere);
    AUTO_STRINGS struct strings known = {0};
    for (const struct schema *member = at.schema->members; member->name; member++)
        strings_add(&known, member->name);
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
    if (is_blank(at.schema, node))
        return 0;
    json_object *member = normalize(at, node, err);
    if (!member)
        return -1;
    put(result, key, member);
    return 0;
}

static json_object *normalize_record(struct position at, json_object *node, struct error *err)
{
    AUTO_JSON json_object *result = new_like(node, json_object_new_object());
    json_object_object_foreach (node, key, member) {
        struct position inner = at;
        inner.schema = schema_member(at.schema, key);
        if (inner.schema ? add_member(inner, result, inner.schema->name, member, err) < 0
                         : refuse_key(at, key, member, err) < 0)
            return NULL;
    }
    for (const struct schema *wanted = at.schema->members; wanted->name; wanted++) {
        if (wanted->required && !field(result, wanted->name)) {
            document_fault(node, err, "%s needs a %s, such as %s", at.path, wanted->name,
                           wanted->example);
            return NULL;
        }
    }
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

/* Sizes are whole numbers, so "1,2,4" and "1 2 4" can only be lists. */
static json_object *split_sizes(json_object *node)
{
    json_object *list = new_like(node, json_object_new_array());
    AUTO_FREE char *copy = xstrdup(document_text(node));
    char *rest = NULL;
    for (char *word = strtok_r(copy, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest))
        list_add(list, new_like(node, json_object_new_string(word)));
    return list;
}

static json_object *normalize_table(struct position at, json_object *node, struct error *err)
{
    bool parameters = string_equals(at.schema->name, "parameters");

    struct position inner = {at.schema->item, at.path, at.in_variant};
    AUTO_JSON json_object *result = new_like(node, json_object_new_object());
    json_object_object_foreach (node, key, member) {
        const char *better = name_fault(key, at.schema->names);
        if (better) {
            document_fault(member, err, "%s: '%s' cannot be a name; use %s", at.path, key, better);
            return NULL;
        }
        if (is_blank(inner.schema, member)) {
            document_fault(member, err, "%s.%s has no value; write it like %s", at.path, key,
                           at.schema->example);
            return NULL;
        }
        const char *size = at.schema->names == NAMES_VALUES ? size_name(key) : NULL;
        AUTO_JSON json_object *split =
            parameters && size && is_text(member) ? split_sizes(member) : NULL;
        if (add_member(inner, result, size ? size : key, split ? split : member, err) < 0)
            return NULL;
    }
    return json_object_get(result);
}

static json_object *normalize_list(struct position at, json_object *node, struct error *err)
{
    struct position inner = {at.schema->item, at.path,
                             at.in_variant || string_equals(at.schema->name, "variants")};
    /* One item may stand alone, even if it is a list itself: `zip: [a, b]`. */
    bool alone =
        !is_list(node) || (inner.schema->type == SCHEMA_LIST && is_text(list_item(node, 0)));
    AUTO_JSON json_object *result = new_like(node, json_object_new_array());
    for (size_t i = 0; i < (alone ? 1 : list_length(node)); i++) {
        json_object *item = alone ? node : list_item(node, i);
        if (is_blank(inner.schema, item))
            continue;
        if (!list_add(result, normalize(inner, item, err)))
            return NULL;
    }
    return json_object_get(result);
}

static bool is_choice(const struct schema *schema, const char *text)
{
    for (const char *const *choice = schema->choices; choice && *choice; choice++)
        if (strcasecmp(*choice, text) == 0)
            return true;
    return false;
}

/* Where a list may also be true or false, any other word is a list of one. */
static bool is_lone_item(const struct schema *schema, json_object *node)
{
    struct error ignored;
    if (schema->otherwise->type != SCHEMA_BOOLEAN || string_starts(document_text(node), "{{"))
        return false;
    AUTO_JSON json_object *truth =
        schema_resolve(schema->otherwise, node, "", (struct named_text_list){0}, &ignored);
    return !truth;
}

static json_object *normalize(struct position at, json_object *node, struct error *err)
{
    const struct schema *schema = at.schema;
    const struct schema *shorthand =
        schema->shorthand ? schema_member(schema, schema->shorthand) : NULL;
    if (is_text(node) && shorthand &&
        (!schema->otherwise || is_choice(shorthand, document_text(node)))) {
        AUTO_JSON json_object *record = new_like(node, json_object_new_object());
        put(record, shorthand->name, json_object_get(node));
        return normalize_record(at, record, err);
    }
    if (is_text(node) && schema->otherwise && !is_lone_item(schema, node))
        return document_copy(node);
    size_t entries = is_map(node) ? (size_t)json_object_object_length(node) : list_length(node);
    if ((schema->type == SCHEMA_TABLE || schema->type == SCHEMA_LIST) && schema->max &&
        entries > (size_t)schema->max) {
        document_fault(node, err, "%s: %zu entries are more than the limit of %d", at.path, entries,
                       schema->max);
        return NULL;
    }
    switch (schema->type) {
    case SCHEMA_RECORD:
        return is_map(node) ? normalize_record(at, node, err) : refuse_shape(at, node, err);
    case SCHEMA_TABLE:
        return is_map(node) ? normalize_table(at, node, err) : refuse_shape(at, node, err);
    case SCHEMA_LIST:
        return normalize_list(at, node, err);
    default:
        return is_text(node) ? document_copy(node) : refuse_shape(at, node, err);
    }
}

json_object *schema_normalize(json_object *document, struct error *err)
{
    return normalize((struct position){&campaign_schema, "", false}, document, err);
}
