/* resolve.c - give a normalised document's texts their types, for one configuration. */
#include "core/definition/schema.h"

#include "campaign/text.h"
#include "campaign/units.h"
#include "core/definition/document.h"
#include "core/syntax/pattern.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Each read_ function gives the typed value, or NULL and what it would have taken. */

#define wanted(err, ...) (error_record(err, ERROR_INVALID, __VA_ARGS__), (json_object *)NULL)

static json_object *read_choice(const struct schema *schema, const char *text, struct error *err)
{
    AUTO_STRINGS struct strings choices = {0};
    for (const char *const *choice = schema->choices; *choice; choice++) {
        if (strcasecmp(*choice, text) == 0)
            return json_object_new_string(*choice);
        strings_add(&choices, *choice);
    }
    AUTO_FREE char *names = strings_join(&choices, ", ");
    return wanted(err, "one of %s", names);
}

static json_object *read_boolean(const char *text, struct error *err)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(words[i], text) == 0)
            return json_object_new_boolean(i % 2 == 1);
    return wanted(err, "true or false");
}

static json_object *read_integer(const struct schema *schema, const char *text, struct error *err)
{
    int64_t value = 0;
    if (parse_integer(text, &value) && value >= schema->min && value <= schema->max)
        return json_object_new_int64(value);
    if (schema->min == schema->max)
        return wanted(err, "%d, the only one that this release knows", schema->min);
    return wanted(err, "a whole number from %d to %d", schema->min, schema->max);
}

/* A bare 0.5 could be half a percent or a half, so only clearly small fractions pass. */
static json_object *read_percentage(const char *text, struct error *err)
{
    size_t length = strcspn(text, " %");
    AUTO_FREE char *digits = xstrndup(text, length);
    const char *sign = text + length + strspn(text + length, " ");
    double value = 0;
    if (parse_real(digits, &value) && value > 0) {
        if (string_equals(sign, "%") && value < 100)
            return json_number(value / 100);
        if (!*sign && value <= 0.1)
            return json_number(value);
    }
    return wanted(err, "a percentage with its sign, such as 2%%");
}

/* As job scripts have it: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. Our own units work too. */
static bool parse_time_limit(const char *text, double *seconds)
{
    const char *dash = strchr(text, '-');
    int64_t count = 0;
    if (!dash && parse_integer(text, &count)) {
        *seconds = (double)count * 60;
        return true;
    }
    if (!dash)
        return parse_duration(text, seconds);
    AUTO_FREE char *days = xstrndup(text, (size_t)(dash - text));
    const char *colon = strchr(dash, ':');
    AUTO_FREE char *clock = xformat("%s%s", dash + 1,
                                    !colon                   ? ":0:0"
                                    : strchr(colon + 1, ':') ? ""
                                                             : ":0");
    if (!parse_integer(days, &count) || !parse_duration(clock, seconds))
        return false;
    *seconds += (double)count * 86400;
    return true;
}

/* MiB, which is also the unit of a bare number. */
static json_object *read_memory(const char *text, struct error *err)
{
    static const char units[] = "KMGT";
    size_t length = strspn(text, "0123456789.");
    AUTO_FREE char *digits = xstrndup(text, length);
    const char *suffix = text + length + strspn(text + length, " ");
    const char *unit = strchr(units, *suffix ? toupper((unsigned char)*suffix++) : 'M');
    double value = 0;
    if (unit && parse_real(digits, &value) &&
        (!*suffix || strcasecmp(suffix, "B") == 0 || strcasecmp(suffix, "iB") == 0)) {
        value = ceil(value * pow(1024, (double)(unit - units - 1)));
        if (value < 1e12)
            return json_object_new_int64((int64_t)value);
    }
    return wanted(err, "an amount of bytes, such as 500M or 64G, or 0 for all");
}

static json_object *read_typed(const struct schema *schema, const char *text, struct error *err)
{
    /* A scheduler may count time in 32 bits of minutes; a year is beyond any partition. */
    const double longest = 366 * 86400.0;
    double number = 0;
    switch (schema->type) {
    case SCHEMA_CHOICE:
        return read_choice(schema, text, err);
    case SCHEMA_BOOLEAN:
        return read_boolean(text, err);
    case SCHEMA_INTEGER:
        return read_integer(schema, text, err);
    case SCHEMA_POSITIVE:
        return parse_real(text, &number) && number > 0 ? json_number(number)
                                                       : wanted(err, "a number above 0");
    case SCHEMA_PERCENTAGE:
        return read_percentage(text, err);
    case SCHEMA_DURATION:
        return parse_duration(text, &number) && number <= longest
                   ? json_number(number)
                   : wanted(err, "a duration such as 500ms, 30s, 10m or 1h30m");
    case SCHEMA_TIME_LIMIT:
        return parse_time_limit(text, &number) && number >= 1 && number <= longest
                   ? json_number(number)
                   : wanted(err, "a time such as \"01:30:00\", \"2-00:00:00\" or 90m");
    case SCHEMA_MEMORY:
        return read_memory(text, err);
    default:
        return json_object_new_string(text);
    }
}

bool schema_accepts(const struct schema *schema, const char *text)
{
    struct error ignored;
    AUTO_JSON json_object *typed = read_typed(schema, text, &ignored);
    return typed;
}

static int check_template(const struct schema *schema, const char *text,
                          struct named_text_list values, struct error *err)
{
    struct placeholders any_run = {values, "1", "run"};
    bool is_pattern = schema->type == SCHEMA_PATTERN;
    AUTO_FREE char *expanded =
        placeholder_expand(text, is_pattern ? TEXT_PATTERN : TEXT_PLAIN, &any_run, err);
    if (!expanded || !is_pattern)
        return expanded ? 0 : -1;
    struct pattern *pattern = pattern_compile(expanded, err);
    if (!pattern)
        return -1;
    int groups = pattern_groups(pattern);
    pattern_destroy(pattern);
    if (groups == 0 && string_equals(schema->name, "pattern"))
        return error_set(err, ERROR_INVALID, "put ( ) around the number, as in 'Time: (\\S+)'");
    return 0;
}

static json_object *resolve_scalar(const struct schema *schema, json_object *node,
                                   struct named_text_list values, struct error *err)
{
    const char *text = document_text(node);
    if (schema->type == SCHEMA_LITERAL)
        return json_object_get(node);
    if (schema->type < SCHEMA_LITERAL)
        return check_template(schema, text, values, err) < 0 ? NULL : json_object_get(node);
    AUTO_FREE char *expanded =
        placeholder_expand(text, TEXT_PLAIN, &(struct placeholders){.values = values}, err);
    if (!expanded)
        return NULL;
    struct error why;
    json_object *typed = read_typed(schema, expanded, &why);
    if (!typed)
        error_set(err, ERROR_INVALID, "'%.200s' will not do; use %s", expanded, why.message);
    return typed;
}

json_object *schema_resolve(const struct schema *schema, json_object *node, const char *path,
                            struct named_text_list values, struct error *err)
{
    if (!is_map(node) && !is_list(node)) {
        json_object *typed =
            resolve_scalar(schema->otherwise ? schema->otherwise : schema, node, values, err);
        if (!typed)
            document_blame(node, path, err);
        return typed;
    }
    AUTO_JSON json_object *result = document_like(node);
    for (struct branch each = {0}; document_next(node, &each);) {
        AUTO_FREE char *inner = each.key ? schema_path(path, each.key) : NULL;
        const struct schema *type = schema->item ? schema->item : schema_member(schema, each.key);
        if (!document_attach(result, each.key,
                             schema_resolve(type, each.node, inner ? inner : path, values, err)))
            return NULL;
    }
    return json_object_get(result);
}

static size_t weight(json_object *value)
{
    size_t bytes = PUNCTUATION_BYTES + (size_t)json_object_get_string_len(value);
    for (struct branch each = {0}; document_next(value, &each);)
        bytes += (each.key ? strlen(each.key) : 0) + weight(each.node);
    return bytes;
}

int scope_resolve(struct key_scope *scope, const char *path, json_object **typed, struct error *err)
{
    json_object *node = document_at(scope->definition, path);
    *typed = node ? schema_resolve(schema_at(path), node, path, scope->values, err) : NULL;
    scope->bytes += *typed ? weight(*typed) : 0;
    return node && !*typed ? -1 : 0;
}

int fill_field(struct key_scope *scope, const char *path, const struct record *record, void *value,
               const char *key, struct error *err)
{
    AUTO_JSON json_object *typed = NULL;
    if (scope_resolve(scope, path, &typed, err) < 0)
        return -1;
    if (!key)
        key = strchr(path, '.') ? strrchr(path, '.') + 1 : path;
    return typed ? decode_one_field(record, value, key, typed, scope->arena, err) : 0;
}
