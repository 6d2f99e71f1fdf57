/* table.h - the settings table of a report, from the texts of its cells. */
#pragma once

#include "formats/oneview/source.h"

struct row {
    size_t line;
    struct strings cells;
    bool is_header;
};

struct table {
    struct row *rows;
    size_t count;
};

#define AUTO_TABLE __attribute__((cleanup(table_free)))

/* Lends the new row, until the next is added. */
struct row *table_add_row(struct table *table, size_t line);
/* Decodes entities, and drops the blanks at both ends. */
void table_add_cell(struct row *row, const char *text);
/* How many cells most rows have. */
size_t table_width(const struct table *table);
/* A list of settings, one for each column of values. NULL on failure. */
json_object *table_columns(struct source *source, const struct table *table);
void table_free(struct table *table);
