#include "planner/overrides.h"

#include "core/definition/definition.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "formats/oneview/oneview.h"
#include "formats/yaml.h"

#include <string.h>

#define OPTION "--set "

static int apply_override(json_object **definition, const char *assignment, struct error *err)
{
    const char *equals = strchr(assignment, '=');
    AUTO_FREE char *place = xformat("--set %.200s", assignment);
    if (!equals || equals == assignment)
        return error_set(err, ERROR_INVALID, "%s: write KEY=VALUE, such as slurm.time=10:00",
                         place);
    AUTO_FREE char *key = xstrndup(assignment, (size_t)(equals - assignment));
    json_object *value = equals[1] ? yaml_read_value(equals + 1, place, err) : NULL;
    if (equals[1] && !value)
        return -1;
    if (definition_override(*definition, key, value, err) < 0)
        return error_prefix(err, "%s", place);
    AUTO_JSON json_object *changed = *definition;
    *definition = schema_normalize(changed, err);
    return *definition ? 0 : -1;
}

static void warn_if_hidden(json_object *definition, const char *assignment, json_object *warnings)
{
    AUTO_FREE char *key = xstrndup(assignment, strcspn(assignment, "="));
    json_object *variants = field(definition, "variants");
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < list_length(variants); i++)
        if (variant_has_own(list_item(variants, i), key) && !count++)
            first = field_text(list_item(variants, i), "name");
    if (!first)
        return;
    AUTO_FREE char *who = count == 1 ? xformat("the variant %.100s, which has its own", first)
                                     : xformat("%zu of the %zu variants, which have their own",
                                               count, list_length(variants));
    warning_add(warnings, "variant-wins",
                OPTION "%.200s does not reach %s; to change every variant, write " OPTION
                       "'variants.*.%.200s'",
                assignment, who, assignment);
}

/* Whether the message advises options, and all were given. */
static bool is_answered(const char *message, json_object *overrides)
{
    const char *advice = strstr(message, OPTION);
    for (const char *at = advice; at; at = strstr(at, OPTION)) {
        at += strlen(OPTION);
        AUTO_FREE char *key = xstrndup(at, strcspn(at, "= "));
        if (!import_sets(overrides, key))
            return false;
    }
    return advice != NULL;
}

int overrides_apply(json_object *overrides, enum import_format format, json_object **definition,
                    json_object *warnings, struct error *err)
{
    for (size_t i = list_length(warnings); i-- > 0;)
        if (is_answered(field_text(list_item(warnings, i), "message"), overrides))
            json_object_array_del_idx(warnings, i, 1);
    AUTO_STRINGS struct strings applied = {0};
    for (size_t i = 0; i < list_length(overrides); i++) {
        const char *assignment = document_text(list_item(overrides, i));
        if (format == FORMAT_ONEVIEW && oneview_takes_override(assignment))
            continue;
        if (apply_override(definition, assignment, err) < 0)
            return -1;
        strings_add(&applied, assignment);
    }
    for (size_t i = 0; i < applied.count; i++)
        warn_if_hidden(*definition, applied.items[i], warnings);
    return 0;
}
