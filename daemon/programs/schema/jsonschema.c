/* jsonschema.c - says in JSON Schema what core/definition/normalize.c and core/definition/resolve.c
 * accept. Each key is "any of" the forms that it may take. */
#include "schema/schemas.h"

#include "campaign/text.h"
#include "core/definition/schema.h"
#include "core/definition/sizes.h"

#include <assert.h>
#include <string.h>

#define DURATION                                                                                   \
    "[0-9.]+(:[0-9.]+){0,2}|([0-9.]+ *(ms|s|sec|seconds?|m|min|minutes?|h|hours?|d|days?|w) *)+"

/* An editor's YAML gives types to what we read as text, so most of these admit several. */
static const char definitions[] =
    "{'blank': {'enum': [null, '']},"
    " 'text': {'type': ['string', 'number', 'boolean'], 'minLength': 1},"
    " 'placeholder': {'type': 'string', 'pattern': '[{][{] *[A-Za-z_][-\\\\w]*(:raw)? *[}][}]'},"
    " 'boolean': {'enum': [true, false, 'true', 'false', 'yes', 'no', 'on', 'off', 0, 1]},"
    " 'positive': {'type': ['number', 'string'], 'exclusiveMinimum': 0,"
    "  'pattern': '^[0-9.]+([eE][-+]?[0-9]+)?$'},"
    " 'percentage': {'type': ['string', 'number'], 'exclusiveMinimum': 0, 'maximum': 0.1,"
    "  'pattern': '^(?=.*[1-9])[0-9]{0,2}([.][0-9]*)? *%$'},"
    " 'duration': {'type': ['string', 'number'], 'minimum': 0, 'pattern': '^(" DURATION ")$'},"
    " 'slurm_time': {'type': ['string', 'number'], 'minimum': 1,"
    "  'pattern': '^([0-9]+-[0-9]+(:[0-9]+){0,2}|" DURATION ")$'},"
    " 'memory': {'type': ['string', 'number'], 'minimum': 0,"
    "  'pattern': '^[0-9.]+ *([KMGTkmgt]([iI]?[bB])?)?$'}}";

/* A file needs a command, unless its variants or its job script supply one. */
static const char command_sources[] =
    "[{'required': ['command']}, {'required': ['variants']},"
    " {'required': ['slurm'], 'properties': {'slurm': {'required': ['script']}}}]";

/* Only a preset can supply what a metric reads. */
static const char metric_sources[] =
    "[{'anyOf': [{'required': ['preset']}, {'properties': {'metrics': {'additionalProperties':"
    " {'anyOf': [{'required': ['pattern']}, {'required': ['path']},"
    "  {'required': ['expression']}]}}}}]}]";

static const char *const name_patterns[] = {
    [NAMES_VARIABLES] = "^[A-Za-z_][A-Za-z0-9_]*$",
    [NAMES_VALUES] = "^[A-Za-z_][A-Za-z0-9_]*$",
    [NAMES_LABELS] = "^([-A-Za-z0-9_.+/]|[^\\x00-\\x7f])+$",
    [NAMES_PATHS] = "^(?!.*[{][{])(?!(.*/)?([.][.])?(/|$))",
};

/* Where a value stands. */
struct setting {
    bool campaign_wide; /* so no placeholder has a value */
    bool in_variant;
};

static json_object *describe(const struct schema *schema, struct setting at, bool may_be_blank);

json_object *json_literal(const char *quoted)
{
    AUTO_FREE char *text = xformat("%s", quoted);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    struct error err;
    json_object *value = json_parse(text, strlen(text), &err);
    assert(value);
    return value;
}

static json_object *reference(const char *section, const char *name)
{
    AUTO_FREE char *pointer = xformat("#/%s/%s", section, name);
    json_object *form = json_object_new_object();
    put_text(form, "$ref", pointer);
    return form;
}

static json_object *defined(const char *name)
{
    return reference("definitions", name);
}

static bool is_same_in_variants(const struct schema *schema)
{
    for (const struct schema *member = schema->members; member && member->name; member++)
        if (!is_same_in_variants(member))
            return false;
    return !schema->campaign_wide;
}

static json_object *describe_member(const struct schema *member, struct setting at)
{
    at.campaign_wide |= member->campaign_wide;
    AUTO_FREE char *help = member->example
                               ? xformat("%s For example: %s", member->help, member->example)
                               : xstrdup(member->help);
    json_object *property = describe(member, at, !member->required);
    put_text(property, "description", help);
    return property;
}

static json_object *record_form(const struct schema *schema, struct setting at)
{
    bool is_variant = at.in_variant && schema->members == campaign_schema.members;
    json_object *form = json_literal("{'type': 'object', 'additionalProperties': false}");
    json_object *properties = put(form, "properties", json_object_new_object());
    for (const struct schema *member = schema->members; member->name; member++) {
        if (at.in_variant && member->campaign_wide)
            continue;
        put(properties, member->name,
            is_variant && is_same_in_variants(member) ? reference("properties", member->name)
                                                      : describe_member(member, at));
        if (member->required && !field(form, "required"))
            put(form, "required", json_object_new_array());
        if (member->required)
            list_add(field(form, "required"), json_object_new_string(member->name));
    }
    return form;
}

static json_object *table_form(const struct schema *schema, struct setting at)
{
    json_object *form = json_literal("{'type': 'object', 'additionalProperties': false}");
    put(put(form, "patternProperties", json_object_new_object()), name_patterns[schema->names],
        describe(schema->item, at, schema->item->may_be_empty));
    if (schema->names != NAMES_VALUES)
        return form;
    json_object *offered = put(form, "properties", json_object_new_object());
    for (size_t i = 0; i < SIZE_COUNT; i++)
        put(offered, size_names[i], json_literal("{'description': 'Also sizes the job.'}"));
    return form;
}

static json_object *list_form(const struct schema *schema, struct setting at)
{
    json_object *form = json_literal("{'type': 'array'}");
    put(form, "items", describe(schema->item, at, true));
    return form;
}

static json_object *choice_form(const struct schema *schema)
{
    json_object *form = json_object_new_object();
    json_object *choices = put(form, "enum", json_object_new_array());
    for (const char *const *choice = schema->choices; *choice; choice++)
        list_add(choices, json_object_new_string(*choice));
    return form;
}

static json_object *integer_form(const struct schema *schema)
{
    json_object *form = json_literal("{'type': ['integer', 'string'], 'pattern': '^[0-9]+$'}");
    put_int(form, "minimum", schema->min);
    put_int(form, "maximum", schema->max);
    return form;
}

static json_object *own_form(const struct schema *schema, struct setting at)
{
    switch (schema->type) {
    case SCHEMA_RECORD:
        return record_form(schema, at);
    case SCHEMA_TABLE:
        return table_form(schema, at);
    case SCHEMA_LIST:
        return list_form(schema, at);
    case SCHEMA_CHOICE:
        return choice_form(schema);
    case SCHEMA_INTEGER:
        return integer_form(schema);
    case SCHEMA_BOOLEAN:
        return defined("boolean");
    case SCHEMA_POSITIVE:
        return defined("positive");
    case SCHEMA_PERCENTAGE:
        return defined("percentage");
    case SCHEMA_DURATION:
        return defined("duration");
    case SCHEMA_TIME_LIMIT:
        return defined("slurm_time");
    case SCHEMA_MEMORY:
        return defined("memory");
    case SCHEMA_TEMPLATE:
    case SCHEMA_SHELL:
    case SCHEMA_PATTERN:
    case SCHEMA_LITERAL:
    case SCHEMA_TEXT:
        break;
    }
    return defined("text");
}

static void add_forms(json_object *forms, const struct schema *schema, struct setting at)
{
    if (schema->members == campaign_schema.members && !at.in_variant) {
        list_add(forms, defined("variant"));
        return;
    }
    list_add(forms, own_form(schema, at));
    if (schema->type > SCHEMA_TEXT && !at.campaign_wide)
        list_add(forms, defined("placeholder"));
    if (schema->shorthand)
        add_forms(forms, schema_member(schema, schema->shorthand), at);
    if (schema->range)
        add_forms(forms, schema->range, at);
    if (schema->otherwise)
        add_forms(forms, schema->otherwise, at);
    else if (schema->type == SCHEMA_LIST)
        add_forms(forms, schema->item, at);
}

static json_object *describe(const struct schema *schema, struct setting at, bool may_be_blank)
{
    json_object *description = json_object_new_object();
    json_object *forms = put(description, "anyOf", json_object_new_array());
    add_forms(forms, schema, at);
    if (may_be_blank)
        list_add(forms, defined("blank"));
    return description;
}

json_object *jsonschema_of_campaign(void)
{
    json_object *root =
        json_literal("{'$schema': 'http://json-schema.org/draft-07/schema#',"
                     " 'title': 'Campaign file', '$comment': 'Written by campaign-schema.'}");
    AUTO_JSON json_object *record = record_form(&campaign_schema, (struct setting){0});
    json_object_object_foreach (record, key, value)
        put(root, key, json_object_get(value));
    put(root, "anyOf", json_literal(command_sources));
    put(root, "allOf", json_literal(metric_sources));
    put(put(root, "definitions", json_literal(definitions)), "variant",
        describe(schema_member(&campaign_schema, "variants")->item,
                 (struct setting){.in_variant = true}, false));
    return root;
}
