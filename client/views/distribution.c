/* distribution.c - deciles and a histogram, which show the two modes that a median hides. */
#include "views/distribution.h"

#include "display/glyphs.h"
#include "display/table.h"
#include "views/words.h"

#include <math.h>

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

void view_distributions(struct page *page, json_object *results)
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
