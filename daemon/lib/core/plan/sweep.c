#include "core/plan/sweep.h"

#include "core/plan/point.h"
#include "core/syntax/selector.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Each configuration has its own copy: in memory, in the database and in its job's plan. */
enum { MOST_PLAN_MIB = 256 };

/* ---- Axes ---- */

/* A parameter that advances alone, or several that are zipped. */
struct axis {
    struct texts names;
    size_t length;
};
LIST_OF(axis_list, struct axis); /* the first changes slowest */

TABLE_OF(axis_table, struct axis);

/* Gives each zipped parameter its axis. */
static int read_zip(const struct sweep *sweep, struct arena *arena, struct axis_table *zipped,
                    struct error *err)
{
    json_object *parameters = sweep_node(sweep, "parameters");
    for (size_t i = 0; i < list_length(sweep_node(sweep, "zip")); i++) {
        json_object *group = list_item(sweep_node(sweep, "zip"), i);
        struct axis axis = {0};
        for (size_t j = 0; j < list_length(group); j++)
            *APPEND(arena, &axis.names) = parameter_name(list_text(group, j));
        FOR_EACH (each, axis.names) {
            const char *name = *each;
            size_t length = list_length(field(parameters, name));
            if (!field(parameters, name))
                return document_fault(
                    group, err,
                    "zip: '%s' is not under parameters; add it there, or correct the name", name);
            if (TABLE_GET(*zipped, name))
                return document_fault(
                    group, err,
                    "zip: '%s' stands twice; put all that advance together into one list", name);
            if (each > axis.names.items && length != axis.length)
                return document_fault(
                    field(parameters, name), err,
                    "zip: '%s' has %zu values but '%s' has %zu; zipped lists must be equally long",
                    name, length, axis.names.items[0], axis.length);
            axis.length = length;
            *TABLE_PUT(zipped, name) = axis;
        }
    }
    return 0;
}

static int read_axes(const struct sweep *sweep, struct arena *arena, struct axis_list *axes,
                     struct error *err)
{
    AUTO_TABLE struct axis_table zipped = {0};
    AUTO_TABLE struct text_set placed = {0};
    if (read_zip(sweep, arena, &zipped, err) < 0)
        return -1;
    if (!sweep_node(sweep, "parameters"))
        return 0;
    json_object_object_foreach (sweep_node(sweep, "parameters"), name, values) {
        if (list_length(values) == 0)
            return document_fault(
                values, err, "parameters.%s has no values; give it some, such as [1, 2]", name);
        struct axis axis = {.length = list_length(values)};
        if (TABLE_GET(zipped, name))
            axis = *TABLE_GET(zipped, name);
        else
            *APPEND(arena, &axis.names) = name;
        if (set_add(&placed, axis.names.items[0]))
            *APPEND(arena, axes) = axis;
    }
    return 0;
}

static void take_combination(const struct sweep *sweep, struct axis_list axes, size_t number,
                             struct point *point)
{
    json_object *parameters = sweep_node(sweep, "parameters");
    for (size_t i = axes.count; i-- > 0; number /= axes.items[i].length)
        FOR_EACH (name, axes.items[i].names)
            *APPEND(&point->arena, &point->values) = (struct named_text){
                *name, list_text(field(parameters, *name), number % axes.items[i].length)};
}

/* ---- Expressions ---- */

static const char *evaluate(const struct sweep *sweep, struct point *point, const char *key,
                            json_object *expression, bool *is_boolean, struct error *err)
{
    AUTO_ARENA struct arena scratch = {0};
    struct named_text_list visible = point_visible_values(sweep, point->values, &scratch);
    char *result = sweep->surroundings->evaluate(
        sweep->surroundings->context, document_text(expression), visible, is_boolean, err);
    if (!result) {
        error_prefix(err, "%s, for %s", key, point->name);
        document_blame(expression, NULL, err);
    }
    return arena_keep(&point->arena, result);
}

static int derive_values(const struct sweep *sweep, struct point *point, struct error *err)
{
    if (!sweep_node(sweep, "derive"))
        return 0;
    json_object_object_foreach (sweep_node(sweep, "derive"), name, expression) {
        AUTO_FREE char *key = schema_path("derive", name);
        const char *result = evaluate(sweep, point, key, expression, &(bool){0}, err);
        if (!result)
            return -1;
        *APPEND(&point->arena, &point->values) = (struct named_text){name, result};
    }
    return 0;
}

/* Returns 1 if the point is excluded. */
static int is_excluded(const struct sweep *sweep, struct point *point, struct error *err)
{
    for (size_t i = 0; i < list_length(sweep_node(sweep, "exclude")); i++) {
        json_object *expression = list_item(sweep_node(sweep, "exclude"), i);
        bool is_boolean = false;
        const char *result = evaluate(sweep, point, "exclude", expression, &is_boolean, err);
        if (!result)
            return -1;
        if (!is_boolean)
            return document_fault(expression, err,
                                  "exclude, for %s: it gives %.200s, not true or false; write a "
                                  "comparison such as ranks > 8",
                                  point->name, result);
        if (string_equals(result, "true"))
            return 1;
    }
    return 0;
}

bool expression_reads(const char *expression, const char *name)
{
    for (const char *at = expression; (at = strstr(at, name)); at++) {
        unsigned char before = at == expression ? ' ' : at[-1];
        unsigned char after = at[strlen(name)];
        if (!isalnum(before) && before != '_' && !isalnum(after) && after != '_')
            return true;
    }
    return false;
}

/* ---- The whole sweep ---- */

/* Whether `name` is a size, or one is computed from it. Only later derived values can read it. */
static bool feeds_size(const struct sweep *sweep, const char *name)
{
    AUTO_STRINGS struct strings fed = {0};
    strings_add(&fed, name);
    if (sweep_node(sweep, "derive")) {
        json_object_object_foreach (sweep_node(sweep, "derive"), derived, expression) {
            for (size_t i = 0; i < fed.count; i++) {
                if (expression_reads(document_text(expression), fed.items[i])) {
                    strings_add(&fed, derived);
                    break;
                }
            }
        }
    }
    for (size_t i = 0; i < fed.count; i++)
        if (names_a_size(sweep, fed.items[i]))
            return true;
    return false;
}

static void classify_parameters(struct sweep *sweep, struct axis_list axes)
{
    FOR_EACH (axis, axes) {
        char *const *names = (char *const *)axis->names.items;
        bool scales = false;
        FOR_EACH (name, axis->names)
            scales = scales || feeds_size(sweep, *name);
        strings_add_all(&sweep->parameters, names);
        if (axis->length > 1)
            strings_add_all(&sweep->varying, names);
        if (!scales)
            strings_add_all(&sweep->unscaled, names);
    }
    if (!sweep->varying.count && !sweep->variant)
        strings_add_all(&sweep->varying, sweep->parameters.items);
    for (size_t i = 0; i < SIZE_THREADS; i++)
        sweep->has_ranks = sweep->has_ranks || gives_size(sweep->definition, size_names[i]);
}

static int check_names(json_object *definition, const char *table, struct error *err)
{
    static const char *const reserved[] = {"variant", "repetition", "run_dir", "build_dir"};
    json_object *names = field(definition, table);
    if (!names)
        return 0;
    json_object_object_foreach (names, name, node) {
        if (string_index(name, reserved, COUNT_OF(reserved)) >= 0)
            return document_fault(node, err, "%s.%s: {{%s}} is built in; choose another name",
                                  table, name, name);
        if (string_equals(table, "derive") && field(field(definition, "parameters"), name))
            return document_fault(node, err,
                                  "derive.%s is also under parameters; keep one of the two", name);
    }
    return 0;
}

int sweep_weigh(const struct sweep *sweep, struct named_text_list values, size_t *bytes,
                struct error *err)
{
    FOR_EACH (value, values)
        *bytes += strlen(value->name) + strlen(value->value) + PUNCTUATION_BYTES;
    if (*bytes >> 20 < MOST_PLAN_MIB)
        return 0;
    return document_fault(
        sweep->definition, err,
        "written out for each configuration, its values, texts and templates come "
        "to more than the limit of %d MiB; keep what does not change in files, "
        "or split the campaign",
        MOST_PLAN_MIB);
}

/* Returns 1 if the point is excluded. */
static int complete_point(const struct sweep *sweep, struct point *point, size_t *bytes,
                          struct error *err)
{
    point->name = arena_keep(&point->arena,
                             configuration_name(sweep->variant, &sweep->varying, point->values));
    if (sweep->variant)
        set_text(&point->arena, &point->values, "variant", sweep->variant);
    int outcome = derive_values(sweep, point, err);
    if (outcome == 0)
        outcome = is_excluded(sweep, point, err);
    if (outcome == 0)
        outcome = point_size(sweep, point, err);
    return outcome == 0 ? sweep_weigh(sweep, point->values, bytes, err) : outcome;
}

int sweep_expand(struct sweep *sweep, struct arena *arena, struct sweep_totals *totals,
                 struct error *err)
{
    sweep->variant = field_text(sweep->definition, "name");
    struct axis_list axes = {0};
    if (check_names(sweep->definition, "parameters", err) < 0 ||
        check_names(sweep->definition, "derive", err) < 0)
        return -1;
    if (read_axes(sweep, arena, &axes, err) < 0) {
        size_t length = strlen(err->message);
        if (sweep->variant)
            snprintf(err->message + length, sizeof err->message - length, " (in variant %s)",
                     sweep->variant);
        return -1;
    }
    double combinations = 1;
    FOR_EACH (axis, axes)
        combinations *= (double)axis->length;
    if (combinations > (double)(MOST_COMBINATIONS - totals->combinations))
        return sweep_fault(sweep, "parameters", err,
                           "parameters: %.0f combinations take the campaign past the limit of "
                           "%d; zip some, or split the campaign",
                           combinations, MOST_COMBINATIONS);
    totals->combinations += (size_t)combinations;
    classify_parameters(sweep, axes);
    for (size_t i = 0; i < (size_t)combinations; i++) {
        struct point point = {0};
        take_combination(sweep, axes, i, &point);
        int outcome = complete_point(sweep, &point, &totals->bytes, err);
        if (outcome == 0)
            *APPEND(arena, &sweep->points) = point;
        else
            arena_free(&point.arena);
        if (outcome < 0)
            return -1;
    }
    return 0;
}

void sweep_free(struct sweep *sweep)
{
    FOR_EACH (point, sweep->points)
        arena_free(&point->arena);
    strings_free(&sweep->parameters);
    strings_free(&sweep->varying);
    strings_free(&sweep->unscaled);
    json_object_put(sweep->definition);
}
