/* table.h - the settings table of a report, from the texts of its cells. */
#pragma once

#include "formats/oneview/source.h"

struct grid_row {
    size_t line;
    struct strings cells;
    bool is_header;
};

struct grid {
    struct grid_row *rows;
    size_t count;
};

#define AUTO_GRID __attribute__((cleanup(grid_free)))

/* Lends the new row, until the next is added. */
struct grid_row *grid_add_row(struct grid *table, size_t line);
/* Decodes entities, and drops the blanks at both ends. */
void grid_add_cell(struct grid_row *row, const char *text);
/* How many cells most rows have. */
size_t grid_width(const struct grid *table);
/* A list of settings, one for each column of values. NULL on failure. */
json_object *grid_columns(struct source *source, const struct grid *table);
void grid_free(struct grid *table);
