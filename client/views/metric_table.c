/* metric_table.c - rows come series by series, and a column keeps one unit and one number of
 * decimals, so that it can be read downwards. Notes that do not fit go below the table. */
#include "views/parts.h"

#include "display/glyphs.h"

/* The fewest runs that have an interval: see docs/statistics.md. */
enum { FIXED_MINIMUM = 6, ADAPTIVE_MINIMUM = 7 };
enum { SHORTEST_BAR = 6, LONGEST_BAR = 16, COLUMN_GAP = 2 };

struct ratio_column {
    struct notation notation;
    const char *suffix;
    int width; /* of the longest value, so that the intervals after them line up */
};

struct layout {
    json_object *results;
    const char *metric;
    bool primary;
    bool leads;       /* the speed-ups and ranks are its own */
    bool shows_scale; /* as a name such as run_1 does not */
    struct notation medians;
    double largest;   /* of the medians; NAN if bars would say nothing */
    size_t bar_width; /* 0 for none */
    bool unicode;
    struct ratio_column speedups;
    struct ratio_column efficiencies;
    struct text_set references; /* lent */
};

bool is_compared(json_object *configuration)
{
    return field(configuration, "speedup") &&
           !string_equals(field_text(configuration, "name"),
                          field_text(configuration, "reference"));
}

struct text_set references_of(json_object *results)
{
    struct text_set references = {0};
    for (EACH_ITEM(configuration, field(results, "configurations")))
        if (is_compared(configuration) && field_text(configuration, "reference"))
            set_add(&references, text_of(configuration, "reference"));
    return references;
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
    for (EACH_ITEM(configuration, configurations))
        if (is_compared(configuration) && field(configuration, "efficiency") &&
            !strchr(text_of(configuration, "name"), '='))
            return true;
    return false;
}

static struct layout plan_layout(json_object *results, const char *metric,
                                 struct text_set references)
{
    json_object *configurations = field(results, "configurations");
    size_t count = list_length(configurations);
    AUTO_FREE struct estimate *medians = xcalloc(count, sizeof *medians);
    for (size_t i = 0; i < count; i++)
        medians[i] = estimate_in(metric_of(list_item(configurations, i), metric), "median");
    return (struct layout){
        .results = results,
        .metric = metric,
        .primary = string_equals(metric, field_text(results, "primary")),
        .leads = string_equals(metric, field_text(results, "metric")),
        .shows_scale = names_hide_scale(configurations),
        .medians = notation_for(medians, count, unit_of(results, metric)),
        .largest = largest_of(medians, count),
        .speedups = plan_ratios(configurations, "speedup", false),
        .efficiencies = plan_ratios(configurations, "efficiency", true),
        .references = references,
    };
}

/* NULL if there is none. The caller frees it. */
static char *describe_ratio(const struct ratio_column *column, json_object *ratio)
{
    struct estimate estimate = estimate_in(ratio, "value");
    if (isnan(estimate.value))
        return NULL;
    AUTO_FREE char *interval = notation_interval(column->notation, estimate);
    return xformat("%*s%s%s%s", column->width,
                   notation_digits(column->notation, estimate.value).text, column->suffix,
                   *interval ? " " : "", interval);
}

static void add_scaling(struct grid *grid, const struct layout *layout, json_object *configuration)
{
    json_object *compared = is_compared(configuration) ? configuration : NULL;
    if (!compared && TABLE_GET(layout->references, text_of(configuration, "name")))
        grid_words(grid, "speed-up", STYLE_FAINT, "reference");
    else
        grid_take(grid, "speed-up", ALIGN_LEFT,
                  describe_ratio(&layout->speedups, field(compared, "speedup")));
    grid_take(grid, "efficiency", ALIGN_LEFT,
              describe_ratio(&layout->efficiencies, field(compared, "efficiency")));
    grid_integer(grid, "rank", STYLE_PLAIN, field_int(configuration, "rank", 0));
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
    json_object *summary = metric_of(configuration, layout->metric);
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

static void add_notes(struct grid *grid, const struct layout *layout, json_object *configuration,
                      json_object *remarks)
{
    AUTO_STRINGS struct strings notes = {0};
    collect_notes(&notes, layout, configuration);
    AUTO_FREE char *joined = strings_join(&notes, "; ");
    grid_words(grid, "notes", has_state(configuration, "failed") ? STYLE_BAD : STYLE_WARN, "%s",
               joined);
    for (size_t i = 0; i < notes.count; i++)
        remarks_add(remarks, notes.items[i], text_of(configuration, "name"));
}

static void add_figures(struct grid *grid, const struct layout *layout, json_object *configuration)
{
    json_object *summary = metric_of(configuration, layout->metric);
    struct estimate median = estimate_in(summary, "median");
    struct notation notation = notation_in(layout->medians, median);
    AUTO_FREE char *interval =
        xformat("%s interval", format_percent(field_number(layout->results, "confidence")).text);
    AUTO_FREE char *bar =
        glyphs_bar(median.value / layout->largest, layout->bar_width, layout->unicode);
    grid_text(grid, "configuration", text_of(configuration, "name"));
    grid_integer(grid, text_of(layout->results, "over"), STYLE_PLAIN,
                 layout->shows_scale ? field_int(configuration, "scale", 0) : 0);
    grid_figure(grid, "runs", STYLE_PLAIN, "%" PRId64, field_int(summary, "n", 0));
    grid_value(grid, "median", notation, median.value);
    grid_take(grid, interval, ALIGN_RIGHT, notation_interval(notation, median));
    grid_words(grid, "", STYLE_BUSY, "%s", bar);
    if (layout->leads)
        add_scaling(grid, layout, configuration);
    if (!layout->leads || !(layout->primary || TABLE_COUNT(layout->references))) {
        grid_value(grid, "min", notation, field_number(summary, "min"));
        grid_value(grid, "max", notation, field_number(summary, "max"));
    }
}

static struct grid lay_out(const struct layout *layout, json_object *remarks)
{
    json_object *configurations = field(layout->results, "configurations");
    AUTO_JSON json_object *all = rows_in_groups(layout->results);
    struct grid grid = {0};
    json_object_object_foreach (all, number, series) {
        (void)number;
        if (grid.rows && (size_t)json_object_object_length(all) < list_length(configurations))
            grid_gap(&grid);
        for (EACH_ITEM(configuration, series)) {
            add_figures(&grid, layout, configuration);
            add_notes(&grid, layout, configuration, remarks);
            grid_end_row(&grid);
        }
    }
    return grid;
}

void view_metric_table(struct page *page, json_object *results, const char *metric)
{
    size_t count = list_length(field(results, "configurations"));
    AUTO_TABLE struct text_set references = references_of(results);
    AUTO_JSON json_object *remarks = json_object_new_object();
    struct layout layout = plan_layout(results, metric, references);
    AUTO_GRID struct grid grid = lay_out(&layout, remarks);
    bool notes_fit = grid_width(&grid) <= page_room(page) || !json_object_object_length(remarks);
    if (!notes_fit)
        grid_hide_last_column(&grid);
    /* Bars get the room that a terminal has left. */
    size_t used = grid_width(&grid) + COLUMN_GAP;
    if (used + SHORTEST_BAR <= page->columns) {
        layout.bar_width = page->columns - used < LONGEST_BAR ? page->columns - used : LONGEST_BAR;
        layout.unicode = page->unicode;
        grid_free(&grid);
        grid = lay_out(&layout, remarks);
    }
    if (!notes_fit)
        grid_hide_last_column(&grid);
    grid_print(&grid, page);
    if (!notes_fit) {
        page_gap(page);
        remarks_print(page, remarks, "note", count);
    }
}
