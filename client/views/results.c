/* results.c - the heading, a table for each chosen metric, and what a reader must know to trust
 * them: the reference, failures, warnings and the scope of the intervals. */
#include "views/results.h"

#include "display/glyphs.h"
#include "display/table.h"
#include "views/advice.h"
#include "views/asides.h"
#include "views/comparison.h"
#include "views/metric_table.h"
#include "views/remarks.h"
#include "views/words.h"

#include <math.h>

/* Deciles and a histogram, which show the two modes that a median hides. */

enum { LONGEST_BAR = 40 };

static void add_deciles(struct page *page, json_object *deciles, struct notation notation)
{
    AUTO_STRINGS struct strings digits = {0};
    for (size_t i = 0; i < list_length(deciles); i++)
        strings_add(&digits,
                    notation_digits(notation, json_object_get_double(list_item(deciles, i))).text);
    AUTO_FREE char *joined = strings_join(&digits, " ");
    page_prose(page, STYLE_PLAIN, "deciles, 10%% to 100%%: %s%s%s", joined,
               *notation.unit ? " " : "", notation.unit);
}

static void add_histogram(struct page *page, json_object *histogram, struct notation notation)
{
    json_object *counts = field(histogram, "counts");
    double most = 1;
    for (size_t i = 0; i < list_length(counts); i++)
        most = fmax(most, json_object_get_double(list_item(counts, i)));
    AUTO_TABLE struct table table = {0};
    table_column(&table, "from", ALIGN_RIGHT);
    table_column(&table, "runs", ALIGN_RIGHT);
    table_column(&table, "", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(counts); i++) {
        int count = json_object_get_int(list_item(counts, i));
        AUTO_FREE char *from =
            notation_value(notation, field_number(histogram, "from") +
                                         (double)i * field_number(histogram, "width"));
        table_text(&table, from);
        table_integer(&table, STYLE_PLAIN, count);
        AUTO_FREE char *bar = glyphs_bar(count / most, LONGEST_BAR, page->unicode);
        table_cell(&table, STYLE_BUSY, "%s", bar);
    }
    table_print(&table, page);
}

static void view_distributions(struct page *page, json_object *results)
{
    const char *metric = text_of(results, "primary");
    const char *unit = field_text(field(field(results, "metrics"), metric), "unit");
    json_object *configurations = field(results, "configurations");
    for (size_t i = 0; i < list_length(configurations); i++) {
        json_object *configuration = list_item(configurations, i);
        json_object *summary = field(field(configuration, "metrics"), metric);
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
    view_description(page, results);
}

static void add_metric(struct page *page, json_object *results, const char *metric)
{
    const char *better = field_text(field(field(results, "metrics"), metric), "better");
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
    for (size_t i = 0; i < list_length(configurations); i++)
        if (field(field(list_item(configurations, i), "metrics"), metric))
            return true;
    return false;
}

static void add_other_metrics(struct page *page, json_object *results, const char *shown)
{
    json_object *metrics = field(results, "metrics");
    if (!is_map(metrics))
        return;
    json_object_object_foreach (metrics, metric, description) {
        (void)description;
        if (string_equals(metric, shown) || !was_measured(field(results, "configurations"), metric))
            continue;
        page_gap(page);
        add_metric(page, results, metric);
    }
}

static void add_references(struct page *page, json_object *results)
{
    json_object *configurations = field(results, "configurations");
    AUTO_JSON json_object *seen = json_object_new_object();
    AUTO_JSON json_object *names = json_object_new_array();
    bool has_efficiency = false;
    for (size_t i = 0; i < list_length(configurations); i++) {
        json_object *configuration = list_item(configurations, i);
        const char *reference = field_text(configuration, "reference");
        if (!reference || !is_compared(configuration))
            continue;
        has_efficiency |= field(configuration, "efficiency") != NULL;
        if (!field_bool(seen, reference))
            list_add(names, json_object_new_string(reference));
        put_bool(seen, reference, true);
    }
    if (!list_length(names))
        return;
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
    for (size_t i = 0; i < list_length(configurations); i++) {
        json_object *configuration = list_item(configurations, i);
        count += string_equals(field_text(configuration, "scope"), scope) &&
                 !isnan(field_number(field(field(configuration, "metrics"), metric), "low"));
    }
    return count;
}

static bool has_speedup_scope(json_object *configurations, const char *scope)
{
    for (size_t i = 0; i < list_length(configurations); i++)
        if (string_equals(field_text(list_item(configurations, i), "speedup_scope"), scope))
            return true;
    return false;
}

static void add_scope(struct page *page, json_object *configurations, const char *metric,
                      bool primary)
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
    if (primary && has_speedup_scope(configurations, "any-allocations") &&
        !has_speedup_scope(configurations, "these-allocations"))
        page_prose(page, STYLE_FAINT,
                   "Those of speed-ups take in what differs between allocations.");
}

/* All of these are of the primary metric. */
static void add_analyses(struct page *page, json_object *results)
{
    add_references(page, results);
    view_allocations(page, results);
    view_advice(page, results);
    if (field(results, "comparison")) {
        page_gap(page);
        view_verdicts(page, field(results, "comparison"));
    }
}

void view_results(struct page *page, json_object *results, struct results_choice choice)
{
    const char *primary = text_of(results, "primary");
    const char *metric = choice.metric ? choice.metric : primary;
    add_heading(page, results);
    add_metric(page, results, metric);
    if (string_equals(metric, primary))
        add_analyses(page, results);
    view_trimmed(page, results, metric);
    view_configuration_descriptions(page, results);
    view_past_result(page, results);
    if (choice.distributions)
        view_distributions(page, results);
    if (choice.every_metric)
        add_other_metrics(page, results, metric);
    view_failures(page, choice.status ? choice.status : results);
    view_warnings(page, results);
    add_scope(page, field(results, "configurations"), metric, string_equals(metric, primary));
    add_finding(page, results);
    if (field_int(field(field(choice.status, "progress"), "profiled"), "done", 0))
        add_hint(page, "For where the time goes", "profile", results);
}
