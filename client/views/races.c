/* races.c - what each race found. With one race, the campaign's finding names the winner. */
#include "views/parts.h"

void view_races(struct page *page, json_object *results)
{
    json_object *races = field(results, "races");
    for (EACH_ITEM(race, races)) {
        const char *effects = field_text(race, "effects_finding");
        if (effects || list_length(races) > 1)
            page_gap(page);
        if (list_length(races) > 1)
            page_prose(page, STYLE_PLAIN, "%s", text_of(race, "finding"));
        if (effects)
            page_prose(page, STYLE_PLAIN, "%s", effects);
    }
}

static int by_race_and_rank(const void *first, const void *second)
{
    json_object *a = *(json_object *const *)first;
    json_object *b = *(json_object *const *)second;
    int64_t order = field_int(a, "ranking", 0) - field_int(b, "ranking", 0);
    if (!order)
        order = field_int(a, "rank", INT32_MAX) - field_int(b, "rank", INT32_MAX);
    return order ? (order > 0) - (order < 0) : strcmp(text_of(a, "name"), text_of(b, "name"));
}

json_object *rows_in_groups(json_object *results)
{
    bool races = string_equals(field_text(results, "goal"), "best");
    AUTO_JSON json_object *rows = json_object_new_array();
    for (EACH_ITEM(configuration, field(results, "configurations")))
        list_add(rows, json_object_get(configuration));
    if (races)
        json_object_array_sort(rows, by_race_and_rank);
    json_object *groups = json_object_new_object();
    for (EACH_ITEM(row, rows)) {
        struct label number = format_number(field_number(row, races ? "ranking" : "series"));
        if (!field(groups, number.text))
            put(groups, number.text, json_object_new_array());
        list_add(field(groups, number.text), json_object_get(row));
    }
    return groups;
}
