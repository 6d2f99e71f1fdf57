#include "views/parts.h"

enum { SERIES_SHOWN = 4 };

static void add_fit(struct page *page, json_object *advice)
{
    struct estimate serial = estimate_in(field(advice, "serial_fraction"), "value");
    struct label error = format_percent(field_number(advice, "error"));
    const char *doubt = field_bool(advice, "fits_well") ? "" : ", so it fits poorly";
    if (isnan(serial.value))
        page_prose(page, STYLE_PLAIN, "  A cost of a + b log2(p) misses a scale left out by %s%s.",
                   error.text, doubt);
    else
        page_prose(page, STYLE_PLAIN,
                   "  Amdahl's law gives a serial fraction of %s [%s, %s], and misses a scale left "
                   "out by %s%s.",
                   format_percent(serial.value).text, format_percent(serial.low).text,
                   format_percent(serial.high).text, error.text, doubt);
}

static void add_costs(struct page *page, json_object *scales)
{
    AUTO_TEXT struct text costs = {0};
    for (size_t i = 0; i < list_length(scales); i++)
        text_printf(&costs, "%s%s at %" PRId64, i ? ", " : "",
                    format_core_hours(field_number(list_item(scales, i), "core_hours")).text,
                    field_int(list_item(scales, i), "scale", 0));
    page_prose(page, STYLE_PLAIN, "  Core-hours a run: %s.", text_string(&costs));
}

static void add_outlook(struct page *page, json_object *results, json_object *advice)
{
    json_object *estimate = field(advice, "estimate");
    if (!estimate) {
        page_prose(page, STYLE_PLAIN, "  It gets slower beyond %s, so nothing is extrapolated.",
                   text_of(field(advice, "slows_after"), "name"));
        return;
    }
    struct estimate value = estimate_in(estimate, "value");
    struct notation notation =
        notation_for(&value, 1, unit_of(results, text_of(results, "metric")));
    AUTO_FREE char *middle = notation_value(notation, value.value);
    AUTO_FREE char *range = notation_interval(notation, value);
    page_prose(page, STYLE_PLAIN,
               "  An estimate, not measured, for %" PRId64
               " %s: %s %s, at an efficiency of %.0f%%.",
               field_int(estimate, "scale", 0), text_of(results, "over"), middle, range,
               100 * field_number(estimate, "efficiency"));
}

static void add_series(struct page *page, json_object *results, json_object *advice)
{
    json_object *scales = field(advice, "scales");
    json_object *efficient = field(advice, "largest_efficient");
    struct label target = format_percent(field_number(results, "efficiency_target"));
    page_gap(page);
    page_line(page, STYLE_STRONG, "Scaling from %s to %s", text_of(list_item(scales, 0), "name"),
              text_of(list_item(scales, list_length(scales) - 1), "name"));
    add_fit(page, advice);
    if (efficient)
        page_prose(page, STYLE_PLAIN, "  The largest scale with an efficiency of %s or more is %s.",
                   target.text, text_of(efficient, "name"));
    else
        page_prose(page, STYLE_PLAIN, "  No scale has an efficiency of %s.", target.text);
    add_costs(page, scales);
    add_outlook(page, results, advice);
}

void view_advice(struct page *page, json_object *results)
{
    json_object *all = field(results, "advice");
    for (size_t i = 0; i < list_length(all) && i < SERIES_SHOWN; i++)
        add_series(page, results, list_item(all, i));
    if (list_length(all) > SERIES_SHOWN)
        page_line(page, STYLE_FAINT, "... and %zu more series; choose one with ID:CONFIGURATION",
                  list_length(all) - SERIES_SHOWN);
}

static void add_allocations(struct grid *grid, json_object *configuration, const char *unit)
{
    json_object *allocations = field(configuration, "allocations");
    struct estimate range = {NAN, NAN, NAN};
    for (EACH_ITEM(allocation, field(allocations, "each"))) {
        range.value = field_number(allocation, "median");
        range.low = fmin(range.low, range.value);
        range.high = fmax(range.high, range.value);
    }
    struct notation notation = notation_for(&range, 1, unit);
    grid_text(grid, "configuration", text_of(configuration, "name"));
    grid_integer(grid, "allocations", STYLE_PLAIN,
                 (int64_t)list_length(field(allocations, "each")));
    grid_value(grid, "lowest median", notation, range.low);
    grid_value(grid, "highest", notation, range.high);
    grid_figure(grid, "variation", STYLE_PLAIN, "%.1f%%",
                100 * field_number(allocations, "variation"));
    grid_text(grid, "interval",
              field_bool(allocations, "widened") ? "widened" : "holds it already");
    grid_end_row(grid);
}

void view_allocations(struct page *page, json_object *results)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(configuration, field(results, "configurations")))
        if (field(field(configuration, "allocations"), "variation"))
            add_allocations(&grid, configuration, unit_of(results, text_of(results, "metric")));
    if (!grid.rows)
        return;
    page_gap(page);
    page_add(page, STYLE_STRONG, "%s", text_of(results, "metric"));
    page_line(page, STYLE_PLAIN, " between allocations");
    page_gap(page);
    grid_print(&grid, page);
}
