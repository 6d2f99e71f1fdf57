/* source.h - what the readers of ONE View's forms share.
 * Each gives settings: a document (core/definition/document.h) of keys as they were written,
 * without those that are nil. Types are lost, as they are in a report, and an empty table is an
 * empty list. */
#pragma once

#include "formats/common/input.h"

enum { SETTINGS_DEEPEST = 16 };

struct source {
    const struct import *import;
    struct arena *arena; /* for a table's cells */
    struct text text;    /* a copy, in which a title may be blanked */
    size_t nodes, bytes;
    size_t counted, lines; /* how far source_line has come */
    size_t warnings;
    struct error *err;
};

/* The line of a position in the text, in time that grows with the distance from the last one. */
size_t source_line(struct source *source, const char *at);
/* Sets the error, and returns NULL. */
json_object *source_refuse(const struct source *source, size_t line, const char *format, ...)
    PRINTF_LIKE(3);
void source_warn(struct source *source, size_t line, const char *code, const char *format, ...)
    PRINTF_LIKE(4);
/* Warns that the line at `text`, which is no setting, is left out. */
void source_skip_prose(struct source *source, const char *text);

/* These place a node and count it against the limits. NULL on failure. */
json_object *source_node(struct source *source, size_t line, json_object *node);
json_object *source_text(struct source *source, size_t line, const char *bytes, size_t length);
/* Takes over `value`. A key that comes again replaces the earlier one, with a warning. */
int source_put(struct source *source, size_t line, json_object *map, const char *key,
               json_object *value);
/* Takes over a map, and gives a list in its place if the keys are 1 to N. */
json_object *source_numbered(json_object *map);

json_object *source_read_lua(struct source *source);
json_object *source_read_json(struct source *source, const char *start);
/* A report's table, as the texts of its cells. */
struct grid_row {
    size_t line;
    bool is_header;
    struct texts cells;
};
LIST_OF(grid, struct grid_row);

/* Decodes entities, and drops the blanks at both ends. */
void grid_add_cell(struct source *source, struct grid_row *row, const char *text);
/* How many cells most rows have. */
size_t grid_width(const struct grid *table);
json_object *grid_columns(struct source *source, const struct grid *table);

/* These, like grid_columns, give a list of settings, one for each column of values. */
json_object *source_read_markdown(struct source *source);
json_object *source_read_tabbed(struct source *source);
json_object *source_read_html(struct source *source, const char *start);
