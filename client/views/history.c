#include "views/comparison.h"
#include "views/remarks.h"
#include "views/words.h"

enum { TAGS_SHOWN = 2 };

static struct notation notation_of(json_object *points, const char *unit)
{
    AUTO_FREE struct estimate *medians = xcalloc(list_length(points), sizeof *medians);
    for (size_t i = 0; i < list_length(points); i++)
        medians[i] = estimate_in(list_item(points, i), "median");
    return notation_for(medians, list_length(points), unit);
}

static void add_point(struct table *table, json_object *point, json_object *campaign,
                      struct notation column, const char *unit)
{
    struct notation notation = notation_in(column, estimate_in(point, "median"));
    AUTO_FREE char *median = notation_value(notation, field_number(point, "median"));
    AUTO_FREE char *interval = notation_interval(notation, estimate_in(point, "median"));
    AUTO_FREE char *tags = join_some(field(campaign, "tags"), TAGS_SHOWN);
    table_integer(table, STYLE_PLAIN, field_int(point, "campaign", 0));
    table_text(table, format_moment(field_number(campaign, "created")).text);
    table_text(table, tags);
    table_integer(table, STYLE_PLAIN, field_int(point, "n", 0));
    table_integer(table, STYLE_WARN, field_int(point, "failed", 0));
    table_text(table, median);
    table_text(table, interval);
    table_change(table, point, unit);
    table_cell(table, verdict_style(text_of(point, "change")), "%s", text_of(point, "change"));
}

static void add_remarks(struct page *page, json_object *point)
{
    if (field(point, "change") && field(point, "reason"))
        page_prose(page, STYLE_PLAIN, "  in %" PRId64 ", %s", field_int(point, "campaign", 0),
                   text_of(point, "reason"));
    for (size_t i = 0; i < list_length(field(point, "differences")); i++) {
        AUTO_FREE char *text = describe_difference(list_item(field(point, "differences"), i));
        page_prose(page, STYLE_PLAIN, "  in %" PRId64 ", %s", field_int(point, "campaign", 0),
                   text);
    }
}

static void add_configuration(struct page *page, json_object *reply, json_object *configuration)
{
    json_object *points = field(configuration, "points");
    json_object *campaigns = field(reply, "campaigns");
    struct notation notation = notation_of(points, field_text(reply, "unit"));
    AUTO_TABLE struct table table = {0};
    table_column(&table, "campaign", ALIGN_RIGHT);
    table_column(&table, "submitted", ALIGN_LEFT);
    table_column(&table, "tags", ALIGN_LEFT);
    table_column(&table, "runs", ALIGN_RIGHT);
    table_column(&table, "failed", ALIGN_RIGHT);
    table_column(&table, "median", ALIGN_RIGHT);
    table_column(&table, "95% interval", ALIGN_RIGHT);
    table_column(&table, "step", ALIGN_RIGHT);
    table_column(&table, "changed", ALIGN_LEFT);
    for (size_t i = 0, at = 0; i < list_length(points); i++) {
        json_object *point = list_item(points, i);
        while (field_int(list_item(campaigns, at), "id", INT64_MAX) <
               field_int(point, "campaign", 0))
            at++;
        add_point(&table, point, list_item(campaigns, at), notation, field_text(reply, "unit"));
    }
    page_gap(page);
    page_add(page, STYLE_STRONG, "%s", text_of(configuration, "name"));
    if (list_length(points))
        page_line(page, STYLE_FAINT, " (steps within %s count as none)",
                  format_percent(field_number(configuration, "threshold")).text);
    else
        page_line(page, STYLE_PLAIN, ": no results");
    table_print(&table, page);
    for (size_t i = 0; i < list_length(points); i++)
        add_remarks(page, list_item(points, i));
}

static void note_campaign(json_object *remarks, json_object *owner, int64_t id, const char *name)
{
    AUTO_FREE char *prefix = xformat("campaign %" PRId64 ": ", id);
    note_warnings(remarks, owner, prefix, name);
}

static void add_warnings(struct page *page, json_object *reply)
{
    AUTO_JSON json_object *remarks = json_object_new_object();
    json_object *campaigns = field(reply, "campaigns");
    json_object *configurations = field(reply, "configurations");
    size_t count = list_length(configurations);
    /* The newest first, as only the first few that are alike are printed. */
    for (size_t i = list_length(campaigns); i-- > 0;)
        note_campaign(remarks, list_item(campaigns, i), field_int(list_item(campaigns, i), "id", 0),
                      NULL);
    for (size_t i = 0; i < count; i++) {
        json_object *points = field(list_item(configurations, i), "points");
        const char *name = count > 1 ? text_of(list_item(configurations, i), "name") : NULL;
        for (size_t j = list_length(points); j-- > 0;)
            note_campaign(remarks, list_item(points, j),
                          field_int(list_item(points, j), "campaign", 0), name);
    }
    if (json_object_object_length(remarks))
        page_gap(page);
    remarks_print(page, remarks, "warning", count);
}

void view_history(struct page *page, json_object *reply)
{
    page_add(page, STYLE_STRONG, "%s", text_of(reply, "experiment"));
    page_line(page, STYLE_PLAIN, ": %s over %s, %s is better", text_of(reply, "metric"),
              counted((int64_t)list_length(field(reply, "campaigns")), "campaign").text,
              text_of(reply, "better"));
    for (size_t i = 0; i < list_length(field(reply, "configurations")); i++)
        add_configuration(page, reply, list_item(field(reply, "configurations"), i));
    add_warnings(page, reply);
    add_finding(page, reply);
}
