/* table.h - columns aligned by display width. One that is empty throughout is left out.
 * A table starts as {0}, gets all its columns, and then its cells from left to right. */
#pragma once

#include "display/page.h"

#include <stdint.h>

enum alignment { ALIGN_LEFT, ALIGN_RIGHT };

struct table {
    struct table_column *columns;
    size_t column_count;
    struct table_cell *cells;
    size_t cell_count;
};

#define AUTO_TABLE __attribute__((cleanup(table_release)))

void table_column(struct table *table, const char *title, enum alignment alignment);
void table_cell(struct table *table, enum style style, const char *format, ...) PRINTF_LIKE(3);
/* A plain cell; empty for NULL. */
void table_text(struct table *table, const char *text);
/* A cell with a count or an id; empty unless it is positive. */
void table_integer(struct table *table, enum style style, int64_t count);
/* Adds a row of empty cells. */
void table_gap(struct table *table);

size_t table_width(const struct table *table);
void table_hide_last_column(struct table *table);
/* Adds nothing if there are no rows. */
void table_print(const struct table *table, struct page *page);
void table_release(struct table *table);
