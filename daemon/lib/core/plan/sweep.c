#include "core/plan/sweep.h"

#include "core/syntax/selector.h"

#include <ctype.h>

/* Each configuration has its own copy: in memory, in the database and in its job's plan. */
enum { MOST_PLAN_MIB = 256 };
enum { MOST_COMBINATIONS = 100000 };

/* ---- Axes ---- */

/* A parameter that advances alone, or several that are zipped. */
struct axis {
    struct texts names;
    size_t length;
};
LIST_OF(axis_list, struct axis); /* the first changes slowest */

TABLE_OF(axis_table, struct axis);

/* Gives each parameter of the group its axis. */
static int read_zip(const struct sweep *sweep, json_object *group, struct arena *arena,
                    struct axis_table *zipped, struct error *err)
{
    json_object *parameters = sweep_node(sweep, "parameters");
    struct axis axis = {.length = list_length(
                            field(parameters, parameter_name(document_text(list_item(group, 0)))))};
    for (size_t i = 0; i < list_length(group); i++)
        *APPEND(arena, &axis.names) = parameter_name(list_text(group, i));
    FOR_EACH (name, axis.names) {
        json_object *values = field(parameters, *name);
        if (!values)
            return document_fault(
                group, err, "zip: '%s' is not under parameters; add it there, or correct the name",
                *name);
        if (TABLE_GET(*zipped, *name))
            return document_fault(
                group, err, "zip: '%s' stands twice; put all that advance together into one list",
                *name);
        if (list_length(values) != axis.length)
            return document_fault(
                values, err,
                "zip: '%s' has %zu values but '%s' has %zu; zipped lists must be equally long",
                *name, list_length(values), axis.names.items[0], axis.length);
        *TABLE_PUT(zipped, *name) = axis;
    }
    return 0;
}

static int read_axes(const struct sweep *sweep, struct arena *arena, struct axis_list *axes,
                     struct error *err)
{
    AUTO_TABLE struct axis_table zipped = {0};
    AUTO_TABLE struct text_set placed = {0};
    for (struct branch each = {0}; document_next(sweep_node(sweep, "zip"), &each);)
        if (read_zip(sweep, each.node, arena, &zipped, err) < 0)
            return -1;
    for (struct branch each = {0}; document_next(sweep_node(sweep, "parameters"), &each);) {
        struct axis axis = {.length = list_length(each.node)};
        if (!axis.length)
            return document_fault(each.node, err,
                                  "parameters.%s has no values; give it some, such as [1, 2]",
                                  each.key);
        if (TABLE_GET(zipped, each.key))
            axis = *TABLE_GET(zipped, each.key);
        else
            *APPEND(arena, &axis.names) = each.key;
        if (set_add(&placed, axis.names.items[0]))
            *APPEND(arena, axes) = axis;
    }
    return 0;
}

static void take_combination(const struct sweep *sweep, struct axis_list axes, size_t number,
                             struct point *point)
{
    json_object *parameters = sweep_node(sweep, "parameters");
    for (size_t i = axes.count; axes.items && i-- > 0; number /= axes.items[i].length)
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
    for (struct branch each = {0}; document_next(sweep_node(sweep, "derive"), &each);) {
        AUTO_FREE char *key = schema_path("derive", each.key);
        const char *result = evaluate(sweep, point, key, each.node, &(bool){0}, err);
        if (!result)
            return -1;
        *APPEND(&point->arena, &point->values) = (struct named_text){each.key, result};
    }
    return 0;
}

/* Returns 1 if the point is excluded. */
static int is_excluded(const struct sweep *sweep, struct point *point, struct error *err)
{
    for (struct branch each = {0}; document_next(sweep_node(sweep, "exclude"), &each);) {
        bool is_boolean = false;
        const char *result = evaluate(sweep, point, "exclude", each.node, &is_boolean, err);
        if (!result)
            return -1;
        if (!is_boolean)
            return document_fault(each.node, err,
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

/* Whether the axis has a size, or one is computed from it. A derived value is read only by later
 * ones, so that one pass finds them all. */
static bool feeds_size(const struct sweep *sweep, const struct axis *axis)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts fed = {axis->names.items, .count = axis->names.count};
    for (struct branch each = {0}; document_next(sweep_node(sweep, "derive"), &each);) {
        bool reads = false;
        FOR_EACH (name, fed)
            reads = reads || expression_reads(document_text(each.node), *name);
        if (reads)
            *APPEND(&arena, &fed) = each.key;
    }
    FOR_EACH (name, fed)
        if (size_name(*name) || document_uses(sweep_node(sweep, "gpus_per_rank"), *name) ||
            (!gives_size(sweep->definition, "threads") &&
             document_uses(sweep_node(sweep, THREAD_VARIABLE), *name)))
            return true;
    return false;
}

static void classify_parameters(struct sweep *sweep, struct axis_list axes, struct arena *arena)
{
    FOR_EACH (axis, axes) {
        bool unscaled = axis->length > 1 && !feeds_size(sweep, axis);
        FOR_EACH (name, axis->names) {
            *APPEND(arena, &sweep->parameters) = *name;
            if (axis->length > 1)
                *APPEND(arena, &sweep->varying) = *name;
            if (unscaled)
                *APPEND(arena, &sweep->unscaled) = *name;
        }
    }
    if (!sweep->varying.count && !sweep->variant)
        sweep->varying = sweep->parameters;
}

static int check_names(json_object *definition, const char *table, struct error *err)
{
    static const char *const reserved[] = {"variant", "repetition", "run_dir", "build_dir"};
    for (struct branch each = {0}; document_next(field(definition, table), &each);) {
        const char *name = each.key;
        if (string_index(name, reserved, COUNT_OF(reserved)) >= 0)
            return document_fault(each.node, err, "%s.%s: {{%s}} is built in; choose another name",
                                  table, name, name);
        if (string_equals(table, "derive") && field(field(definition, "parameters"), name))
            return document_fault(each.node, err,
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
                             configuration_name(sweep->variant, sweep->varying, point->values));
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
        struct error why = *err;
        return sweep->variant
                   ? error_set(err, why.kind, "%s (in variant %s)", why.message, sweep->variant)
                   : -1;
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
    classify_parameters(sweep, axes, arena);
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
