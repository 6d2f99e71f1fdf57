/* export_families.c - the tables of families, as Markdown: see export.h. */
#include "formats/export_parts.h"

#include "model/notation.h"

#include <math.h>

/* Without a sign on what rounds to 0. */
static double rounded(double value, int decimals)
{
    return fabs(value) <= pow(10, -decimals) / 2 ? 0 : value;
}

/* "1.95 (1.90 to 2.01)", as in the table above it. */
static char *describe_ratio(struct estimate ratio, double factor, int decimals, const char *unit)
{
    if (isnan(ratio.value))
        return xstrdup("");
    struct text text = {0};
    text_printf(&text, "%.*f%s", decimals, rounded(factor * ratio.value, decimals), unit);
    if (ratio.low < ratio.high)
        text_printf(&text, " (%.*f%s to %.*f%s)", decimals, rounded(factor * ratio.low, decimals),
                    unit, decimals, rounded(factor * ratio.high, decimals), unit);
    return text_take(&text);
}

static char *describe_median(const struct member_cell *cell, const struct family_column *column,
                             const char *unit)
{
    AUTO_FREE char *median = format_quantity(cell->median.value, unit);
    return cell->n && cell->n < column->n
               ? xformat("%s (in %d of %d runs)", median, cell->n, column->n)
               : xstrdup(median);
}

/* A series has its speed-ups at the largest scale; other tables, beside each column. */
static bool has_speedup(const struct family_table *table, const struct family_column *column)
{
    return table->reference && !string_equals(column->name, table->reference) &&
           (!table->largest || string_equals(column->name, table->largest));
}

/* Without a row, the titles. */
static void write_row(struct text *out, const struct family_result *family,
                      const struct family_table *table, const struct member_row *row)
{
    AUTO_STRINGS struct strings cells = {0};
    strings_add(&cells, row ? row->name : "Member");
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct family_column *column = &table->columns.items[i];
        const struct member_cell *cell = row ? &row->cells.items[i] : NULL;
        strings_add_owned(&cells, cell ? describe_median(cell, column, family->unit)
                                       : xstrdup(column->label));
        if (has_speedup(table, column))
            strings_add_owned(&cells, cell ? describe_ratio(cell->speedup, 1, 2, "")
                                           : xstrdup(family->is_speed ? "Speed-up" : "Gain"));
    }
    if (!isnan(table->lost.value))
        strings_add_owned(&cells,
                          row ? describe_ratio(row->share, 100, 0, "%") : xstrdup("Share of loss"));
    if (row)
        markdown_write_row(out, &cells);
    else
        markdown_write_header(out, &cells);
}

static void write_paragraph(struct text *out, const struct text *words)
{
    if (!words->length)
        return;
    text_append_char(out, '\n');
    markdown_write_text(out, words->data + (*words->data == ' '));
    text_append_char(out, '\n');
}

static void write_table(struct text *out, const struct heading *heading,
                        const struct family_result *family, const struct family_table *table)
{
    AUTO_TEXT struct text title = {0};
    text_printf(&title, "Medians of %s%s%s:", family->name, table->label ? " for " : "",
                table->label ? table->label : "");
    write_paragraph(out, &title);
    text_append_char(out, '\n');
    write_row(out, family, table, NULL);
    FOR_EACH (row, table->rows)
        write_row(out, family, table, row);
    AUTO_TEXT struct text note = {0};
    AUTO_FREE char *lost = format_quantity(table->lost.value, family->unit);
    if (table->reference && table->columns.count > 1)
        text_printf(&note, " The reference is %s.", table->reference);
    if (*lost)
        text_printf(&note,
                    " Shares are of the %s that %s lost against ideal scaling at %s, and need not "
                    "add up to 100%%.",
                    lost,
                    table->lost_by == LOSS_OF_PRIMARY ? heading->primary : "the members together",
                    table->largest);
    if (!isnan(table->work))
        text_printf(&note, " The ideal allows for %.3g times the work.", table->work);
    if (!isnan(table->uncovered.value))
        text_printf(&note, " Of the loss, %.0f%% is in none of these timers.",
                    100 * table->uncovered.value);
    if (table->more_rows || table->more_columns)
        text_printf(&note,
                    " This has %zu of %zu members and %zu of %zu configurations; export with "
                    "--metric %s for all.",
                    table->rows.count, table->rows.count + (size_t)table->more_rows,
                    table->columns.count, table->columns.count + (size_t)table->more_columns,
                    family->name);
    write_paragraph(out, &note);
}

void export_families(const struct export_sheet *sheet, struct text *out)
{
    FOR_EACH (family, sheet->families) {
        FOR_EACH (table, family->tables)
            write_table(out, &sheet->heading, family, table);
        AUTO_TEXT struct text note = {0};
        if (family->more_tables)
            text_printf(&note,
                        "Tables of %s that are left out: %d. Export with --metric %s for all.",
                        family->name, family->more_tables, family->name);
        write_paragraph(out, &note);
    }
}
