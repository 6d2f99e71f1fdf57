/* table.c - lays out cells. Nothing is cut short, and no line ends in spaces. */
#include "display/table.h"

#include "display/glyphs.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { GUTTER = 2 };

struct table_cell {
    char *text;
    size_t width;
    enum style style;
};

struct table_column {
    struct table_cell title;
    enum alignment alignment;
    size_t widest; /* of its cells; 0 hides the column */
};

static struct table_cell make_cell(enum style style, const char *raw)
{
    struct text safe = {0};
    text_append_visible(&safe, raw, strlen(raw));
    size_t width = glyphs_width(text_string(&safe), safe.length);
    return (struct table_cell){text_take(&safe), width, style};
}

void table_column(struct table *table, const char *title, enum alignment alignment)
{
    table->columns = xgrow(table->columns, table->column_count, sizeof *table->columns);
    table->columns[table->column_count++] =
        (struct table_column){.title = make_cell(STYLE_STRONG, title), .alignment = alignment};
}

void table_cell(struct table *table, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *raw = xvformat(format, arguments);
    va_end(arguments);
    struct table_cell cell = make_cell(style, raw);
    struct table_column *column = &table->columns[table->cell_count % table->column_count];
    if (cell.width > column->widest)
        column->widest = cell.width;
    table->cells = xgrow(table->cells, table->cell_count, sizeof *table->cells);
    table->cells[table->cell_count++] = cell;
}

void table_text(struct table *table, const char *text)
{
    table_cell(table, STYLE_PLAIN, "%s", text ? text : "");
}

void table_integer(struct table *table, enum style style, int64_t count)
{
    if (count > 0)
        table_cell(table, style, "%" PRId64, count);
    else
        table_text(table, NULL);
}

void table_gap(struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        table_text(table, NULL);
}

static size_t column_width(const struct table_column *column)
{
    return column->title.width > column->widest ? column->title.width : column->widest;
}

size_t table_width(const struct table *table)
{
    size_t width = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct table_column *column = &table->columns[i];
        if (column->widest)
            width += (width ? GUTTER : 0) + column_width(column);
    }
    return width;
}

void table_hide_last_column(struct table *table)
{
    table->columns[table->column_count - 1].widest = 0;
}

/* Prints the titles if `row` is NULL. */
static void print_row(const struct table *table, const struct table_cell *row, struct page *page)
{
    size_t edge = 0;
    size_t written = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct table_column *column = &table->columns[i];
        const struct table_cell *cell = row ? &row[i] : &column->title;
        if (!column->widest)
            continue;
        size_t left = edge ? edge + GUTTER : 0;
        edge = left + column_width(column);
        if (!cell->width)
            continue;
        size_t start = column->alignment == ALIGN_RIGHT ? edge - cell->width : left;
        page_add(page, STYLE_PLAIN, "%*s", (int)(start - written), "");
        page_add(page, cell->style, "%s", cell->text);
        written = start + cell->width;
    }
    page_end_line(page);
}

void table_print(const struct table *table, struct page *page)
{
    if (table->cell_count)
        print_row(table, NULL, page);
    for (size_t i = 0; i < table->cell_count; i += table->column_count)
        print_row(table, &table->cells[i], page);
}

void table_release(struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        free(table->columns[i].title.text);
    for (size_t i = 0; i < table->cell_count; i++)
        free(table->cells[i].text);
    free(table->columns);
    free(table->cells);
    *table = (struct table){0};
}
