/* points.c - a campaign's parameters, variants and sizes as columns: see export.h. */
#include "formats/export.h"

#include "campaign/table.h"
#include "campaign/units.h"

static struct point_column *set_value(struct arena *arena, struct points *points, const char *name,
                                      size_t position, const char *value)
{
    struct point_column *column = FIND(points->columns, name);
    if (!column) {
        column = APPEND(arena, &points->columns);
        column->name = arena_text(arena, name);
        column->values = arena_zeroed(arena, points->count, sizeof *column->values);
    }
    if (!column->values[position])
        column->values[position] = arena_text(arena, value);
    return column;
}

void points_add(struct arena *arena, struct points *points, size_t position,
                const struct spec *spec)
{
    set_value(arena, points, "variant", position, spec->variant)->is_swept = true;
    set_value(arena, points, "nodes", position, format_number(spec->nodes).text);
    set_value(arena, points, "ranks", position, format_number(spec->ranks).text);
    set_value(arena, points, "threads", position, format_number(spec->threads).text);
    FOR_EACH (parameter, spec->parameters) {
        const char *text = text_named(spec->values, parameter->name);
        set_value(arena, points, parameter->name, position, text)->is_swept = true;
    }
}

/* Divides each group of configurations by the column's values, and returns the number of groups. */
static int divide(int *groups, size_t count, const struct point_column *column)
{
    AUTO_TABLE struct counts numbers = {0};
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *key =
            xformat("%d %s", groups[i], column->values[i] ? column->values[i] : "");
        long long *number = TABLE_PUT(&numbers, key);
        *number = *number ? *number : (long long)TABLE_COUNT(numbers);
        groups[i] = (int)*number;
    }
    return (int)TABLE_COUNT(numbers);
}

static bool all_are_numbers(const char *const *values, size_t count)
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
        for (size_t i = 0; i < points->columns.count; i++) {
            struct point_column *column = &points->columns.items[i];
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
