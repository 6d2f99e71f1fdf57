#include "core/plan/axes.h"

#include "core/definition/document.h"
#include "core/definition/sizes.h"

#include <stdlib.h>

static const char *parameter_named(json_object *node)
{
    const char *name = document_text(node);
    return size_name(name) ? size_name(name) : name;
}

/* Maps each zipped parameter to its group. */
static int read_groups(json_object *definition, json_object *groups, struct error *err)
{
    json_object *parameters = field(definition, "parameters");
    json_object *zip = field(definition, "zip");
    for (size_t i = 0; i < list_length(zip); i++) {
        json_object *group = list_item(zip, i);
        const char *first = parameter_named(list_item(group, 0));
        for (size_t j = 0; j < list_length(group); j++) {
            const char *name = parameter_named(list_item(group, j));
            size_t length = list_length(field(parameters, name));
            if (!field(parameters, name))
                return document_fault(
                    group, err,
                    "zip: '%s' is not under parameters; add it there, or correct the name", name);
            if (field(groups, name))
                return document_fault(
                    group, err,
                    "zip: '%s' stands twice; put all that advance together into one list", name);
            if (length != list_length(field(parameters, first)))
                return document_fault(
                    field(parameters, name), err,
                    "zip: '%s' has %zu values but '%s' has %zu; zipped lists must be equally long",
                    name, length, first, list_length(field(parameters, first)));
            put(groups, name, json_object_get(group));
        }
    }
    return 0;
}

int axes_read(struct axes *axes, json_object *definition, struct error *err)
{
    *axes = (struct axes){.parameters = field(definition, "parameters"), .combinations = 1};
    AUTO_JSON json_object *groups = json_object_new_object();
    AUTO_JSON json_object *placed = json_object_new_object();
    if (read_groups(definition, groups, err) < 0)
        return -1;
    if (!axes->parameters)
        return 0;
    json_object_object_foreach (axes->parameters, name, values) {
        if (list_length(values) == 0)
            return document_fault(
                values, err, "parameters.%s has no values; give it some, such as [1, 2]", name);
        if (field(placed, name))
            continue;
        axes->items = xgrow(axes->items, axes->count, sizeof *axes->items);
        struct axis *axis = &axes->items[axes->count++];
        axis->length = list_length(values);
        axes->combinations *= (double)axis->length;
        json_object *group = field(groups, name);
        if (!group)
            strings_add(&axis->names, name);
        for (size_t i = 0; i < list_length(group); i++) {
            strings_add(&axis->names, parameter_named(list_item(group, i)));
            put_bool(placed, axis->names.items[i], true);
        }
    }
    return 0;
}

void axes_free(struct axes *axes)
{
    for (size_t i = 0; i < axes->count; i++)
        strings_free(&axes->items[i].names);
    free(axes->items);
}

json_object *axes_combination(const struct axes *axes, size_t number)
{
    json_object *values = json_object_new_object();
    for (size_t i = axes->count; i-- > 0;) {
        const struct axis *axis = &axes->items[i];
        for (size_t j = 0; j < axis->names.count; j++) {
            const char *name = axis->names.items[j];
            put(values, name,
                json_object_get(list_item(field(axes->parameters, name), number % axis->length)));
        }
        number /= axis->length;
    }
    return values;
}
