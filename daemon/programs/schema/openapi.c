/* openapi.c - describes the API in OpenAPI 3.0, from its routes, the model's tables and
 * openapi.yaml. Where those disagree it ends the program, and so the build. */
#include "schema/schemas.h"

#include "api/handlers/routes.h"
#include "campaign/text.h"
#include "campaign/units.h"
#include "model/record.h"
#include "model/scheduler.h"

#include <ctype.h>
#include <err.h>
#include <string.h>

struct describer {
    struct arena arena;
    json_object *prose;
    json_object *published; /* their names, by type_name() */
    struct texts nullable;  /* the names of those that some field has as null */
};

static json_object *single(const char *key, json_object *value)
{
    json_object *object = json_object_new_object();
    put(object, key, value);
    return object;
}

static json_object *of_type(const char *type)
{
    return single("type", json_object_new_string(type));
}

static json_object *component(struct describer *self, const char *section, const char *name)
{
    if (!field(field(self->prose, section), name))
        errx(1, "openapi.yaml lacks %s among its %s", name, section);
    return single("$ref", json_object_new_string(
                              arena_format(&self->arena, "#/components/%s/%s", section, name)));
}

/* ---- Schemas from tables ---- */

/* A row that holds the record of this name, or the row that RECORD.MEMBER names. */
static struct field row_named(struct describer *self, const char *word)
{
    const char *member = strchr(word, '.');
    record_table *table =
        record_find(arena_format(&self->arena, "%.*s", (int)strcspn(word, "."), word));
    if (table && !member)
        return (struct field){.kind = KIND_RECORD, .record = table};
    for (size_t i = 0; table && i < table()->count; i++)
        if (string_equals(table()->fields[i].member, member + 1))
            return table()->fields[i];
    errx(1, "openapi.yaml names %s, which daemon/lib/model lacks", word);
}

/* Rows of the same type get the same name. */
static const char *type_name(struct describer *self, const struct field *row)
{
    if (row->kind == KIND_ENUM)
        return arena_format(&self->arena, "enum %s", row->enumeration);
    if (row->kind == KIND_MAP)
        return arena_format(&self->arena, "map %s", row->record()->name);
    return row->kind == KIND_RECORD || row->kind == KIND_POINTER ? row->record()->name : "";
}

static json_object *field_schema(struct describer *self, const struct record *record,
                                 const struct field *row);
static json_object *written_schema(struct describer *self, json_object *written);

static void add_property(json_object *schema, const char *key, json_object *property, bool required)
{
    if (required && !field(schema, "required"))
        put(schema, "required", json_object_new_array());
    if (required)
        list_add(field(schema, "required"), json_object_new_string(key));
    put(ensure_map(schema, "properties"), key, property);
}

static void add_properties(struct describer *self, json_object *schema, const struct record *record,
                           size_t first, bool present)
{
    for (const struct field *row = record->fields + first; row < record->fields + record->count;
         row++) {
        bool required = present && row->presence < OPTIONAL;
        if (row->presence == INTERNAL)
            continue;
        if (row->kind == KIND_INLINE) {
            if (row == record->fields && row->record()->help && !field(schema, "description"))
                put_text(schema, "description", row->record()->help);
            add_properties(self, schema, row->record(), 0, required);
            continue;
        }
        add_property(schema, field_key(row), field_schema(self, record, row), required);
    }
}

/* `first` is 1 for the values of a map, whose first field is their key. */
static json_object *record_schema(struct describer *self, const struct record *record, size_t first)
{
    if (record->bare && record->count == first + 1)
        return field_schema(self, record, &record->fields[first]);
    json_object *schema = json_object_new_object();
    if (record->help)
        put_text(schema, "description", record->help);
    if (record->bare) {
        json_object *forms = put(schema, "anyOf", json_object_new_array());
        for (size_t i = first; i < record->count; i++)
            list_add(forms, field_schema(self, record, &record->fields[i]));
    } else {
        put_text(schema, "type", "object");
        add_properties(self, schema, record, first, true);
    }
    return schema;
}

static json_object *type_schema(struct describer *self, const struct field *row);

static json_object *type_in_full(struct describer *self, const struct field *row)
{
    json_object *schema = NULL;
    switch (row->kind) {
    case KIND_BOOL:
    case KIND_MAYBE:
        return of_type("boolean");
    case KIND_INT:
    case KIND_INT64:
        return of_type("integer");
    case KIND_NUMBER:
    case KIND_POSITIVE:
        return of_type("number");
    case KIND_TEXT:
    case KIND_BYTES:
        return of_type("string");
    case KIND_ENUM:
        schema = of_type("string");
        put(schema, "enum", json_object_new_array());
        for (size_t i = 0; i < row->name_count; i++)
            if (row->names[i])
                list_add(field(schema, "enum"), json_object_new_string(row->names[i]));
        return schema;
    case KIND_RECORD:
    case KIND_POINTER:
    case KIND_INLINE:
        return record_schema(self, row->record(), 0);
    case KIND_LIST:
    case KIND_STREAM:
        schema = of_type("array");
        put(schema, "items",
            type_schema(self, &(struct field){.kind = KIND_RECORD, .record = row->record}));
        return schema;
    case KIND_MAP:
        schema = of_type("object");
        for (size_t i = 0; i < row->name_count; i++)
            add_property(schema, row->names[i], record_schema(self, row->record(), 1), true);
        if (!row->names)
            put(schema, "additionalProperties", record_schema(self, row->record(), 1));
        return schema;
    case KIND_JSON:
    case KIND_PLAIN:
        break;
    }
    errx(1, "openapi.yaml must say under `fields` what %s holds", row->member);
}

/* An enumeration that may be null has one more value, so it is not the published one. */
static json_object *type_schema(struct describer *self, const struct field *row)
{
    const char *name = field_text(self->published, type_name(self, row));
    if (!name || (row->kind == KIND_ENUM && row->presence == NULLABLE))
        return type_in_full(self, row);
    if (row->presence == NULLABLE)
        *APPEND(&self->arena, &self->nullable) = name;
    return component(self, "schemas", name);
}

static json_object *field_schema(struct describer *self, const struct record *record,
                                 const struct field *row)
{
    json_object *written = field(field(self->prose, "fields"),
                                 arena_format(&self->arena, "%s.%s", record->name, row->member));
    json_object *schema = written ? written_schema(self, written) : type_schema(self, row);
    if (row->presence == NULLABLE && field(schema, "type") && !field(schema, "nullable"))
        put_bool(schema, "nullable", true);
    if (field_bool(schema, "nullable") && field(schema, "enum"))
        list_add(field(schema, "enum"), NULL);
    /* Readers ignore whatever stands beside a reference. */
    if (row->help && field(schema, "$ref")) {
        json_object *reference = schema;
        schema = single("allOf", json_object_new_array());
        list_add(field(schema, "allOf"), reference);
    }
    const char *of_record = field_text(schema, "description");
    if (row->help)
        put_text(schema, "description",
                 of_record ? arena_format(&self->arena, "%s %s", of_record, row->help) : row->help);
    return schema;
}

/* ---- What openapi.yaml writes. Its reader gives every value as text. ---- */

static json_object *written_schema(struct describer *self, json_object *written)
{
    static const char *const types[] = {"string", "integer", "number", "boolean", "object"};
    const char *word = is_text(written) ? json_object_get_string(written) : NULL;
    if (word && string_index(word, types, COUNT_OF(types)) >= 0)
        return of_type(word);
    if (word && isupper((unsigned char)*word))
        return component(self, "schemas", word);
    if (word) {
        struct field row = row_named(self, word);
        return type_schema(self, &row);
    }
    json_object *schema = json_object_new_object();
    json_object_object_foreach (written, key, value) {
        double number = 0;
        if (string_equals(key, "nullable"))
            put_bool(schema, key, string_equals(json_object_get_string(value), "true"));
        else if (string_equals(key, "items") || string_equals(key, "additionalProperties"))
            put(schema, key, written_schema(self, value));
        else if (is_text(value) && parse_real(json_object_get_string(value), &number))
            put_number(schema, key, number);
        else if (!is_list(value))
            put(schema, key, json_object_get(value));
        else
            put(schema, key, json_object_new_array());
        for (size_t i = 0; i < list_length(value); i++)
            list_add(field(schema, key), string_equals(key, "enum")
                                             ? json_object_get(list_item(value, i))
                                             : written_schema(self, list_item(value, i)));
    }
    return schema;
}

static json_object *published_schema(struct describer *self, json_object *written)
{
    if (!is_text(written))
        return written_schema(self, written);
    struct field row = row_named(self, json_object_get_string(written));
    json_object *schema = type_in_full(self, &row);
    if (row.help)
        put_text(schema, "description", row.help);
    return schema;
}

static json_object *parameter(struct describer *self, json_object *written)
{
    if (is_text(written))
        return component(self, "parameters", json_object_get_string(written));
    json_object *made = single("in", json_object_new_string("query"));
    json_object_object_foreach (written, key, value)
        put(made, key, json_object_get(value));
    json_object *schema = field(written, "schema");
    put(made, "schema", schema ? written_schema(self, schema) : of_type("string"));
    if (field(written, "required") || string_equals(field_text(written, "in"), "path"))
        put_bool(made, "required", true);
    return made;
}

static void add_content(struct describer *self, json_object *message, const char *type,
                        json_object *written)
{
    put(ensure_map(message, "content"), type, single("schema", written_schema(self, written)));
}

static json_object *response(struct describer *self, json_object *written)
{
    json_object *made = single("description", json_object_new_string("OK"));
    if (is_text(written)) {
        add_content(self, made, "application/json", written);
        return made;
    }
    json_object_object_foreach (written, key, value) {
        if (strchr(key, '/'))
            add_content(self, made, key, value);
        else
            put(made, key, json_object_get(value));
    }
    return made;
}

static json_object *each(struct describer *self, json_object *map,
                         json_object *(*make)(struct describer *self, json_object *written))
{
    json_object *made = json_object_new_object();
    json_object_object_foreach (map, name, written)
        put(made, name, make(self, written));
    return made;
}

/* ---- Operations ---- */

static const char *lower_case(struct describer *self, const char *word)
{
    char *lower = arena_text(&self->arena, word);
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower(*letter);
    return lower;
}

/* Takes the operation out of the prose, so that those which are left have no route. */
static void add_operation(struct describer *self, json_object *paths, const char *method,
                          const char *path, const char *scope)
{
    const char *route = arena_format(&self->arena, "%s %s", method, path);
    json_object *written = field(field(self->prose, "operations"), route);
    if (!field(written, "operationId") || !field(written, "summary") ||
        !field(written, "responses"))
        errx(1, "openapi.yaml must give %s an operationId, a summary and responses", route);
    json_object *made =
        put(ensure_map(paths, path), lower_case(self, method), json_object_new_object());
    put_from(made, "operationId", written);
    put_from(made, "summary", written);
    if (field(written, "description"))
        put_from(made, "description", written);
    put_text(made, "x-scope", lower_case(self, scope));
    if (string_equals(scope, "PUBLIC"))
        put(made, "security", json_object_new_array());
    json_object *parameters = put(made, "parameters", json_object_new_array());
    for (const char *name = path; (name = strchr(name, '{')); name++)
        list_add(parameters, component(self, "parameters",
                                       arena_format(&self->arena, "%.*s",
                                                    (int)strcspn(name + 1, "}"), name + 1)));
    for (size_t i = 0; i < list_length(field(written, "parameters")); i++)
        list_add(parameters, parameter(self, list_item(field(written, "parameters"), i)));
    if (field(written, "body"))
        add_content(self, ensure_map(made, "requestBody"), "application/json",
                    field(written, "body"));
    if (field(written, "file_as_body"))
        put(ensure_map(field(made, "requestBody"), "content"), "application/yaml",
            single("schema", of_type("string")));
    json_object *responses =
        put(made, "responses", each(self, field(written, "responses"), response));
    if (string_equals(method, "GET") && !field(written, "streams"))
        put(responses, "304", component(self, "responses", "NotModified"));
    put(responses, "default", component(self, "responses", "Problem"));
    json_object_object_del(field(self->prose, "operations"), route);
}

json_object *openapi_describe(json_object *prose)
{
    AUTO_JSON json_object *published = json_object_new_object();
    struct describer self = {.prose = prose, .published = published};
    json_object_object_foreach (field(prose, "schemas"), name, written) {
        if (is_text(written)) {
            struct field row = row_named(&self, json_object_get_string(written));
            put_text(published, type_name(&self, &row), name);
        }
    }
    json_object_object_foreach (field(prose, "fields"), member, refined) {
        (void)refined;
        row_named(&self, member); /* to see that it exists */
    }

    json_object *root = json_literal(
        "{'openapi': '3.0.3', 'info': {}, 'security': [{'token': []}], 'paths': {},"
        " 'components': {'securitySchemes': {'token': {'type': 'http', 'scheme': 'bearer'}}}}");
    put_from(root, "info", prose);
#define ADD_OPERATION(method, path, handle, scope)                                                 \
    add_operation(&self, field(root, "paths"), #method, path, #scope);
    ROUTES(ADD_OPERATION)
    json_object_object_foreach (field(prose, "operations"), route, left) {
        (void)left;
        errx(1, "openapi.yaml describes %s, which routes.h lacks", route);
    }

    json_object *components = field(root, "components");
    put(components, "parameters", each(&self, field(prose, "parameters"), parameter));
    put(components, "responses", each(&self, field(prose, "responses"), response));
    json_object *schemas =
        put(components, "schemas", each(&self, field(prose, "schemas"), published_schema));
    json_object *choices = put(field(schemas, "Scheduler"), "enum", json_object_new_array());
    FOR_EACH_SCHEDULER (scheduler)
        list_add(choices, json_object_new_string((*scheduler)->name));
    /* OpenAPI 3.0 cannot say this of a reference. */
    FOR_EACH (nullable, self.nullable)
        put_bool(field(schemas, *nullable), "nullable", true);
    arena_free(&self.arena);
    return root;
}
