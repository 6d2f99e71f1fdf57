/* results.c - the heading, a table for each chosen metric, and what a reader must know to trust
 * them: the reference, failures, warnings and the scope of the intervals. */
#include "views/parts.h"

#include "display/glyphs.h"

/* Deciles and a histogram, which show the two modes that a median hides. */

enum { LONGEST_BAR = 40 };

static void add_deciles(struct page *page, json_object *deciles, struct notation notation)
{
    AUTO_STRINGS struct strings digits = {0};
    for (EACH_ITEM(decile, deciles))
        strings_add(&digits, notation_digits(notation, json_object_get_double(decile)).text);
    AUTO_FREE char *joined = strings_join(&digits, " ");
    page_prose(page, STYLE_PLAIN, "deciles, 10%% to 100%%: %s%s%s", joined,
               *notation.unit ? " " : "", notation.unit);
}

static void add_histogram(struct page *page, json_object *histogram, struct notation notation)
{
    json_object *counts = field(histogram, "counts");
    double most = 1;
    for (EACH_ITEM(count, counts))
        most = fmax(most, json_object_get_double(count));
    AUTO_GRID struct grid grid = {0};
    for (size_t i = 0; i < list_length(counts); i++) {
        int count = json_object_get_int(list_item(counts, i));
        double from =
            field_number(histogram, "from") + (double)i * field_number(histogram, "width");
        AUTO_FREE char *bar = glyphs_bar(count / most, LONGEST_BAR, page->unicode);
        grid_value(&grid, "from", notation, from);
        grid_integer(&grid, "runs", STYLE_PLAIN, count);
        grid_words(&grid, "", STYLE_BUSY, "%s", bar);
        grid_end_row(&grid);
    }
    grid_print(&grid, page);
}

static void view_distributions(struct page *page, json_object *results)
{
    const char *metric = text_of(results, "metric");
    const char *unit = unit_of(results, metric);
    for (EACH_ITEM(configuration, field(results, "configurations"))) {
        json_object *summary = metric_of(configuration, metric);
        json_object *histogram = field(summary, "histogram");
        if (!histogram)
            continue;
        /* Enough digits to tell one interval from the next. */
        struct estimate step = {field_number(summary, "median"), 0,
                                field_number(histogram, "width")};
        struct notation notation = notation_for(&step, 1, unit);
        page_gap(page);
        page_line(page, STYLE_STRONG, "%s of %s", metric, text_of(configuration, "name"));
        add_deciles(page, field(summary, "deciles"), notation);
        add_histogram(page, histogram, notation);
    }
}

enum { REFERENCES_SHOWN = 4 };

static void add_heading(struct page *page, json_object *results)
{
    const char *state = text_of(results, "state");
    add_campaign_name(page, results);
    page_add(page, STYLE_PLAIN, ": ");
    page_add(page, state_style(state), "%s", state);
    page_line(page, STYLE_PLAIN, "%s", has_ended(results) ? "" : "; results so far");
    page_block(page, "  ", text_of(results, "description"));
}

static void add_metric(struct page *page, json_object *results, const char *metric)
{
    const char *better = field_text(metric_of(results, metric), "better");
    bool primary = string_equals(metric, field_text(results, "primary"));
    page_add(page, STYLE_STRONG, "%s", metric);
    page_add(page, STYLE_PLAIN, "%s: median with %s confidence", primary ? " (primary metric)" : "",
             format_percent(field_number(results, "confidence")).text);
    if (better)
        page_add(page, STYLE_PLAIN, ", %s is better", better);
    page_end_line(page);
    page_gap(page);
    view_metric_table(page, results, metric);
}

static bool was_measured(json_object *configurations, const char *metric)
{
    for (EACH_ITEM(configuration, configurations))
        if (metric_of(configuration, metric))
            return true;
    return false;
}

static void add_other_metrics(struct page *page, json_object *results, const char *shown)
{
    json_object_object_foreach (map_of(results, "metrics"), metric, description) {
        if (string_equals(metric, shown) || field(description, "family") ||
            !was_measured(field(results, "configurations"), metric))
            continue;
        page_gap(page);
        add_metric(page, results, metric);
    }
}

static void add_references(struct page *page, json_object *results)
{
    AUTO_TABLE struct text_set references = references_of(results);
    AUTO_JSON json_object *names = json_object_new_array();
    FOR_EACH_KEY (name, references)
        list_add(names, json_object_new_string(name));
    if (!list_length(names))
        return;
    bool has_efficiency = false;
    for (EACH_ITEM(configuration, field(results, "configurations")))
        has_efficiency |= is_compared(configuration) && field(configuration, "efficiency");
    AUTO_FREE char *joined = join_some(names, REFERENCES_SHOWN);
    AUTO_FREE char *scaling = xformat("; efficiency is for %s scaling over %s",
                                      text_of(results, "scaling"), text_of(results, "over"));
    page_gap(page);
    page_prose(page, STYLE_PLAIN, "Speed-up is relative to %s%s%s.",
               list_length(names) > 1 ? "the reference of each series: " : "", joined,
               has_efficiency ? scaling : "");
}

static size_t intervals_with_scope(json_object *configurations, const char *metric,
                                   const char *scope)
{
    size_t count = 0;
    for (EACH_ITEM(configuration, configurations))
        count += string_equals(field_text(configuration, "scope"), scope) &&
                 !isnan(field_number(metric_of(configuration, metric), "low"));
    return count;
}

static bool has_speedup_scope(json_object *configurations, const char *scope)
{
    for (EACH_ITEM(configuration, configurations))
        if (string_equals(field_text(configuration, "speedup_scope"), scope))
            return true;
    return false;
}

static void add_scope(struct page *page, json_object *configurations, const char *metric)
{
    size_t one = intervals_with_scope(configurations, metric, "one-allocation");
    size_t several = intervals_with_scope(configurations, metric, "several-allocations");
    if (one || several)
        page_gap(page);
    if (one && several)
        page_prose(page, STYLE_FAINT,
                   "Intervals cover the noise within one allocation for %s, and runs from several "
                   "for %zu.",
                   counted((int64_t)one, "configuration").text, several);
    else if (one)
        page_prose(page, STYLE_FAINT,
                   "Intervals cover the noise within one allocation, not differences between "
                   "allocations.");
    else if (several)
        page_prose(page, STYLE_FAINT, "Intervals cover runs from several allocations.");
    if (has_speedup_scope(configurations, "any-allocations") &&
        !has_speedup_scope(configurations, "these-allocations"))
        page_prose(page, STYLE_FAINT,
                   "Those of speed-ups take in what differs between allocations.");
    if (has_speedup_scope(configurations, "apart"))
        page_prose(page, STYLE_FAINT,
                   "Some configurations ran at another time than their reference. The intervals of "
                   "their speed-ups allow for a change of the machine in between.");
}

/* All of these are of the metric on show. */
static void add_analyses(struct page *page, json_object *results)
{
    add_references(page, results);
    view_allocations(page, results);
    view_advice(page, results);
    view_races(page, results);
    if (field(results, "comparison")) {
        page_gap(page);
        view_verdicts(page, field(results, "comparison"));
    }
}

void view_results(struct page *page, json_object *results, struct results_choice choice)
{
    const char *metric = text_of(results, "metric");
    bool of_family = *metric && !metric_of(results, metric);
    add_heading(page, results);
    if (!of_family) {
        add_metric(page, results, metric);
        add_analyses(page, results);
    }
    if (of_family || choice.every_metric || string_equals(metric, text_of(results, "primary")))
        view_families(page, results, of_family || choice.every_metric);
    view_trimmed(page, results, metric);
    view_configuration_descriptions(page, results);
    view_past_result(page, results);
    if (choice.distributions)
        view_distributions(page, results);
    if (choice.every_metric)
        add_other_metrics(page, results, metric);
    view_rereads(page, results, true);
    view_failures(page, choice.status ? choice.status : results);
    view_warnings(page, results);
    add_scope(page, field(results, "configurations"), metric);
    add_finding(page, results);
    view_reason(page, results);
    if (field_int(field(field(choice.status, "progress"), "profiled"), "done", 0))
        add_hint(page, "For where the time goes", "profile", results);
}
