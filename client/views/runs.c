/* runs.c - tables of runs and of outliers, and a run's output made safe to show. */
#include "views/views.h"

#include "stats/diagnostics.h"

enum { NODES_SHOWN = 2, UNJUDGED_SHOWN = 4 };

static struct notation plan_column(json_object *reply, const char *metric)
{
    json_object *runs = field(reply, "runs");
    size_t count = list_length(runs);
    AUTO_FREE struct estimate *values = xcalloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        double value = field_number(field(list_item(runs, i), "metrics"), metric);
        values[i] = (struct estimate){value, NAN, NAN};
    }
    return notation_for_runs(values, count, unit_of(reply, metric));
}

static void add_place(struct grid *grid, json_object *run)
{
    grid_integer(grid, "job", STYLE_PLAIN, field_int(run, "job", 0));
    grid_list(grid, "nodes", field(run, "nodes"), NODES_SHOWN);
}

static void add_repetition(struct grid *grid, json_object *run)
{
    int64_t repetition = field_int(run, "repetition", 0);
    int64_t attempt = field_int(run, "attempt", 1);
    if (!string_equals(field_text(run, "kind"), "timed"))
        grid_figure(grid, "repetition", STYLE_FAINT, "%s", text_of(run, "kind"));
    else if (attempt > 1)
        grid_figure(grid, "repetition", STYLE_PLAIN, "%" PRId64 ", try %" PRId64, repetition,
                    attempt);
    else
        grid_integer(grid, "repetition", STYLE_PLAIN, repetition);
}

static void add_run(struct grid *grid, json_object *run, const struct strings *metrics,
                    const struct notation *columns)
{
    const char *outcome = text_of(run, "outcome");
    bool excluded = field_bool(run, "excluded");
    grid_integer(grid, "run", STYLE_PLAIN, field_int(run, "id", 0));
    grid_text(grid, "configuration", text_of(run, "configuration"));
    add_repetition(grid, run);
    if (field_bool(run, "apart"))
        grid_words(grid, "outcome", STYLE_FAINT, "set apart");
    else if (excluded)
        grid_words(grid, "outcome", STYLE_WARN, "excluded");
    else
        grid_words(grid, "outcome", state_style(outcome), "%s", outcome);
    for (size_t i = 0; i < metrics->count; i++) {
        struct estimate alone = {field_number(field(run, "metrics"), metrics->items[i]), NAN, NAN};
        grid_value(grid, metrics->items[i], notation_in(columns[i], alone), alone.value);
    }
    add_place(grid, run);
    grid_text(grid, "error", field_text(run, "error"));
    grid_text(grid, "excluded because",
              excluded ? field_text(field(run, "exclusion"), "reason") : NULL);
    grid_end_row(grid);
}

void view_runs(struct page *page, json_object *reply, const struct strings *metrics)
{
    AUTO_FREE struct notation *columns = xcalloc(metrics->count, sizeof *columns);
    AUTO_GRID struct grid grid = {0};
    for (size_t i = 0; i < metrics->count; i++)
        columns[i] = plan_column(reply, metrics->items[i]);
    for (EACH_ITEM(run, field(reply, "runs")))
        add_run(&grid, run, metrics, columns);
    grid_print(&grid, page);
    if (!grid.rows)
        page_line(page, STYLE_PLAIN, "No runs.");
}

static void add_outlier(struct grid *grid, json_object *reply, json_object *outlier)
{
    double value = field_number(outlier, "value");
    double median = field_number(outlier, "median");
    double deviation = field_number(outlier, "deviation");
    struct estimate apart = {median, fmin(value, median), fmax(value, median)};
    struct notation notation = notation_for(&apart, 1, field_text(reply, "unit"));
    grid_integer(grid, "run", STYLE_PLAIN, field_int(outlier, "run", 0));
    grid_text(grid, "configuration", text_of(outlier, "configuration"));
    grid_integer(grid, "repetition", STYLE_PLAIN, field_int(outlier, "repetition", 0));
    grid_value(grid, text_of(reply, "metric"), notation, value);
    grid_value(grid, "median", notation, median);
    grid_figure(grid, "off by", STYLE_WARN, "%s%s", deviation > 0 ? "+" : "",
                isnan(deviation) ? "" : format_percent(deviation).text);
    add_place(grid, outlier);
    grid_text(grid, "started", moment_of(outlier, "started").text);
    grid_end_row(grid);
}

static void add_causes(struct page *page, json_object *reply)
{
    for (EACH_ITEM(outlier, field(reply, "outliers")))
        if (field(outlier, "usage"))
            page_prose(page, STYLE_PLAIN, "Run %" PRId64 ": %s.", field_int(outlier, "run", 0),
                       field(outlier, "cause")
                           ? text_of(outlier, "cause")
                           : "nothing stands out in CPU time, context switches or page faults");
    for (EACH_ITEM(run, field(reply, "excluded")))
        page_prose(page, STYLE_PLAIN, "Run %" PRId64 " (%s) is excluded: %s",
                   field_int(run, "run", 0), text_of(run, "configuration"), text_of(run, "reason"));
}

static void add_unjudged(struct page *page, json_object *reply)
{
    if (!list_length(field(reply, "unjudged")))
        return;
    AUTO_FREE char *names = join_some(field(reply, "unjudged"), UNJUDGED_SHOWN);
    page_prose(page, STYLE_WARN, "Not judged, as that takes %d runs: %s.", OUTLIERS_FEWEST, names);
}

void view_outliers(struct page *page, json_object *reply)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(outlier, field(reply, "outliers")))
        add_outlier(&grid, reply, outlier);
    grid_print(&grid, page);
    if (grid.rows)
        page_gap(page);
    else
        page_line(page, STYLE_PLAIN, "No outliers in %s.", text_of(reply, "metric"));
    add_unjudged(page, reply);
    add_causes(page, reply);
    if (!grid.rows)
        return;
    page_gap(page);
    page_prose(page, STYLE_FAINT,
               "Outliers stay in the results unless you exclude them. For the output of one: "
               "campaignctl logs %" PRId64 " RUN",
               field_int(reply, "id", 0));
}

/* `option` is the one that copies all of it, or NULL. */
static void add_stream(struct page *page, json_object *stream, const char *title,
                       const char *option)
{
    AUTO_FREE char *size = format_quantity(field_number(stream, "size"), "B");
    const char *text = text_of(stream, "text");
    page_gap(page);
    page_add(page, STYLE_STRONG, "--- %s", title);
    if (field_bool(stream, "truncated"))
        page_add(page, STYLE_WARN, " (the end of %s%s%s)", size, option ? "; for all, add " : "",
                 option ? option : "");
    page_line(page, STYLE_FAINT, "%s", *text ? "" : " (empty)");
    page_block(page, "", text);
}

static void add_run_heading(struct page *page, json_object *reply)
{
    const char *outcome = text_of(reply, "outcome");
    int64_t run = field_int(reply, "run", 0);
    int64_t repetition = field_int(reply, "repetition", 0);
    if (run)
        page_add(page, STYLE_STRONG, "Run %" PRId64, run);
    else
        page_add(page, STYLE_STRONG, "The run in progress");
    page_add(page, STYLE_PLAIN, " (%s, ", text_of(reply, "configuration"));
    if (repetition)
        page_add(page, STYLE_PLAIN, "repetition %" PRId64 ", ", repetition);
    page_add(page, STYLE_PLAIN, "job %" PRId64 "): ", field_int(reply, "job", 0));
    page_line(page, state_style(outcome), "%s", outcome);
    page_block(page, "$ ", text_of(reply, "command"));
}

void view_logs(struct page *page, json_object *reply)
{
    if (!field(reply, "outcome")) {
        const char *owner = field(reply, "build") ? "build" : "job";
        AUTO_FREE char *title = xformat("log of %s %" PRId64, owner, field_int(reply, owner, 0));
        add_stream(page, field(reply, "stdout"), title, NULL);
        return;
    }
    bool stored = field(reply, "run") != NULL;
    add_run_heading(page, reply);
    add_stream(page, field(reply, "stdout"), "standard output", stored ? "--stdout" : NULL);
    add_stream(page, field(reply, "stderr"), "standard error", stored ? "--stderr" : NULL);
}
