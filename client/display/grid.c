/* grid.c - lays out cells. Nothing is cut short, and no line ends in spaces. */
#include "display/grid.h"

#include "display/glyphs.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum { GUTTER = 2 };

struct grid_cell {
    char *text;
    size_t width;
    enum style style;
};

struct grid_column {
    struct grid_cell title;
    enum alignment alignment;
    size_t widest; /* of its cells; 0 hides the column */
};

static struct grid_cell make_cell(enum style style, const char *raw)
{
    struct text safe = {0};
    text_append_visible(&safe, raw, strlen(raw));
    size_t width = glyphs_width(text_string(&safe), safe.length);
    return (struct grid_cell){text_take(&safe), width, style};
}

void grid_add(struct grid *grid, const char *title, enum alignment alignment, enum style style,
              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *raw = xvformat(format, arguments);
    va_end(arguments);
    if (!grid->rows) {
        grid->columns = xgrow(grid->columns, grid->column_count, sizeof *grid->columns);
        grid->columns[grid->column_count++] =
            (struct grid_column){.title = make_cell(STYLE_STRONG, title), .alignment = alignment};
    }
    struct grid_cell cell = make_cell(style, raw);
    struct grid_column *column = &grid->columns[grid->cell_count % grid->column_count];
    if (cell.width > column->widest)
        column->widest = cell.width;
    grid->cells = xgrow(grid->cells, grid->cell_count, sizeof *grid->cells);
    grid->cells[grid->cell_count++] = cell;
}

void grid_end_row(struct grid *grid)
{
    grid->rows++;
    assert(grid->cell_count == grid->rows * grid->column_count);
}

void grid_gap(struct grid *grid)
{
    for (size_t i = 0; i < grid->column_count; i++)
        grid_text(grid, "", NULL);
    grid_end_row(grid);
}

void grid_text(struct grid *grid, const char *title, const char *text)
{
    grid_words(grid, title, STYLE_PLAIN, "%s", text ? text : "");
}

void grid_take(struct grid *grid, const char *title, enum alignment alignment, char *text)
{
    grid_add(grid, title, alignment, STYLE_PLAIN, "%s", text ? text : "");
    free(text);
}

void grid_integer(struct grid *grid, const char *title, enum style style, int64_t count)
{
    grid_figure(grid, title, style, count > 0 ? "%" PRId64 : "", count);
}

static size_t column_width(const struct grid_column *column)
{
    return column->title.width > column->widest ? column->title.width : column->widest;
}

size_t grid_width(const struct grid *grid)
{
    size_t width = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct grid_column *column = &grid->columns[i];
        if (column->widest)
            width += (width ? GUTTER : 0) + column_width(column);
    }
    return width;
}

void grid_hide_last_column(struct grid *grid)
{
    if (grid->rows)
        grid->columns[grid->column_count - 1].widest = 0;
}

/* Prints the titles if `row` is NULL. */
static void print_row(const struct grid *grid, const struct grid_cell *row, struct page *page)
{
    size_t edge = 0;
    size_t written = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct grid_column *column = &grid->columns[i];
        const struct grid_cell *cell = row ? &row[i] : &column->title;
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

void grid_print(const struct grid *grid, struct page *page)
{
    if (grid->cell_count)
        print_row(grid, NULL, page);
    for (size_t i = 0; i < grid->cell_count; i += grid->column_count)
        print_row(grid, &grid->cells[i], page);
}

void grid_free(struct grid *grid)
{
    for (size_t i = 0; i < grid->column_count; i++)
        free(grid->columns[i].title.text);
    for (size_t i = 0; i < grid->cell_count; i++)
        free(grid->cells[i].text);
    free(grid->columns);
    free(grid->cells);
    *grid = (struct grid){0};
}
