/* asides.c - descriptions, a past result and the trimmed summary. The last two are labelled so
 * that nobody takes them for the campaign's own result. */
#include "views/asides.h"

#include "display/table.h"
#include "views/remarks.h"
#include "views/words.h"

#include <math.h>
#include <string.h>

enum { DESCRIPTIONS_SHOWN = 12, REPETITIONS_SHOWN = 8 };

void view_description(struct page *page, json_object *reply)
{
    page_block(page, "  ", text_of(reply, "description"));
}

void view_configuration_descriptions(struct page *page, json_object *reply)
{
    json_object *configurations = field(reply, "configurations");
    AUTO_JSON json_object *descriptions = json_object_new_object();
    for (size_t i = 0; i < list_length(configurations); i++) {
        json_object *configuration = list_item(configurations, i);
        const char *own = text_of(configuration, "description");
        if (*own && !string_equals(own, text_of(reply, "description")))
            remarks_add(descriptions, own, text_of(configuration, "name"));
    }
    int count = 0;
    json_object_object_foreach (descriptions, description, names) {
        if (count == 0)
            page_gap(page);
        if (count++ >= DESCRIPTIONS_SHOWN)
            continue;
        AUTO_FREE char *who = remarks_names(names, list_length(configurations));
        page_add(page, STYLE_STRONG, "%s: ", who);
        if (strchr(description, '\n'))
            page_end_line(page);
        page_block(page, strchr(description, '\n') ? "  " : "", description);
    }
    if (count > DESCRIPTIONS_SHOWN)
        page_line(page, STYLE_FAINT, "... and %s",
                  counted(count - DESCRIPTIONS_SHOWN, "more description").text);
}

void view_past_result(struct page *page, json_object *reply)
{
    json_object *past = field(reply, "past_result");
    if (!past)
        return;
    const char *source = text_of(past, "source");
    size_t ranks = list_length(field(past, "rank_times"));
    double balance = field_number(past, "load_balance");
    AUTO_FREE char *time = format_quantity(field_number(past, "time"), "s");
    AUTO_FREE char *evenness = ranks > 1 && !isnan(balance)
                                   ? xformat(", load balance %s", format_percent(balance).text)
                                   : xstrdup("");
    page_gap(page);
    page_add(page, STYLE_STRONG, "Past result");
    page_prose(
        page, STYLE_PLAIN, "%s%s: %s on %s%s. It is one run, made elsewhere, and enters no figure.",
        *source ? " from " : "", source, time, counted((int64_t)ranks, "rank").text, evenness);
}

static json_object *trimmed_of(json_object *configuration, const char *metric)
{
    return field(field(field(configuration, "metrics"), metric), "trimmed");
}

static const char *const figures[] = {"min", "median", "mean", "max"};

static void add_trimmed_row(struct table *table, json_object *trimmed, const char *unit)
{
    /* Enough digits to tell the extremes apart. */
    struct estimate range = {field_number(trimmed, "median"), field_number(trimmed, "min"),
                             field_number(trimmed, "max")};
    struct notation notation = notation_for(&range, 1, unit);
    AUTO_FREE char *left_out = join_some(field(trimmed, "left_out"), REPETITIONS_SHOWN);
    table_integer(table, STYLE_PLAIN, field_int(trimmed, "n", 0));
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        AUTO_FREE char *value = notation_value(notation, field_number(trimmed, figures[i]));
        table_text(table, value);
    }
    table_text(table, left_out);
}

void view_trimmed(struct page *page, json_object *results, const char *metric)
{
    json_object *configurations = field(results, "configurations");
    const char *unit = field_text(field(field(results, "metrics"), metric), "unit");
    AUTO_TABLE struct table table = {0};
    table_column(&table, "configuration", ALIGN_LEFT);
    table_column(&table, "kept", ALIGN_RIGHT);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        table_column(&table, figures[i], ALIGN_RIGHT);
    table_column(&table, "repetitions left out", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(configurations); i++) {
        json_object *configuration = list_item(configurations, i);
        if (!trimmed_of(configuration, metric))
            continue;
        table_text(&table, text_of(configuration, "name"));
        add_trimmed_row(&table, trimmed_of(configuration, metric), unit);
    }
    if (!table.cell_count)
        return;
    page_gap(page);
    page_add(page, STYLE_STRONG, "%s, trimmed", metric);
    page_prose(page, STYLE_PLAIN,
               ": without the runs farthest from the median. The table above has them all.");
    page_gap(page);
    table_print(&table, page);
}
