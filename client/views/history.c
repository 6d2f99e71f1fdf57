#include "views/parts.h"

enum { TAGS_SHOWN = 2 };

static struct notation notation_of(json_object *points, const char *unit)
{
    AUTO_FREE struct estimate *medians = xcalloc(list_length(points), sizeof *medians);
    for (size_t i = 0; i < list_length(points); i++)
        medians[i] = estimate_in(list_item(points, i), "median");
    return notation_for(medians, list_length(points), unit);
}

static void add_point(struct grid *grid, json_object *point, json_object *campaign,
                      struct notation column, const char *unit)
{
    struct estimate median = estimate_in(point, "median");
    struct notation notation = notation_in(column, median);
    const char *change = text_of(point, "change");
    grid_integer(grid, "campaign", STYLE_PLAIN, field_int(point, "campaign", 0));
    grid_text(grid, "submitted", moment_of(campaign, "created").text);
    grid_list(grid, "tags", field(campaign, "tags"), TAGS_SHOWN);
    grid_integer(grid, "runs", STYLE_PLAIN, field_int(point, "n", 0));
    grid_integer(grid, "failed", STYLE_WARN, field_int(point, "failed", 0));
    grid_value(grid, "median", notation, median.value);
    grid_take(grid, "95% interval", ALIGN_RIGHT, notation_interval(notation, median));
    grid_take(grid, "step", ALIGN_RIGHT, describe_change(point, unit));
    grid_words(grid, "changed", verdict_style(change), "%s", change);
    grid_end_row(grid);
}

static void add_remarks(struct page *page, json_object *point)
{
    int64_t campaign = field_int(point, "campaign", 0);
    if (field(point, "change") && field(point, "reason"))
        page_prose(page, STYLE_PLAIN, "  in %" PRId64 ", %s", campaign, text_of(point, "reason"));
    for (EACH_ITEM(difference, field(point, "differences"))) {
        AUTO_FREE char *text = describe_difference(difference);
        page_prose(page, STYLE_PLAIN, "  in %" PRId64 ", %s", campaign, text);
    }
}

static void add_configuration(struct page *page, json_object *reply, json_object *configuration)
{
    json_object *points = field(configuration, "points");
    json_object *campaigns = field(reply, "campaigns");
    struct notation notation = notation_of(points, field_text(reply, "unit"));
    AUTO_GRID struct grid grid = {0};
    for (size_t i = 0, at = 0; i < list_length(points); i++) {
        json_object *point = list_item(points, i);
        while (field_int(list_item(campaigns, at), "id", INT64_MAX) <
               field_int(point, "campaign", 0))
            at++;
        add_point(&grid, point, list_item(campaigns, at), notation, field_text(reply, "unit"));
    }
    page_gap(page);
    page_add(page, STYLE_STRONG, "%s", text_of(configuration, "name"));
    if (list_length(points))
        page_line(page, STYLE_FAINT, " (steps within %s count as none)",
                  format_percent(field_number(configuration, "threshold")).text);
    else
        page_line(page, STYLE_PLAIN, ": no results");
    grid_print(&grid, page);
    for (EACH_ITEM(point, points))
        add_remarks(page, point);
}

/* The newest first, as only the first few that are alike are printed. */
static void note_campaigns(json_object *remarks, json_object *owners, const char *id,
                           const char *name)
{
    for (size_t i = list_length(owners); i-- > 0;) {
        json_object *owner = list_item(owners, i);
        AUTO_FREE char *prefix = xformat("campaign %" PRId64 ": ", field_int(owner, id, 0));
        note_warnings(remarks, owner, prefix, name);
    }
}

static void add_warnings(struct page *page, json_object *reply)
{
    AUTO_JSON json_object *remarks = json_object_new_object();
    size_t count = list_length(field(reply, "configurations"));
    note_campaigns(remarks, field(reply, "campaigns"), "id", NULL);
    for (EACH_ITEM(configuration, field(reply, "configurations")))
        note_campaigns(remarks, field(configuration, "points"), "campaign",
                       count > 1 ? text_of(configuration, "name") : NULL);
    remarks_warn(page, remarks, count);
}

void view_history(struct page *page, json_object *reply)
{
    page_add(page, STYLE_STRONG, "%s", text_of(reply, "experiment"));
    page_line(page, STYLE_PLAIN, ": %s over %s, %s is better", text_of(reply, "metric"),
              counted((int64_t)list_length(field(reply, "campaigns")), "campaign").text,
              text_of(reply, "better"));
    for (EACH_ITEM(configuration, field(reply, "configurations")))
        add_configuration(page, reply, configuration);
    add_warnings(page, reply);
    add_finding(page, reply);
    AUTO_STRINGS struct strings shown = {0};
    add_remedies(page, &shown, field(reply, "campaigns"));
    for (EACH_ITEM(configuration, field(reply, "configurations")))
        add_remedies(page, &shown, field(configuration, "points"));
}
