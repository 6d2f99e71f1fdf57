/* grid.h - columns aligned by display width. One that is empty throughout is left out.
 * A grid starts as {0} and gets its cells row by row; those of the first row make the columns. */
#pragma once

#include "display/page.h"
#include "model/notation.h"

enum alignment { ALIGN_LEFT, ALIGN_RIGHT };

struct grid {
    struct grid_column *columns;
    size_t column_count;
    struct grid_cell *cells;
    size_t cell_count;
    size_t rows; /* that have ended */
};

#define AUTO_GRID __attribute__((cleanup(grid_free)))

void grid_add(struct grid *grid, const char *title, enum alignment alignment, enum style style,
              const char *format, ...) PRINTF_LIKE(5);
void grid_end_row(struct grid *grid);
/* Adds a row of empty cells. */
void grid_gap(struct grid *grid);

/* Words keep to the left. A text of NULL gives an empty cell, and one that is taken is freed. */
#define grid_words(grid, title, ...) grid_add(grid, title, ALIGN_LEFT, __VA_ARGS__)
void grid_text(struct grid *grid, const char *title, const char *text);
void grid_take(struct grid *grid, const char *title, enum alignment alignment, char *text);

/* Figures keep to the right. A count or an id gives an empty cell unless it is positive. */
#define grid_figure(grid, title, ...) grid_add(grid, title, ALIGN_RIGHT, __VA_ARGS__)
void grid_integer(struct grid *grid, const char *title, enum style style, int64_t count);
#define grid_value(grid, title, notation, value)                                                   \
    grid_take(grid, title, ALIGN_RIGHT, notation_value(notation, value))

size_t grid_width(const struct grid *grid);
void grid_hide_last_column(struct grid *grid);
/* Adds nothing if there are no rows. */
void grid_print(const struct grid *grid, struct page *page);
void grid_free(struct grid *grid);
