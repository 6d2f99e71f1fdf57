/* families.c - a family of metrics as a table, with a row for each member. */
#include "views/parts.h"

#include <stdlib.h>

/* A table's medians share their decimals, unless the largest would get more digits than this. */
enum { MOST_DIGITS = 5, MOST_CURVE_DIGITS = 7, MOST_DECIMALS = 9 };
/* One that those would round by more than this gets further ones. */
static const double MOST_ROUNDING = 0.05;

struct sheet {
    json_object *results, *family, *table, *columns, *rows;
    struct notation medians;
};

static json_object *cell_at(json_object *row, size_t column)
{
    return list_item(field(row, "cells"), column);
}

static bool column_is(const struct sheet *sheet, size_t column, const char *role)
{
    return string_equals(field_text(list_item(sheet->columns, column), "name"),
                         field_text(sheet->table, role));
}

static int decimals_for(struct notation notation, double value, int digits)
{
    double size = fabs(value) / notation.divisor;
    return size > 0 ? (int)fmin(fmax(digits - 1 - floor(log10(size)), 0), MOST_DECIMALS) : 0;
}

/* One unit for all: that of the largest, or for a curve, which spans far more, of the middle. */
static struct notation plan_medians(const struct sheet *sheet)
{
    double least = NAN;
    double most = NAN;
    for (EACH_ITEM(row, sheet->rows))
        for (EACH_ITEM(cell, field(row, "cells"))) {
            double size = fabs(field_number(field(cell, "median"), "value"));
            least = size > 0 ? fmin(least, size) : least;
            most = size > 0 ? fmax(most, size) : most;
        }
    bool is_curve = field_bool(sheet->family, "is_curve");
    struct estimate typical = {is_curve ? sqrt(least * most) : most, NAN, NAN};
    struct notation notation = notation_for(&typical, 1, field_text(sheet->family, "unit"));
    if (strcmp(notation.unit, "B") != 0)
        notation.decimals =
            (int)fmin(decimals_for(notation, least, 3),
                      decimals_for(notation, most, is_curve ? MOST_CURVE_DIGITS : MOST_DIGITS));
    return notation;
}

static struct label median_digits(struct notation notation, double value)
{
    double steps = fabs(value) / notation.divisor * pow(10, notation.decimals);
    if (fabs(steps - round(steps)) > MOST_ROUNDING * steps)
        notation.decimals = decimals_for(notation, value, 2);
    return notation_digits(notation, value);
}

static bool is_partial(const struct sheet *sheet, json_object *row, size_t column)
{
    int64_t n = field_int(cell_at(row, column), "n", 0);
    return n > 0 && n < field_int(list_item(sheet->columns, column), "n", 0);
}

static void add_median(struct grid *grid, const struct sheet *sheet, json_object *row,
                       size_t column)
{
    const char *label = text_of(list_item(sheet->columns, column), "label");
    double median = field_number(field(cell_at(row, column), "median"), "value");
    grid_figure(grid, string_equals(label, "default") ? "median" : label, STYLE_PLAIN, "%s%s",
                is_partial(sheet, row, column) ? "*" : "",
                isnan(median) ? "-" : median_digits(sheet->medians, median).text);
}

/* The values of a column of ratios line up, and the intervals follow them. */
static char *describe_ratio(json_object *ratio, double divisor, int decimals, int width)
{
    struct estimate estimate = estimate_in(ratio, "value");
    if (isnan(estimate.value))
        return NULL;
    struct notation notation = {"", divisor, .decimals = decimals};
    if (decimals)
        notation.decimals = (int)fmax(decimals, decimals_for(notation, estimate.value, 2));
    /* No "-0". */
    double least = divisor * pow(10, -notation.decimals) / 2;
    double *ends[] = {&estimate.value, &estimate.low, &estimate.high};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        *ends[i] = fabs(*ends[i]) <= least ? 0 : *ends[i];
    AUTO_FREE char *interval = notation_interval(notation, estimate);
    return xformat("%*s%s%s%s", width, notation_digits(notation, estimate.value).text,
                   divisor < 1 ? "%" : "x", *interval ? " " : "", interval);
}

/* A series has its speed-ups at the largest scale; other tables, beside each column. */
static bool shows_speedup(const struct sheet *sheet, size_t column)
{
    return !field(sheet->table, "largest") || column_is(sheet, column, "largest");
}

static void add_loss(struct grid *grid, const struct sheet *sheet, json_object *row)
{
    double lost = field_number(field(row, "lost"), "value");
    double least = sheet->medians.divisor * pow(10, -sheet->medians.decimals) / 2;
    grid_figure(grid, "lost", STYLE_PLAIN, "%s",
                isnan(lost) ? ""
                            : notation_digits(sheet->medians, fabs(lost) <= least ? 0 : lost).text);
    grid_take(grid, "share of loss", ALIGN_LEFT,
              describe_ratio(field(row, "share"), 0.01, 0, (int)strlen("100")));
}

/* Some of a table's columns, by their positions. */
struct selection {
    size_t *columns;
    size_t count;
};

static struct grid lay_out(const struct sheet *sheet, struct selection shown)
{
    AUTO_FREE int *widths = xcalloc(shown.count, sizeof *widths);
    for (EACH_ITEM(row, sheet->rows))
        for (size_t i = 0; i < shown.count; i++) {
            json_object *speedup = field(cell_at(row, shown.columns[i]), "speedup");
            widths[i] =
                (int)fmax(widths[i], snprintf(NULL, 0, "%.2f", field_number(speedup, "value")));
        }
    const char *gain = field_bool(sheet->family, "is_speed") ? "speed-up" : "gain";
    struct grid grid = {0};
    for (EACH_ITEM(row, sheet->rows)) {
        grid_add(&grid, text_of(sheet->family, "name"),
                 field_bool(sheet->family, "is_curve") ? ALIGN_RIGHT : ALIGN_LEFT,
                 field_bool(row, "is_total") ? STYLE_STRONG : STYLE_PLAIN, "%s",
                 text_of(row, "name"));
        for (size_t i = 0; i < shown.count; i++) {
            size_t column = shown.columns[i];
            add_median(&grid, sheet, row, column);
            if (shows_speedup(sheet, column))
                grid_take(&grid, gain, ALIGN_LEFT,
                          describe_ratio(field(cell_at(row, column), "speedup"), 1, 2, widths[i]));
            if (column_is(sheet, column, "largest"))
                add_loss(&grid, sheet, row);
        }
        grid_end_row(&grid);
    }
    return grid;
}

static bool fits(const struct page *page, const struct sheet *sheet, struct selection shown)
{
    AUTO_GRID struct grid grid = lay_out(sheet, shown);
    return grid_width(&grid) <= page_room(page);
}

static void print_columns(struct page *page, const struct sheet *sheet, struct selection shown)
{
    AUTO_GRID struct grid grid = lay_out(sheet, shown);
    page_gap(page);
    grid_print(&grid, page);
}

/* As many as fit: of scales the larger ones, of others the first. Returns how many do not. */
static size_t print_narrowed(struct page *page, const struct sheet *sheet, struct selection all)
{
    struct selection shown = all;
    while (shown.count > 2 && !fits(page, sheet, shown)) {
        size_t at = field(sheet->table, "largest") ? 0 : shown.count - 1;
        while (column_is(sheet, shown.columns[at], "reference") ||
               column_is(sheet, shown.columns[at], "largest"))
            at = (at + 1) % shown.count;
        memmove(shown.columns + at, shown.columns + at + 1, (--shown.count - at) * sizeof at);
    }
    print_columns(page, sheet, shown);
    return all.count - shown.count;
}

/* All of them, going on below when the page is full. */
static void print_folded(struct page *page, const struct sheet *sheet, struct selection rest)
{
    while (rest.count) {
        size_t count = 1;
        while (count < rest.count && fits(page, sheet, (struct selection){rest.columns, count + 1}))
            count++;
        print_columns(page, sheet, (struct selection){rest.columns, count});
        rest = (struct selection){rest.columns + count, rest.count - count};
    }
}

static void add_title(struct page *page, const struct sheet *sheet)
{
    const char *unit = sheet->medians.unit;
    const char *label = text_of(sheet->table, "label");
    page_gap(page);
    page_add(page, STYLE_STRONG, "%s%s%s", text_of(sheet->family, "name"), *label ? " for " : "",
             label);
    page_line(page, STYLE_PLAIN, ": medians%s%s, %s is better", *unit ? " in " : "", unit,
              text_of(sheet->family, "better"));
}

/* Goes on from "Speed-up is from A to B". */
static void explain_loss(struct text *text, const struct sheet *sheet)
{
    double work = field_number(sheet->table, "work");
    double uncovered = field_number(field(sheet->table, "uncovered"), "value");
    AUTO_FREE char *ideal = isnan(work)
                                ? xformat("ideal %s scaling", text_of(sheet->results, "scaling"))
                                : xformat("ideal scaling of %.3g times the work", work);
    AUTO_FREE char *whole = string_equals(field_text(sheet->table, "lost_by"), "primary")
                                ? xstrdup(text_of(sheet->results, "primary"))
                                : xformat("the members of %s", text_of(sheet->family, "name"));
    AUTO_FREE char *lost = format_quantity(field_number(field(sheet->table, "lost"), "value"),
                                           field_text(sheet->family, "unit"));
    if (*lost && !isnan(uncovered))
        text_printf(text,
                    ", where %s lost %s against %s. Of that, %.0f%% is in none of these timers.",
                    whole, lost, ideal, 100 * uncovered);
    else if (*lost)
        text_printf(text,
                    ", where %s lost %s against %s. Shares of that need not add up "
                    "to 100%%, as timers may overlap or leave gaps.",
                    whole, lost, ideal);
    else if (field(sheet->table, "lost_by"))
        text_printf(text,
                    ". The runs show no clear loss against %s for %s, so there are no shares.",
                    ideal, whole);
    else if (!field(sheet->family, "unit") && !field_bool(sheet->family, "is_curve") &&
             string_equals(field_text(sheet->family, "better"), "lower"))
        text_append(text,
                    ". If these are timers, give them a unit for their shares of the time lost.");
    else
        text_append(text, ".");
}

static void add_legend(struct page *page, const struct sheet *sheet)
{
    AUTO_TEXT struct text text = {0};
    const char *reference = field_text(sheet->table, "reference");
    const char *largest = field_text(sheet->table, "largest");
    const char *gain = field_bool(sheet->family, "is_speed") ? "Speed-up" : "Gain";
    if (reference && largest) {
        text_printf(&text, " %s is from %s to %s", gain, reference, largest);
        explain_loss(&text, sheet);
    } else if (reference && list_length(sheet->columns) > 1) {
        text_printf(&text, " %s is relative to %s.", gain, reference);
    }
    for (EACH_ITEM(row, sheet->rows))
        if (field_bool(row, "is_outside"))
            text_printf(&text, " %s lost more than the whole, and may be no part of it.",
                        text_of(row, "name"));
    bool is_uneven = false;
    for (EACH_ITEM(row, sheet->rows))
        for (size_t i = 0; i < list_length(sheet->columns); i++)
            is_uneven = is_uneven || is_partial(sheet, row, i);
    if (is_uneven)
        text_append(&text, " A * marks a median of only some of the runs.");
    if (!text.length)
        return;
    page_gap(page);
    page_prose(page, STYLE_FAINT, "%s", text.data + 1);
}

/* Says what was left out, such as "12 more members", and how to see it. */
static void offer_rest(struct page *page, json_object *results, json_object *family,
                       const struct strings *left_out)
{
    if (!left_out->count)
        return;
    AUTO_FREE char *joined = strings_join(left_out, " and ");
    page_line(page, STYLE_FAINT, "For %s: campaignctl results %" PRId64 " --metric %s", joined,
              field_int(results, "id", 0), text_of(family, "name"));
}

static void add_table(struct page *page, json_object *results, json_object *family,
                      json_object *table, bool in_full)
{
    struct sheet sheet = {
        results, family, table, field(table, "columns"), field(table, "rows"), .medians.unit = ""};
    sheet.medians = plan_medians(&sheet);
    add_title(page, &sheet);
    int64_t columns = field_int(sheet.table, "more_columns", 0);
    int64_t rows = field_int(sheet.table, "more_rows", 0);
    struct selection all = {.count = list_length(sheet.columns)};
    AUTO_FREE size_t *positions = all.columns = xcalloc(all.count, sizeof *positions);
    for (size_t i = 0; i < all.count; i++)
        positions[i] = i;
    if (in_full)
        print_folded(page, &sheet, all);
    else
        columns += (int64_t)print_narrowed(page, &sheet, all);
    add_legend(page, &sheet);
    AUTO_STRINGS struct strings left_out = {0};
    if (rows)
        strings_add(&left_out, counted(rows, "more member").text);
    if (columns)
        strings_add(&left_out, counted(columns, "more configuration").text);
    offer_rest(page, sheet.results, sheet.family, &left_out);
}

void view_families(struct page *page, json_object *results, bool in_full)
{
    for (EACH_ITEM(family, field(results, "families"))) {
        for (EACH_ITEM(table, field(family, "tables")))
            add_table(page, results, family, table, in_full);
        AUTO_STRINGS struct strings left_out = {0};
        int64_t more = field_int(family, "more_tables", 0);
        if (!more)
            continue;
        strings_add(
            &left_out,
            counted(more, list_length(field(family, "tables")) ? "more table" : "table").text);
        page_gap(page);
        offer_rest(page, results, family, &left_out);
    }
}
