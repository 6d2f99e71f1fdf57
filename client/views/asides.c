/* asides.c - descriptions, a past result and the trimmed summary. The last two are labelled so
 * that nobody takes them for the campaign's own result. */
#include "views/parts.h"

enum { DESCRIPTIONS_SHOWN = 12, REPETITIONS_SHOWN = 8 };

void view_configuration_descriptions(struct page *page, json_object *reply)
{
    json_object *configurations = field(reply, "configurations");
    AUTO_JSON json_object *descriptions = json_object_new_object();
    for (EACH_ITEM(configuration, configurations)) {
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

static void add_trimmed_row(struct grid *grid, const char *name, json_object *trimmed,
                            const char *unit)
{
    static const char *const figures[] = {"min", "median", "mean", "max"};
    /* Enough digits to tell the extremes apart. */
    struct estimate range = {field_number(trimmed, "median"), field_number(trimmed, "min"),
                             field_number(trimmed, "max")};
    struct notation notation = notation_for(&range, 1, unit);
    grid_text(grid, "configuration", name);
    grid_integer(grid, "kept", STYLE_PLAIN, field_int(trimmed, "n", 0));
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        grid_value(grid, figures[i], notation, field_number(trimmed, figures[i]));
    grid_list(grid, "repetitions left out", field(trimmed, "left_out"), REPETITIONS_SHOWN);
    grid_end_row(grid);
}

void view_trimmed(struct page *page, json_object *results, const char *metric)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(configuration, field(results, "configurations"))) {
        json_object *trimmed = field(metric_of(configuration, metric), "trimmed");
        if (trimmed)
            add_trimmed_row(&grid, text_of(configuration, "name"), trimmed,
                            unit_of(results, metric));
    }
    if (!grid.rows)
        return;
    page_gap(page);
    page_add(page, STYLE_STRONG, "%s, trimmed", metric);
    page_prose(page, STYLE_PLAIN,
               ": without the runs farthest from the median. The table above has them all.");
    page_gap(page);
    grid_print(&grid, page);
}
