#include "planner/overrides.h"

#include "campaign/files.h"
#include "campaign/table.h"
#include "core/definition/definition.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "formats/yaml.h"

#include <string.h>

/* A pattern or a path may well start with a bracket. */
static json_object *read_value(const char *key, const char *text, const char *place,
                               struct error *err)
{
    bool is_literal = strstr(key, "metrics.") && path_has_extension(key, "pattern path from");
    return is_literal ? placed_text(text, place) : yaml_read_value(text, place, err);
}

int override_apply(json_object **definition, const char *assignment, struct error *err)
{
    const char *equals = strchr(assignment, '=');
    AUTO_FREE char *place = xformat("--set %.200s", assignment);
    if (!equals || equals == assignment)
        return error_set(err, ERROR_INVALID, "%s: write KEY=VALUE, such as slurm.time=10:00",
                         place);
    AUTO_FREE char *key = xstrndup(assignment, (size_t)(equals - assignment));
    json_object *value = equals[1] ? read_value(key, equals + 1, place, err) : NULL;
    if (equals[1] && !value)
        return -1;
    if (definition_override(*definition, key, value, err) < 0)
        return error_prefix(err, "%s", place);
    AUTO_JSON json_object *changed = *definition;
    *definition = schema_normalize(changed, err);
    return *definition ? 0 : -1;
}

int assignments_check_keys(struct texts assignments, const char *option, struct error *err)
{
    AUTO_TABLE struct text_map firsts = {0};
    FOR_EACH (assignment, assignments) {
        AUTO_FREE char *key = xstrndup(*assignment, strcspn(*assignment, "="));
        const char *first = map_get(firsts, key);
        if (first && !string_equals(first, *assignment))
            return error_set(err, ERROR_INVALID,
                             "%s %.200s and %s %.200s contradict each other; give one of them",
                             option, first, option, *assignment);
        map_set(&firsts, key, *assignment);
    }
    return 0;
}

/* A map may have further members. */
static bool holds(json_object *whole, json_object *part)
{
    if (json_object_get_type(whole) != json_object_get_type(part) ||
        list_length(whole) != list_length(part) ||
        !string_equals(document_text(whole), document_text(part)))
        return false;
    size_t index = 0;
    for (struct branch each = {0}; document_next(part, &each); index++)
        if (!holds(each.key ? field(whole, each.key) : list_item(whole, index), each.node))
            return false;
    return true;
}

/* One that is kept changes nothing when it is applied again. */
static bool is_kept(json_object *definition, const char *assignment)
{
    /* One variant may make an exception to what all were given. */
    if (!strchr(assignment, '=')[1] || string_starts(assignment, "variants.*."))
        return true;
    AUTO_JSON json_object *again = document_copy(definition);
    if (override_apply(&again, assignment, &(struct error){0}) < 0)
        return string_starts(assignment, "variants.") && strstr(assignment, ".name=");
    return holds(definition, again);
}

int overrides_check_kept(json_object *definition, struct texts applied, struct error *err)
{
    for (size_t i = 0; i + 1 < applied.count; i++)
        if (!is_kept(definition, applied.items[i]))
            return error_set(err, ERROR_INVALID,
                             "--set %.200s would be lost, as a later --set replaces it; give one "
                             "of them, or put the one that sets a whole map first",
                             applied.items[i]);
    return 0;
}
