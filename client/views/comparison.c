#include "views/comparison.h"

#include "views/remarks.h"
#include "views/words.h"

#include <math.h>

enum { TEXTS_SHOWN = 4, HASH_SHOWN = 12, DIFFERENCES_SHOWN = 20 };

enum style verdict_style(const char *verdict)
{
    static const char *const bad[] = {"slower", "failing", "missing", "not-reproduced"};
    if (string_index(verdict, bad, COUNT_OF(bad)) >= 0)
        return STYLE_BAD;
    if (string_equals(verdict, "undecided"))
        return STYLE_WARN;
    return string_equals(verdict, "faster") ? STYLE_GOOD : STYLE_PLAIN;
}

static void table_difference(struct table *table, struct estimate difference, const char *unit)
{
    struct notation notation = notation_for(&difference, 1, unit);
    AUTO_FREE char *value = notation_value(notation, difference.value);
    AUTO_FREE char *interval = notation_interval(notation, difference);
    table_cell(table, STYLE_PLAIN, "%s%s%s%s", difference.value > 0 ? "+" : "", value,
               *interval ? " " : "", interval);
}

void table_change(struct table *table, json_object *entry, const char *unit)
{
    AUTO_FREE char *change = format_change(estimate_in(field(entry, "ratio"), "value"));
    if (field(entry, "difference"))
        table_difference(table, estimate_in(field(entry, "difference"), "value"), unit);
    else
        table_text(table, field(entry, "ratio") ? change : NULL);
}

static char *describe_side(json_object *difference, const char *side)
{
    json_object *texts = field(difference, side);
    if (!list_length(texts))
        return xstrdup("(none)");
    if (!string_starts(text_of(difference, "what"), "hash"))
        return join_some(texts, TEXTS_SHOWN);
    return xformat("%.*s%s", HASH_SHOWN, list_text(texts, 0),
                   list_length(texts) > 1 ? " and others" : "");
}

char *describe_difference(json_object *difference)
{
    AUTO_FREE char *base = describe_side(difference, "base");
    AUTO_FREE char *new = describe_side(difference, "new");
    return xformat("%s: %s -> %s", text_of(difference, "what"), base, new);
}

void note_warnings(json_object *remarks, json_object *owner, const char *prefix, const char *name)
{
    json_object *warnings = field(owner, "warnings");
    for (size_t i = 0; i < list_length(warnings); i++) {
        AUTO_FREE char *message =
            xformat("%s%s", prefix, text_of(list_item(warnings, i), "message"));
        remarks_add(remarks, message, name);
    }
}

static const char *name_of(json_object *entry)
{
    return text_of(field(entry, field(entry, "new") ? "new" : "base"), "name");
}

static void add_row(struct table *table, json_object *entry, const char *unit)
{
    json_object *sides[] = {field(entry, "base"), field(entry, "new")};
    struct estimate medians[] = {estimate_in(sides[0], "median"), estimate_in(sides[1], "median")};
    struct notation notation = notation_for(medians, COUNT_OF(medians), unit);
    const char *base = field_text(sides[0], "name");
    const char *verdict = text_of(entry, "verdict");
    table_text(table, name_of(entry));
    table_text(table, string_equals(base, name_of(entry)) ? NULL : base);
    table_cell(table, STYLE_PLAIN, "%" PRId64 "/%" PRId64, field_int(sides[0], "n", 0),
               field_int(sides[1], "n", 0));
    int64_t failed[] = {field_int(sides[0], "failed", 0), field_int(sides[1], "failed", 0)};
    if (failed[0] || failed[1])
        table_cell(table, STYLE_WARN, "%" PRId64 " -> %" PRId64, failed[0], failed[1]);
    else
        table_text(table, NULL);
    for (size_t i = 0; i < COUNT_OF(medians); i++) {
        AUTO_FREE char *median = notation_value(notation, medians[i].value);
        table_text(table, median);
    }
    table_change(table, entry, unit);
    table_cell(table, verdict_style(verdict), "%s", verdict);
}

static void add_remarks(struct page *page, json_object *entries)
{
    AUTO_JSON json_object *reasons = json_object_new_object();
    AUTO_JSON json_object *differences = json_object_new_object();
    size_t unshown = 0;
    for (size_t i = 0; i < list_length(entries); i++) {
        json_object *entry = list_item(entries, i);
        const char *name = list_length(entries) > 1 ? name_of(entry) : NULL;
        if (name && field(entry, "reason"))
            remarks_add(reasons, text_of(entry, "reason"), name);
        for (size_t j = 0; j < list_length(field(entry, "differences")); j++) {
            AUTO_FREE char *text = describe_difference(list_item(field(entry, "differences"), j));
            if (field(differences, text) ||
                json_object_object_length(differences) < DIFFERENCES_SHOWN)
                remarks_add(differences, text, name);
            else
                unshown++;
        }
    }
    page_gap(page);
    remarks_print(page, reasons, "note", list_length(entries));
    remarks_print(page, differences, "differs", list_length(entries));
    if (unshown)
        page_line(page, STYLE_FAINT, "... and %s, which --json has",
                  counted((int64_t)unshown, "more difference").text);
}

static void add_offsets(struct page *page, json_object *entries)
{
    double least = NAN;
    double most = NAN;
    for (size_t i = 0; i < list_length(entries); i++) {
        json_object *offset = field(list_item(entries, i), "offset");
        if (!string_equals(field_text(offset, "source"), "measured"))
            continue;
        least = fmin(least, field_number(offset, "value"));
        most = fmax(most, field_number(offset, "value"));
    }
    if (isnan(most))
        return;
    page_prose(page, STYLE_FAINT,
               "The intervals cover what allocations were seen to differ by: %s%s%s.",
               least < most ? format_percent(least).text : "", least < most ? " to " : "",
               format_percent(most).text);
}

static void add_warnings(struct page *page, json_object *reply)
{
    json_object *entries = field(reply, "comparisons");
    AUTO_JSON json_object *remarks = json_object_new_object();
    for (size_t i = 0; i < list_length(entries); i++) {
        json_object *entry = list_item(entries, i);
        const char *name = list_length(entries) > 1 ? name_of(entry) : NULL;
        note_warnings(remarks, field(entry, "base"), "base: ", name);
        note_warnings(remarks, field(entry, "new"), "new: ", name);
    }
    note_warnings(remarks, reply, "", NULL);
    if (json_object_object_length(remarks))
        page_gap(page);
    remarks_print(page, remarks, "warning", list_length(entries));
}

void view_verdicts(struct page *page, json_object *reply)
{
    json_object *entries = field(reply, "comparisons");
    AUTO_FREE char *change =
        xformat("change [%.4g%% interval]", 100 * (1 - field_number(reply, "alpha")));
    AUTO_TABLE struct table table = {0};
    table_column(&table, "configuration", ALIGN_LEFT);
    table_column(&table, "against", ALIGN_LEFT);
    table_column(&table, "runs", ALIGN_RIGHT);
    table_column(&table, "failed", ALIGN_RIGHT);
    table_column(&table, "base", ALIGN_RIGHT);
    table_column(&table, "new", ALIGN_RIGHT);
    table_column(&table, change, ALIGN_RIGHT);
    table_column(&table, "verdict", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(entries); i++)
        add_row(&table, list_item(entries, i), field_text(reply, "unit"));
    page_add(page, STYLE_STRONG, "%s", text_of(reply, "metric"));
    page_line(page, STYLE_PLAIN, ": %s is better, and changes within %s count as none",
              text_of(reply, "better"), format_percent(field_number(reply, "threshold")).text);
    page_gap(page);
    table_print(&table, page);
    add_remarks(page, entries);
    add_offsets(page, entries);
}

void view_comparison(struct page *page, json_object *reply)
{
    json_object *base = field(reply, "base");
    json_object *new = field(reply, "new");
    add_campaign_name(page, new);
    if (field_int(base, "id", 0) != field_int(new, "id", 0))
        page_add(page, STYLE_PLAIN, " against campaign %" PRId64 " (%s)", field_int(base, "id", 0),
                 text_of(base, "experiment"));
    page_end_line(page);
    view_verdicts(page, reply);
    add_warnings(page, reply);
    add_finding(page, reply);
}
