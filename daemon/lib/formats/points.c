#include "formats/points.h"

#include "campaign/text.h"
#include "campaign/units.h"

#include <stdlib.h>

static struct point_column *column_named(struct points *points, const char *name)
{
    for (size_t i = 0; i < points->column_count; i++)
        if (string_equals(points->columns[i].name, name))
            return &points->columns[i];
    points->columns = xgrow(points->columns, points->column_count, sizeof *points->columns);
    struct point_column *column = &points->columns[points->column_count++];
    column->name = xstrdup(name);
    column->values = xcalloc(points->count, sizeof *column->values);
    return column;
}

static struct point_column *set_value(struct points *points, const char *name, size_t position,
                                      json_object *value)
{
    struct point_column *column = column_named(points, name);
    if (!column->values[position])
        column->values[position] = xstrdup(json_object_get_string(value));
    return column;
}

void points_add(struct points *points, size_t position, json_object *spec)
{
    static const char *const sizes[] = {"nodes", "ranks", "threads"};
    set_value(points, "variant", position, field(spec, "variant"))->is_swept = true;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        set_value(points, sizes[i], position, field(spec, sizes[i]));
    json_object *parameters = field(spec, "parameters");
    if (!is_map(parameters))
        return;
    json_object_object_foreach (parameters, name, value)
        set_value(points, name, position, value)->is_swept = true;
}

void points_clear(struct points *points)
{
    for (size_t i = 0; i < points->column_count; i++) {
        for (size_t position = 0; position < points->count; position++)
            free(points->columns[i].values[position]);
        free(points->columns[i].values);
        free(points->columns[i].name);
    }
    free(points->columns);
}

/* Divides each group of configurations by the column's values, and returns the number of groups. */
static int divide(int *groups, size_t count, const struct point_column *column)
{
    AUTO_JSON json_object *numbers = json_object_new_object();
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *key =
            xformat("%d %s", groups[i], column->values[i] ? column->values[i] : "");
        groups[i] = (int)field_int(numbers, key, json_object_object_length(numbers));
        put_int(numbers, key, groups[i]);
    }
    return json_object_object_length(numbers);
}

static bool all_are_numbers(char *const *values, size_t count)
{
    double number = 0;
    for (size_t i = 0; i < count; i++)
        if (!values[i] || !parse_real(values[i], &number))
            return false;
    return true;
}

size_t points_choose_axes(struct points *points)
{
    AUTO_FREE int *groups = xcalloc(points->count, sizeof *groups);
    int group_count = 1;
    size_t numeric = 0;
    /* Numbers come in the first pass, and the sizes are the first of them. */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < points->column_count; i++) {
            struct point_column *column = &points->columns[i];
            column->is_numeric = i > 0 && all_are_numbers(column->values, points->count);
            if (!column->is_swept || column->is_numeric != (pass == 0))
                continue;
            int before = group_count;
            group_count = divide(groups, points->count, column);
            column->tells_apart = group_count > before;
            numeric += column->tells_apart && column->is_numeric;
        }
    }
    return numeric;
}
