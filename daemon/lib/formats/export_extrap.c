/* export_extrap.c - runs as samples for Extra-P, and the grid that it needs them on. */
#include "formats/export_parts.h"

#include "campaign/table.h"
#include "campaign/units.h"

#include <math.h>
#include <stdlib.h>

/* Gives the line a configuration's `params`, and adds to its `callpath`. */
static void extrap_place(struct arena *arena, const struct points *points, size_t position,
                         struct extrap_sample *line)
{
    FOR_EACH (column, points->columns) {
        const char *text = column->values[position];
        double number = 0;
        if (!column->tells_apart || !text)
            continue;
        if (column->is_numeric && parse_real(text, &number))
            *APPEND(arena, &line->params) = (struct named_number){column->name, number};
        else
            line->callpath = arena_format(arena, "%s %s=%s", line->callpath, column->name, text);
    }
}

struct callpath {
    struct integers positions;
    size_t order;
};
TABLE_OF(callpath_table, struct callpath);
LIST_OF(callpath_list, struct callpath);

static int fullest_first(const void *first, const void *second)
{
    const struct callpath *a = first;
    const struct callpath *b = second;
    if (a->positions.count != b->positions.count)
        return a->positions.count > b->positions.count ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Of those that have samples. It gives each of them the number of its point. */
static struct callpath_list list_callpaths(struct arena *arena, const struct export_sheet *sheet,
                                           size_t *point_of)
{
    AUTO_TABLE struct callpath_table by_name = {0};
    AUTO_TABLE struct counts numbers = {0};
    for (size_t i = 0; i < sheet->points.count; i++) {
        if (!sheet->figures[i].figure.n)
            continue;
        AUTO_ARENA struct arena scratch = {0};
        struct extrap_sample line = {.callpath = ""};
        extrap_place(&scratch, &sheet->points, i, &line);
        AUTO_TEXT struct text point = {0};
        FOR_EACH (parameter, line.params)
            text_printf(&point, "%s ", format_number(parameter->value).text);
        long long *number = TABLE_PUT(&numbers, text_string(&point));
        *number = *number ? *number : (long long)TABLE_COUNT(numbers);
        point_of[i] = (size_t)*number - 1;
        struct callpath *callpath = TABLE_PUT(&by_name, line.callpath);
        callpath->order = i;
        *APPEND(arena, &callpath->positions) = (int64_t)i;
    }
    struct callpath_list all = {0};
    FOR_EACH_VALUE (callpath, by_name)
        *APPEND(arena, &all) = *callpath;
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, fullest_first);
    return all;
}

/* Takes callpaths from the fullest down, each if it adds more than the points that it lacks take
 * away. A point is in the grid while all that were taken have it. */
size_t extrap_choose_grid(struct arena *arena, struct export_sheet *sheet)
{
    AUTO_ARENA struct arena scratch = {0};
    size_t count = sheet->points.count;
    size_t *point_of = arena_zeroed(&scratch, count, sizeof *point_of);
    size_t *holders = arena_zeroed(&scratch, count, sizeof *holders);
    struct callpath_list all = list_callpaths(&scratch, sheet, point_of);
    struct callpath_list taken = {0};
    size_t width = 0;
    FOR_EACH (callpath, all) {
        AUTO_ARENA struct arena passing = {0};
        struct integers shared = {0};
        FOR_EACH (position, callpath->positions) {
            size_t point = point_of[*position];
            if (holders[point] != taken.count)
                continue;
            holders[point]++;
            *APPEND(&passing, &shared) = (int64_t)point;
        }
        /* A single point gives no model. */
        if (shared.count * (taken.count + 1) > width * taken.count &&
            (shared.count > 1 || width <= 1)) {
            *APPEND(&scratch, &taken) = *callpath;
            width = shared.count;
            continue;
        }
        FOR_EACH (point, shared)
            holders[*point]--;
    }
    sheet->in_grid = arena_zeroed(arena, count, sizeof *sheet->in_grid);
    size_t samples = 0;
    FOR_EACH (callpath, taken) {
        FOR_EACH (position, callpath->positions) {
            sheet->in_grid[*position] = holders[point_of[*position]] == taken.count;
            samples += sheet->in_grid[*position] ? (size_t)sheet->figures[*position].figure.n : 0;
        }
    }
    return samples;
}

/* Extra-P reads only the keys that it knows, and every line must be a sample. So what has no sample
 * can only be named in another's line. */
static void name_absent(struct arena *arena, const struct export_sheet *sheet,
                        struct extrap_sample *line)
{
    line->given_up.items = arena_new(arena, const char *);
    line->left_out.items = arena_new(arena, const char *);
    for (size_t i = 0; i < sheet->points.count; i++) {
        const struct named_figure *each = &sheet->figures[i];
        if (FIND(each->figure.warnings, "given-up"))
            *APPEND(arena, &line->given_up) = each->name;
        if (each->figure.n && !sheet->in_grid[i])
            *APPEND(arena, &line->left_out) = each->name;
    }
}

void extrap_write_run(struct export_sheet *sheet, struct text *out, size_t position,
                      const struct run_reply *run)
{
    struct extrap_sample line = {.metric = sheet->metric,
                                 .value = number_named(run->metrics, sheet->metric)};
    const struct metric_traits *metric = FIND(sheet->heading.metrics, sheet->metric);
    enum run_kind kind = metric && metric->profiled ? RUN_PROFILED : RUN_TIMED;
    if (isnan(line.value) || run->excluded || run->kind != kind || run->outcome != RUN_OK ||
        !sheet->in_grid[position])
        return;
    AUTO_ARENA struct arena arena = {0};
    line.callpath = sheet->heading.campaign.experiment;
    extrap_place(&arena, &sheet->points, position, &line);
    line.failed_runs = sheet->figures[position].figure.failed;
    line.warnings = export_warning_codes(&arena, sheet, sheet->figures[position].figure.warnings);
    if (!sheet->rows++)
        name_absent(&arena, sheet, &line);
    export_json(out, "", record_dump(extrap_sample, &line));
    text_append_char(out, '\n');
}
