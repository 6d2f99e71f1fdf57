/* reread.c - what a reread has changed: its reply, and its trace in status and results. */
#include "views/views.h"

#include "model/notation.h"

enum { CHANGES_SHOWN = 8, RANGES_SHOWN = 30 };

static void add_change(struct page *page, json_object *change)
{
    const char *key = text_of(change, "key");
    const char *was = field_text(change, "was");
    const char *is = field_text(change, "is");
    if (was && is)
        page_line(page, STYLE_PLAIN, "  %s was '%s', and is '%s'", key, was, is);
    else if (is)
        page_line(page, STYLE_PLAIN, "  %s is new: '%s'", key, is);
    else
        page_line(page, STYLE_PLAIN, "  %s is gone; it was '%s'", key, was ? was : "");
}

static void add_changes(struct page *page, json_object *reread, size_t most)
{
    json_object *changes = field(reread, "changes");
    size_t count = list_length(changes);
    for (size_t i = 0; i < count && i < most; i++)
        add_change(page, list_item(changes, i));
    if (count > most)
        page_line(page, STYLE_FAINT, "  and %zu more", count - most);
}

static void add_counts(struct page *page, json_object *reread)
{
    int64_t restored = field_int(reread, "restored", 0);
    int64_t dropped = field_int(reread, "dropped", 0);
    page_add(page, STYLE_PLAIN, "%s", counted(field_int(reread, "runs", 0), "run").text);
    if (restored)
        page_add(page, STYLE_GOOD, ", %" PRId64 " back among the results", restored);
    if (dropped)
        page_add(page, STYLE_WARN, ", %" PRId64 " no longer among them", dropped);
    page_end_line(page);
}

void view_rereads(struct page *page, json_object *campaign, bool only_last)
{
    json_object *all = field(campaign, "rereads");
    size_t count = list_length(all);
    if (count)
        page_gap(page);
    /* One that changed nothing must not hide the last that did. */
    size_t last_change = count ? count - 1 : 0;
    while (last_change && !list_length(field(list_item(all, last_change), "changes")))
        last_change--;
    for (size_t i = 0; i < count; i++) {
        json_object *reread = list_item(all, i);
        if (only_last && i + 1 < count &&
            !(i == last_change && list_length(field(reread, "changes"))))
            continue;
        page_add(page, STYLE_PLAIN, "Its output was reread %s, as revision %" PRId64 ": ",
                 moment_of(reread, "at").text, field_int(reread, "revision", 0));
        add_counts(page, reread);
        add_changes(page, reread, CHANGES_SHOWN);
    }
}

static void add_ranges(struct page *page, json_object *ranges)
{
    AUTO_GRID struct grid grid = {0};
    size_t count = 0;
    json_object_object_foreach (ranges, name, range) {
        if (++count > RANGES_SHOWN)
            continue;
        struct estimate ends[] = {{field_number(range, "min"), NAN, NAN},
                                  {field_number(range, "max"), NAN, NAN}};
        struct notation notation =
            notation_for_runs(ends, COUNT_OF(ends), field_text(range, "unit"));
        grid_text(&grid, "metric", name);
        grid_integer(&grid, "runs", STYLE_PLAIN, field_int(range, "runs", 0));
        grid_value(&grid, "least", notation_in(notation, ends[0]), ends[0].value);
        grid_value(&grid, "most", notation_in(notation, ends[1]), ends[1].value);
        grid_end_row(&grid);
    }
    if (count)
        page_gap(page);
    grid_print(&grid, page);
    if (count > RANGES_SHOWN)
        page_line(page, STYLE_FAINT, "and %zu more", count - RANGES_SHOWN);
}

static void add_outlook(struct page *page, json_object *reply)
{
    struct label missing = counted(field_int(reply, "missing", 0), "run");
    bool is_done = has_state(reply, "done");
    page_gap(page);
    if (field_bool(reply, "dry_run")) {
        page_line(page, STYLE_PLAIN, "It would %s%s. This was a dry run, so nothing has changed.",
                  is_done ? "have all its runs" : "lack ", is_done ? "" : missing.text);
    } else if (is_done) {
        page_line(page, STYLE_GOOD, "It is done.");
        add_hint(page, "For its figures", "results", reply);
    } else {
        page_line(page, STYLE_PLAIN, "It lacks %s.", missing.text);
        add_hint(page, "To run only what is missing",
                 has_state(reply, "paused") ? "resume" : "retry", reply);
    }
}

void view_reread(struct page *page, json_object *reply)
{
    add_campaign_name(page, reply);
    page_add(page, STYLE_PLAIN, " %s reread as revision %" PRId64 ": ",
             field_bool(reply, "dry_run") ? "would be" : "is", field_int(reply, "revision", 0));
    add_counts(page, reply);
    add_changes(page, reply, SIZE_MAX);
    add_ranges(page, map_of(reply, "metrics"));
    view_warnings(page, reply);
    add_outlook(page, reply);
}
