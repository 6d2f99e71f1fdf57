/* metric_table.c - rows come series by series, and a column keeps one unit and one number of
 * decimals, so that it can be read downwards. Notes that do not fit go below the table. */
#include "views/metric_table.h"

#include "display/glyphs.h"
#include "display/table.h"
#include "views/remarks.h"
#include "views/words.h"

#include <math.h>
#include <string.h>

/* The fewest runs that have an interval: see docs/statistics.md. */
enum { FIXED_MINIMUM = 6, ADAPTIVE_MINIMUM = 7 };
enum { SHORTEST_BAR = 6, LONGEST_BAR = 16, COLUMN_GAP = 2 };

struct ratio_column {
    struct notation notation;
    const char *suffix;
    int width; /* of the longest value, so that the intervals after them line up */
};

struct layout {
    const char *metric;
    bool primary;
    bool shows_scale; /* as a name such as run_1 does not */
    struct notation medians;
    double largest;   /* of the medians; NAN if bars would say nothing */
    size_t bar_width; /* 0 for none */
    bool unicode;
    struct ratio_column speedups;
    struct ratio_column efficiencies;
    json_object *references; /* lent: true for the name of each */
};

static json_object *summary_of(json_object *configuration, const char *metric)
{
    return field(field(configuration, "metrics"), metric);
}

bool is_compared(json_object *configuration)
{
    return field(configuration, "speedup") &&
           !string_equals(field_text(configuration, "name"),
                          field_text(configuration, "reference"));
}

static struct ratio_column plan_ratios(json_object *configurations, const char *key, bool percent)
{
    size_t count = list_length(configurations);
    AUTO_FREE struct estimate *ratios = xcalloc(count, sizeof *ratios);
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        json_object *configuration = list_item(configurations, i);
        ratios[i] =
            estimate_in(is_compared(configuration) ? field(configuration, key) : NULL, "value");
        largest = fmax(largest, ratios[i].value);
    }
    struct notation notation = percent ? notation_for_ratios(ratios, count, 0.01, 0)
                                       : notation_for_ratios(ratios, count, 1, 2);
    return (struct ratio_column){notation, percent ? "%" : "x",
                                 (int)strlen(notation_digits(notation, largest).text)};
}

static double largest_of(const struct estimate *medians, size_t count)
{
    double largest = 0;
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        if (medians[i].value < 0)
            return NAN;
        known += !isnan(medians[i].value);
        largest = fmax(largest, medians[i].value);
    }
    return known > 1 && largest > 0 ? largest : NAN;
}

static bool names_hide_scale(json_object *configurations)
{
    for (size_t i = 0; i < list_length(configurations); i++) {
        json_object *configuration = list_item(configurations, i);
        if (is_compared(configuration) && field(configuration, "efficiency") &&
            !strchr(text_of(configuration, "name"), '='))
            return true;
    }
    return false;
}

static struct layout plan_layout(json_object *results, const char *metric, json_object *references)
{
    json_object *configurations = field(results, "configurations");
    const char *unit = field_text(field(field(results, "metrics"), metric), "unit");
    size_t count = list_length(configurations);
    AUTO_FREE struct estimate *medians = xcalloc(count, sizeof *medians);
    for (size_t i = 0; i < count; i++) {
        json_object *configuration = list_item(configurations, i);
        medians[i] = estimate_in(summary_of(configuration, metric), "median");
        if (is_compared(configuration))
            put_bool(references, text_of(configuration, "reference"), true);
    }
    return (struct layout){
        .metric = metric,
        .primary = string_equals(metric, field_text(results, "primary")),
        .shows_scale = names_hide_scale(configurations),
        .medians = notation_for(medians, count, unit),
        .largest = largest_of(medians, count),
        .speedups = plan_ratios(configurations, "speedup", false),
        .efficiencies = plan_ratios(configurations, "efficiency", true),
        .references = references,
    };
}

static void add_columns(struct table *table, json_object *results, bool primary)
{
    AUTO_FREE char *interval =
        xformat("%s interval", format_percent(field_number(results, "confidence")).text);
    table_column(table, "configuration", ALIGN_LEFT);
    table_column(table, text_of(results, "over"), ALIGN_RIGHT);
    table_column(table, "runs", ALIGN_RIGHT);
    table_column(table, "median", ALIGN_RIGHT);
    table_column(table, interval, ALIGN_RIGHT);
    table_column(table, "", ALIGN_LEFT);
    if (primary) {
        table_column(table, "speed-up", ALIGN_LEFT);
        table_column(table, "efficiency", ALIGN_LEFT);
        table_column(table, "rank", ALIGN_RIGHT);
    } else {
        table_column(table, "min", ALIGN_RIGHT);
        table_column(table, "max", ALIGN_RIGHT);
    }
    table_column(table, "notes", ALIGN_LEFT);
}

static void add_value(struct table *table, struct notation notation, double value)
{
    AUTO_FREE char *text = notation_value(notation, value);
    table_text(table, text);
}

static void add_interval(struct table *table, struct notation notation, struct estimate estimate)
{
    AUTO_FREE char *text = notation_interval(notation, estimate);
    table_text(table, text);
}

static void add_ratio(struct table *table, const struct ratio_column *column, json_object *ratio)
{
    struct estimate estimate = estimate_in(ratio, "value");
    AUTO_FREE char *interval = notation_interval(column->notation, estimate);
    if (isnan(estimate.value))
        table_text(table, NULL);
    else
        table_cell(table, STYLE_PLAIN, "%*s%s%s%s", column->width,
                   notation_digits(column->notation, estimate.value).text, column->suffix,
                   *interval ? " " : "", interval);
}

static void add_scaling(struct table *table, const struct layout *layout,
                        json_object *configuration)
{
    json_object *compared = is_compared(configuration) ? configuration : NULL;
    if (!compared && field_bool(layout->references, text_of(configuration, "name")))
        table_cell(table, STYLE_FAINT, "reference");
    else
        add_ratio(table, &layout->speedups, field(compared, "speedup"));
    add_ratio(table, &layout->efficiencies, field(compared, "efficiency"));
    table_integer(table, STYLE_PLAIN, field_int(configuration, "rank", 0));
}

static void note_precision(struct strings *notes, json_object *configuration, json_object *summary,
                           bool primary)
{
    json_object *precision = field(configuration, "precision");
    double target = field_number(precision, "target");
    double achieved = field_number(precision, "achieved");
    if (string_equals(field_text(configuration, "race"), "dropped"))
        return;
    int64_t n = field_int(summary, "n", 0);
    int least = isnan(target) ? FIXED_MINIMUM : ADAPTIVE_MINIMUM;
    bool alone = string_equals(field_text(configuration, "scope"), "one-allocation");
    if (n && isnan(field_number(summary, "low")))
        strings_add_owned(notes, n >= ADAPTIVE_MINIMUM && alone
                                     ? xstrdup("no interval from one allocation")
                                     : xformat("no interval below %d runs", least));
    else if (primary && has_state(configuration, "done") && !isnan(target) &&
             !field_bool(precision, "reached"))
        strings_add_owned(notes, isnan(achieved) ? xstrdup("target not reached")
                                                 : xformat("target not reached: %s, wanted %s",
                                                           format_percent(achieved).text,
                                                           format_percent(target).text));
}

static void note_ending(struct strings *notes, json_object *configuration)
{
    const char *race = field_text(configuration, "race");
    if (string_equals(race, "won"))
        strings_add_owned(
            notes, xformat("won in %" PRId64 " rounds", field_int(configuration, "raced", 0)));
    else if (race && !has_state(configuration, "failed"))
        strings_add(notes, race);
    if (field_bool(configuration, "starved") && !string_equals(race, "racing"))
        strings_add(notes, "out of budget");
}

static void collect_notes(struct strings *notes, const struct layout *layout,
                          json_object *configuration)
{
    json_object *summary = summary_of(configuration, layout->metric);
    int64_t failed = field_int(field(configuration, "runs"), "failed", 0);
    size_t outliers = list_length(field(summary, "outliers"));
    if (layout->primary && failed)
        strings_add(notes, counted(failed, "failed run").text);
    else if (layout->primary && has_state(configuration, "failed"))
        strings_add(notes, "failed");
    note_ending(notes, configuration);
    if (outliers)
        strings_add(notes, counted((int64_t)outliers, "outlier").text);
    size_t excluded = list_length(field(configuration, "excluded"));
    if (excluded)
        strings_add_owned(notes, xformat("%zu excluded", excluded));
    for (size_t i = 0; list_text(field(summary, "diagnostics"), i); i++)
        strings_add(notes, list_text(field(summary, "diagnostics"), i));
    note_precision(notes, configuration, summary, layout->primary);
}

static void add_notes(struct table *table, const struct layout *layout, json_object *configuration,
                      json_object *remarks)
{
    AUTO_STRINGS struct strings notes = {0};
    collect_notes(&notes, layout, configuration);
    AUTO_FREE char *joined = strings_join(&notes, "; ");
    table_cell(table, has_state(configuration, "failed") ? STYLE_BAD : STYLE_WARN, "%s", joined);
    for (size_t i = 0; i < notes.count; i++)
        remarks_add(remarks, notes.items[i], text_of(configuration, "name"));
}

static void add_figures(struct table *table, const struct layout *layout,
                        json_object *configuration)
{
    json_object *summary = summary_of(configuration, layout->metric);
    struct estimate median = estimate_in(summary, "median");
    struct notation notation = notation_in(layout->medians, median);
    table_text(table, text_of(configuration, "name"));
    table_integer(table, STYLE_PLAIN,
                  layout->shows_scale ? field_int(configuration, "scale", 0) : 0);
    table_cell(table, STYLE_PLAIN, "%" PRId64, field_int(summary, "n", 0));
    add_value(table, notation, median.value);
    add_interval(table, notation, median);
    AUTO_FREE char *bar =
        glyphs_bar(median.value / layout->largest, layout->bar_width, layout->unicode);
    table_cell(table, STYLE_BUSY, "%s", bar);
    if (layout->primary) {
        add_scaling(table, layout, configuration);
    } else {
        add_value(table, notation, field_number(summary, "min"));
        add_value(table, notation, field_number(summary, "max"));
    }
}

/* A list of lists, in the order in which each series first appears. */
static json_object *group_by_series(json_object *configurations)
{
    json_object *groups = json_object_new_array();
    AUTO_JSON json_object *by_number = json_object_new_object();
    for (size_t i = 0; i < list_length(configurations); i++) {
        json_object *configuration = list_item(configurations, i);
        struct label number = format_number(field_number(configuration, "series"));
        json_object *group = field(by_number, number.text);
        if (!group)
            group = put(by_number, number.text,
                        json_object_get(list_add(groups, json_object_new_array())));
        list_add(group, json_object_get(configuration));
    }
    return groups;
}

static struct table lay_out(json_object *results, const struct layout *layout, json_object *remarks)
{
    size_t count = list_length(field(results, "configurations"));
    AUTO_JSON json_object *groups = group_by_series(field(results, "configurations"));
    struct table table = {0};
    add_columns(&table, results, layout->primary);
    for (size_t g = 0; g < list_length(groups); g++) {
        json_object *group = list_item(groups, g);
        if (g && list_length(groups) < count)
            table_gap(&table);
        for (size_t i = 0; i < list_length(group); i++) {
            add_figures(&table, layout, list_item(group, i));
            add_notes(&table, layout, list_item(group, i), remarks);
        }
    }
    return table;
}

void view_metric_table(struct page *page, json_object *results, const char *metric)
{
    size_t count = list_length(field(results, "configurations"));
    AUTO_JSON json_object *references = json_object_new_object();
    AUTO_JSON json_object *remarks = json_object_new_object();
    struct layout layout = plan_layout(results, metric, references);
    AUTO_TABLE struct table table = lay_out(results, &layout, remarks);
    bool notes_fit = table_width(&table) <= page_room(page) || !json_object_object_length(remarks);
    if (!notes_fit)
        table_hide_last_column(&table);
    /* Bars get the room that a terminal has left. */
    size_t used = table_width(&table) + COLUMN_GAP;
    if (used + SHORTEST_BAR <= page->columns) {
        AUTO_JSON json_object *repeated = json_object_new_object();
        layout.bar_width = page->columns - used < LONGEST_BAR ? page->columns - used : LONGEST_BAR;
        layout.unicode = page->unicode;
        table_release(&table);
        table = lay_out(results, &layout, repeated);
    }
    if (!notes_fit)
        table_hide_last_column(&table);
    table_print(&table, page);
    if (!notes_fit) {
        page_gap(page);
        remarks_print(page, remarks, "note", count);
    }
}
