#include "views/parts.h"

enum { TEXTS_SHOWN = 4, HASH_SHOWN = 12, DIFFERENCES_SHOWN = 20, REMEDIES_SHOWN = 20 };

enum style verdict_style(const char *verdict)
{
    static const char *const bad[] = {"slower", "failing", "missing", "not-reproduced",
                                      "incomparable"};
    if (string_index(verdict, bad, COUNT_OF(bad)) >= 0)
        return STYLE_BAD;
    if (string_equals(verdict, "undecided"))
        return STYLE_WARN;
    return string_equals(verdict, "faster") ? STYLE_GOOD : STYLE_PLAIN;
}

char *describe_change(json_object *entry, const char *unit)
{
    if (!field(entry, "difference"))
        return field(entry, "ratio") ? format_change(estimate_in(field(entry, "ratio"), "value"))
                                     : NULL;
    struct estimate difference = estimate_in(field(entry, "difference"), "value");
    struct notation notation = notation_for(&difference, 1, unit);
    AUTO_FREE char *value = notation_value(notation, difference.value);
    AUTO_FREE char *interval = notation_interval(notation, difference);
    return xformat("%s%s%s%s", difference.value > 0 ? "+" : "", value, *interval ? " " : "",
                   interval);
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

static const char *name_of(json_object *entry)
{
    return text_of(field(entry, field(entry, "new") ? "new" : "base"), "name");
}

static void add_row(struct grid *grid, json_object *reply, json_object *entry)
{
    const char *unit = field_text(reply, "unit");
    json_object *sides[] = {field(entry, "base"), field(entry, "new")};
    struct estimate medians[] = {estimate_in(sides[0], "median"), estimate_in(sides[1], "median")};
    int64_t failed[] = {field_int(sides[0], "failed", 0), field_int(sides[1], "failed", 0)};
    struct notation notation = notation_for(medians, COUNT_OF(medians), unit);
    const char *base = field_text(sides[0], "name");
    const char *verdict = text_of(entry, "verdict");
    AUTO_FREE char *change =
        xformat("change [%.4g%% interval]", 100 * (1 - field_number(reply, "alpha")));
    grid_text(grid, "configuration", name_of(entry));
    grid_text(grid, "against", string_equals(base, name_of(entry)) ? NULL : base);
    grid_figure(grid, "runs", STYLE_PLAIN, "%" PRId64 "/%" PRId64, field_int(sides[0], "n", 0),
                field_int(sides[1], "n", 0));
    grid_figure(grid, "failed", STYLE_WARN, failed[0] || failed[1] ? "%" PRId64 " -> %" PRId64 : "",
                failed[0], failed[1]);
    grid_value(grid, "base", notation, medians[0].value);
    grid_value(grid, "new", notation, medians[1].value);
    grid_take(grid, change, ALIGN_RIGHT, describe_change(entry, unit));
    grid_words(grid, "verdict", verdict_style(verdict), "%s", verdict);
    grid_end_row(grid);
}

static void add_remarks(struct page *page, json_object *entries)
{
    AUTO_JSON json_object *reasons = json_object_new_object();
    AUTO_JSON json_object *differences = json_object_new_object();
    size_t unshown = 0;
    for (EACH_ITEM(entry, entries)) {
        const char *name = list_length(entries) > 1 ? name_of(entry) : NULL;
        if (name && field(entry, "reason"))
            remarks_add(reasons, text_of(entry, "reason"), name);
        for (EACH_ITEM(difference, field(entry, "differences"))) {
            AUTO_FREE char *text = describe_difference(difference);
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
    double load = NAN;
    for (EACH_ITEM(entry, entries)) {
        json_object *offset = field(entry, "offset");
        load = fmax(load, fabs(field_number(offset, "load")));
        if (!string_equals(field_text(offset, "source"), "measured") ||
            field_number(offset, "value") == 0)
            continue;
        least = fmin(least, field_number(offset, "value"));
        most = fmax(most, field_number(offset, "value"));
    }
    if (!isnan(load))
        page_prose(page, STYLE_FAINT,
                   "One side waited longer for a CPU, as on a busy machine. That may have made a "
                   "change of up to %s, which the intervals cover.",
                   format_percent(load).text);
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
    for (EACH_ITEM(entry, entries)) {
        const char *name = list_length(entries) > 1 ? name_of(entry) : NULL;
        note_warnings(remarks, field(entry, "base"), "base: ", name);
        note_warnings(remarks, field(entry, "new"), "new: ", name);
    }
    note_warnings(remarks, reply, "", NULL);
    remarks_warn(page, remarks, list_length(entries));
}

void add_remedies(struct page *page, struct strings *shown, json_object *entries)
{
    for (EACH_ITEM(entry, entries)) {
        const char *remedy = field_text(entry, "remedy");
        if (!remedy || shown->count == REMEDIES_SHOWN || strings_contain(shown, remedy))
            continue;
        if (!shown->count) {
            page_gap(page);
            page_line(page, STYLE_PLAIN,
                      "For a verdict, read the stored output again, which costs no run:");
        }
        strings_add(shown, remedy);
        page_line(page, STYLE_PLAIN, "  %s", remedy);
    }
}

void view_verdicts(struct page *page, json_object *reply)
{
    json_object *entries = field(reply, "comparisons");
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(entry, entries))
        add_row(&grid, reply, entry);
    page_add(page, STYLE_STRONG, "%s", text_of(reply, "metric"));
    page_line(page, STYLE_PLAIN, ": %s is better, and changes within %s count as none",
              text_of(reply, "better"), format_percent(field_number(reply, "threshold")).text);
    page_gap(page);
    grid_print(&grid, page);
    add_remarks(page, entries);
    add_offsets(page, entries);
    AUTO_STRINGS struct strings shown = {0};
    add_remedies(page, &shown, entries);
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
