#include "core/plan/sweep.h"

#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/plan/axes.h"
#include "core/plan/point.h"
#include "core/syntax/selector.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each configuration has its own copy: in memory, in the database and in its job's plan. */
enum { MOST_PLAN_MIB = 256 };

/* ---- Expressions ---- */

static json_object *evaluate(const struct sweep *sweep, const struct point *point, const char *key,
                             json_object *expression, struct error *err)
{
    AUTO_JSON json_object *visible = point_visible_values(sweep, point->values);
    json_object *result =
        sweep->surroundings->evaluate(sweep->surroundings->context, expression, visible, err);
    if (!result) {
        error_prefix(err, "%s, for %s", key, point->name);
        document_blame(expression, NULL, err);
    }
    return result;
}

static int derive_values(const struct sweep *sweep, struct point *point, struct error *err)
{
    json_object *derive = field(sweep->definition, "derive");
    if (!derive)
        return 0;
    json_object_object_foreach (derive, name, expression) {
        AUTO_FREE char *key = schema_path("derive", name);
        AUTO_JSON json_object *result = evaluate(sweep, point, key, expression, err);
        if (!result)
            return -1;
        json_object *text = json_object_new_string(json_object_get_string(result));
        put(point->values, name, document_placed(text, document_place(expression)));
    }
    return 0;
}

/* Returns 1 if the point is excluded. */
static int is_excluded(const struct sweep *sweep, const struct point *point, struct error *err)
{
    json_object *exclude = field(sweep->definition, "exclude");
    for (size_t i = 0; i < list_length(exclude); i++) {
        json_object *expression = list_item(exclude, i);
        AUTO_JSON json_object *result = evaluate(sweep, point, "exclude", expression, err);
        if (!result)
            return -1;
        if (is_text(result))
            return document_fault(expression, err,
                                  "exclude, for %s: it gives %.200s, not true or false; write a "
                                  "comparison such as ranks > 8",
                                  point->name, document_text(result));
        if (json_object_get_boolean(result))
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
static bool feeds_size(json_object *definition, const char *name)
{
    AUTO_STRINGS struct strings fed = {0};
    strings_add(&fed, name);
    json_object *derive = field(definition, "derive");
    if (derive) {
        json_object_object_foreach (derive, derived, expression) {
            for (size_t i = 0; i < fed.count; i++) {
                if (expression_reads(document_text(expression), fed.items[i])) {
                    strings_add(&fed, derived);
                    break;
                }
            }
        }
    }
    for (size_t i = 0; i < fed.count; i++)
        if (names_a_size(definition, fed.items[i]))
            return true;
    return false;
}

static void classify_parameters(struct sweep *sweep, const struct axes *axes)
{
    for (size_t i = 0; i < axes->count; i++) {
        const struct strings *names = &axes->items[i].names;
        bool scales = false;
        for (size_t j = 0; j < names->count; j++)
            scales = scales || feeds_size(sweep->definition, names->items[j]);
        strings_add_all(&sweep->parameters, names->items);
        if (axes->items[i].length > 1)
            strings_add_all(&sweep->varying, names->items);
        if (!scales)
            strings_add_all(&sweep->unscaled, names->items);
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

static void point_free(struct point *point)
{
    json_object_put(point->values);
    free(point->name);
}

static size_t weight(json_object *value)
{
    /* What it takes to write a value down, beside its text. */
    enum { PUNCTUATION = 8 };
    size_t bytes = PUNCTUATION + (size_t)json_object_get_string_len(value);
    if (is_map(value)) {
        json_object_object_foreach (value, key, member)
            bytes += strlen(key) + weight(member);
    }
    for (size_t i = 0; i < list_length(value); i++)
        bytes += weight(list_item(value, i));
    return bytes;
}

int sweep_weigh(const struct sweep *sweep, json_object *part, size_t *bytes, struct error *err)
{
    *bytes += weight(part);
    if (*bytes >> 20 < MOST_PLAN_MIB)
        return 0;
    return document_fault(
        sweep->definition, err,
        "written out for each configuration, its values, texts and templates come "
        "to more than the limit of %d MiB; keep what does not change in files, "
        "or split the campaign",
        MOST_PLAN_MIB);
}

static int add_point(struct sweep *sweep, json_object *values, size_t *bytes, struct error *err)
{
    struct point point = {.values = values};
    point.name = configuration_name_json(sweep->variant, &sweep->varying, values);
    if (sweep->variant)
        put_text(values, "variant", sweep->variant);
    int outcome = derive_values(sweep, &point, err);
    if (outcome == 0)
        outcome = is_excluded(sweep, &point, err);
    if (outcome == 0)
        outcome = point_size(sweep, &point, err);
    if (outcome == 0)
        outcome = sweep_weigh(sweep, values, bytes, err);
    if (outcome != 0) {
        point_free(&point);
        return outcome < 0 ? -1 : 0;
    }
    sweep->points = xgrow(sweep->points, sweep->count, sizeof *sweep->points);
    sweep->points[sweep->count++] = point;
    return 0;
}

int sweep_expand(struct sweep *sweep, json_object *definition,
                 const struct surroundings *surroundings, struct sweep_totals *totals,
                 struct error *err)
{
    *sweep = (struct sweep){.definition = json_object_get(definition),
                            .variant = field_text(definition, "name"),
                            .surroundings = surroundings};
    __attribute__((cleanup(axes_free))) struct axes axes = {0};
    if (check_names(definition, "parameters", err) < 0 ||
        check_names(definition, "derive", err) < 0)
        return -1;
    if (axes_read(&axes, definition, err) < 0) {
        size_t length = strlen(err->message);
        if (sweep->variant)
            snprintf(err->message + length, sizeof err->message - length, " (in variant %s)",
                     sweep->variant);
        return -1;
    }
    if (axes.combinations > (double)(MOST_COMBINATIONS - totals->combinations))
        return document_fault(axes.parameters, err,
                              "parameters: %.0f combinations take the campaign past the limit of "
                              "%d; zip some, or split the campaign",
                              axes.combinations, MOST_COMBINATIONS);
    totals->combinations += (size_t)axes.combinations;
    classify_parameters(sweep, &axes);
    for (size_t i = 0; i < (size_t)axes.combinations; i++)
        if (add_point(sweep, axes_combination(&axes, i), &totals->bytes, err) < 0)
            return -1;
    return 0;
}

void sweep_free(struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->count; i++)
        point_free(&sweep->points[i]);
    free(sweep->points);
    strings_free(&sweep->parameters);
    strings_free(&sweep->varying);
    strings_free(&sweep->unscaled);
    json_object_put(sweep->definition);
}
