/* runs.c - tables of runs and of outliers, and a run's output made safe to show. */
#include "views/runs.h"

#include "display/table.h"
#include "stats/outliers.h"
#include "views/words.h"

#include <math.h>

enum { NODES_SHOWN = 2 };

struct metric_column {
    const char *name;
    struct notation notation;
};

enum { UNJUDGED_SHOWN = 4 };

static struct metric_column plan_column(json_object *reply, const char *metric)
{
    json_object *runs = field(reply, "runs");
    const char *unit = field_text(field(field(reply, "metrics"), metric), "unit");
    size_t count = list_length(runs);
    AUTO_FREE struct estimate *values = xcalloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        double value = field_number(field(list_item(runs, i), "metrics"), metric);
        values[i] = (struct estimate){value, NAN, NAN};
    }
    return (struct metric_column){metric, notation_for_runs(values, count, unit)};
}

static void add_place(struct table *table, json_object *run)
{
    AUTO_FREE char *nodes = join_some(field(run, "nodes"), NODES_SHOWN);
    table_integer(table, STYLE_PLAIN, field_int(run, "job", 0));
    table_text(table, nodes);
}

static void add_repetition(struct table *table, json_object *run)
{
    int64_t repetition = field_int(run, "repetition", 0);
    int64_t attempt = field_int(run, "attempt", 1);
    if (!string_equals(field_text(run, "kind"), "timed"))
        table_cell(table, STYLE_FAINT, "%s", text_of(run, "kind"));
    else if (attempt > 1)
        table_cell(table, STYLE_PLAIN, "%" PRId64 ", try %" PRId64, repetition, attempt);
    else
        table_integer(table, STYLE_PLAIN, repetition);
}

static void add_run(struct table *table, json_object *run, const struct metric_column *columns,
                    size_t count)
{
    const char *outcome = text_of(run, "outcome");
    table_integer(table, STYLE_PLAIN, field_int(run, "id", 0));
    table_text(table, text_of(run, "configuration"));
    add_repetition(table, run);
    bool excluded = field_bool(run, "excluded");
    bool apart = field_bool(run, "apart");
    table_cell(table,
               apart      ? STYLE_FAINT
               : excluded ? STYLE_WARN
                          : state_style(outcome),
               "%s",
               apart      ? "set apart"
               : excluded ? "excluded"
                          : outcome);
    for (size_t i = 0; i < count; i++) {
        double value = field_number(field(run, "metrics"), columns[i].name);
        struct estimate alone = {value, NAN, NAN};
        AUTO_FREE char *text = notation_value(notation_in(columns[i].notation, alone), value);
        table_text(table, text);
    }
    add_place(table, run);
    table_text(table, field_text(run, "error"));
    table_text(table, excluded ? field_text(field(run, "exclusion"), "reason") : NULL);
}

void view_runs(struct page *page, json_object *reply, const struct strings *metrics)
{
    json_object *runs = field(reply, "runs");
    AUTO_FREE struct metric_column *columns = xcalloc(metrics->count, sizeof *columns);
    AUTO_TABLE struct table table = {0};
    table_column(&table, "run", ALIGN_RIGHT);
    table_column(&table, "configuration", ALIGN_LEFT);
    table_column(&table, "repetition", ALIGN_RIGHT);
    table_column(&table, "outcome", ALIGN_LEFT);
    for (size_t i = 0; i < metrics->count; i++) {
        columns[i] = plan_column(reply, metrics->items[i]);
        table_column(&table, metrics->items[i], ALIGN_RIGHT);
    }
    table_column(&table, "job", ALIGN_RIGHT);
    table_column(&table, "nodes", ALIGN_LEFT);
    table_column(&table, "error", ALIGN_LEFT);
    table_column(&table, "excluded because", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(runs); i++)
        add_run(&table, list_item(runs, i), columns, metrics->count);
    table_print(&table, page);
    if (!list_length(runs))
        page_line(page, STYLE_PLAIN, "No runs.");
}

static void add_outlier(struct table *table, json_object *outlier, const char *unit)
{
    double value = field_number(outlier, "value");
    double median = field_number(outlier, "median");
    double deviation = field_number(outlier, "deviation");
    struct estimate apart = {median, fmin(value, median), fmax(value, median)};
    struct notation notation = notation_for(&apart, 1, unit);
    AUTO_FREE char *value_text = notation_value(notation, value);
    AUTO_FREE char *median_text = notation_value(notation, median);
    table_integer(table, STYLE_PLAIN, field_int(outlier, "run", 0));
    table_text(table, text_of(outlier, "configuration"));
    table_integer(table, STYLE_PLAIN, field_int(outlier, "repetition", 0));
    table_text(table, value_text);
    table_text(table, median_text);
    table_cell(table, STYLE_WARN, "%s%s", deviation > 0 ? "+" : "",
               isnan(deviation) ? "" : format_percent(deviation).text);
    add_place(table, outlier);
    table_text(table, format_moment(field_number(outlier, "started")).text);
}

static void add_causes(struct page *page, json_object *reply)
{
    json_object *outliers = field(reply, "outliers");
    json_object *excluded = field(reply, "excluded");
    for (size_t i = 0; i < list_length(outliers); i++) {
        json_object *outlier = list_item(outliers, i);
        if (!field(outlier, "usage"))
            continue;
        page_prose(page, STYLE_PLAIN, "Run %" PRId64 ": %s.", field_int(outlier, "run", 0),
                   field(outlier, "cause")
                       ? text_of(outlier, "cause")
                       : "nothing stands out in CPU time, context switches or page faults");
    }
    for (size_t i = 0; i < list_length(excluded); i++)
        page_prose(page, STYLE_PLAIN, "Run %" PRId64 " (%s) is excluded: %s",
                   field_int(list_item(excluded, i), "run", 0),
                   text_of(list_item(excluded, i), "configuration"),
                   text_of(list_item(excluded, i), "reason"));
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
    json_object *outliers = field(reply, "outliers");
    if (!list_length(outliers)) {
        page_line(page, STYLE_PLAIN, "No outliers in %s.", text_of(reply, "metric"));
        add_unjudged(page, reply);
        add_causes(page, reply);
        return;
    }
    AUTO_TABLE struct table table = {0};
    table_column(&table, "run", ALIGN_RIGHT);
    table_column(&table, "configuration", ALIGN_LEFT);
    table_column(&table, "repetition", ALIGN_RIGHT);
    table_column(&table, text_of(reply, "metric"), ALIGN_RIGHT);
    table_column(&table, "median", ALIGN_RIGHT);
    table_column(&table, "off by", ALIGN_RIGHT);
    table_column(&table, "job", ALIGN_RIGHT);
    table_column(&table, "nodes", ALIGN_LEFT);
    table_column(&table, "started", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(outliers); i++)
        add_outlier(&table, list_item(outliers, i), field_text(reply, "unit"));
    table_print(&table, page);
    page_gap(page);
    add_unjudged(page, reply);
    add_causes(page, reply);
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
