/* sample.c - what a dry run's metrics and `expect` read from a sample of output. */
#include "views/parts.h"

static const char *without_indent(const char *line)
{
    return line + strspn(line, " \t");
}

static char *describe_line(json_object *entry)
{
    char *line = xstrdup(without_indent(text_of(entry, "line")));
    for (char *tab = line; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return line;
}

static void add_metrics(struct page *page, json_object *metrics)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(metric, metrics)) {
        double value = field_number(metric, "value");
        grid_text(&grid, "metric", text_of(metric, "name"));
        /* In full and in its own unit, to be checked against the line. */
        if (isnan(value))
            grid_figure(&grid, "value", field_bool(metric, "fails") ? STYLE_BAD : STYLE_FAINT,
                        "none");
        else
            grid_figure(&grid, "value", STYLE_PLAIN, "%.12g", value);
        grid_text(&grid, "unit", field_text(metric, "unit"));
        grid_integer(&grid, "matches", STYLE_PLAIN, field_int(metric, "matches", 0));
        grid_take(&grid, "line", ALIGN_LEFT, describe_line(metric));
        grid_end_row(&grid);
    }
    grid_print(&grid, page);
}

static void add_expectations(struct page *page, json_object *expectations)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(expectation, expectations)) {
        bool fails = field_bool(expectation, "fails");
        grid_text(&grid, "expect",
                  field_bool(expectation, "ranks")    ? "ranks"
                  : field_bool(expectation, "absent") ? "absent"
                                                      : "output");
        grid_text(&grid, "pattern", text_of(expectation, "pattern"));
        grid_words(&grid, "holds", fails ? STYLE_BAD : STYLE_GOOD, "%s", fails ? "no" : "yes");
        grid_take(&grid, "line", ALIGN_LEFT, describe_line(expectation));
        grid_end_row(&grid);
    }
    page_gap(page);
    grid_print(&grid, page);
}

static void add_causes(struct page *page, json_object *entries)
{
    for (EACH_ITEM(entry, entries)) {
        if (!field_text(entry, "error"))
            continue;
        json_object *nearest = field(entry, "nearest");
        page_gap(page);
        page_prose(page, field_bool(entry, "fails") ? STYLE_BAD : STYLE_PLAIN, "%s",
                   text_of(entry, "error"));
        if (list_length(nearest))
            page_line(page, STYLE_PLAIN, "The nearest lines:");
        for (size_t i = 0; i < list_length(nearest); i++)
            page_block(page, "  | ", list_text(nearest, i));
    }
}

static void add_reading(struct page *page, json_object *reading)
{
    json_object *metrics = field(reading, "metrics");
    json_object *expectations = field(reading, "expect");
    page_gap(page);
    page_line(page, STYLE_STRONG, "The sample, read as the output of %s",
              text_of(reading, "configuration"));
    if (!list_length(metrics) && !list_length(expectations)) {
        page_prose(page, STYLE_PLAIN, "It has no `metrics` and no `expect` to try.");
        return;
    }
    page_gap(page);
    add_metrics(page, metrics);
    add_expectations(page, expectations);
    add_causes(page, metrics);
    add_causes(page, expectations);
    view_warnings(page, reading);
    page_gap(page);
    if (field_bool(reading, "fails"))
        page_line(page, STYLE_BAD, "A run with this output would fail.");
    else
        page_line(page, STYLE_GOOD, "A run with this output would count.");
}

void view_sample(struct page *page, json_object *plan)
{
    for (EACH_ITEM(reading, field(plan, "sample")))
        add_reading(page, reading);
}
