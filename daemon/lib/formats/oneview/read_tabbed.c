/* read_tabbed.c - a report's table as a browser or a spreadsheet copies it: cells between tabs. */
#include "formats/oneview/table.h"

#include <string.h>

static bool starts_row(const char *line)
{
    size_t key = strcspn(line, " \t\n{}");
    return line[key + strspn(line + key, " ")] == '\t' ||
           (key && strchr("\n", line[key + strspn(line + key, " ")]));
}

/* A report breaks the line after each table within a cell. */
static const char *row_end(const char *at)
{
    for (;;) {
        const char *end = strchrnul(at, '\n');
        const char *next = end + strspn(end, " \n");
        bool is_cell = *next == '\t' && !strchr("\n", next[strspn(next, " \t")]);
        if (!*next || (starts_row(next) && !is_cell) || !memchr(at, '}', (size_t)(end - at)))
            return end;
        at = next;
    }
}

static void split_row(const char *at, const char *end, struct grid_row *row)
{
    AUTO_TEXT struct text text = {0};
    for (; at < end; at += strcspn(at, "\n") + 1) {
        size_t length = strcspn(at, "\n");
        while (length && strchr(" \t", at[length - 1]))
            length--;
        text_printf(&text, "%.*s ", (int)length, at);
    }
    for (char *rest = text.data; rest;)
        grid_add_cell(row, strsep(&rest, "\t"));
}

json_object *source_read_tabbed(struct source *source)
{
    enum { MOST_CELLS = 1000000 };
    AUTO_GRID struct grid table = {0};
    size_t width = 2;
    for (const char *at = source->text.data, *end; *(at += strspn(at, " \n")); at = end) {
        end = row_end(at);
        if (!starts_row(at)) {
            source_skip_prose(source, at);
            continue;
        }
        struct grid_row *row = grid_add_row(&table, source_line(source, at));
        split_row(at, end, row);
        width = row->cells.count > width ? row->cells.count : width;
        if (width * table.count > MOST_CELLS)
            return source_refuse(source, row->line, "the table has more than %d cells", MOST_CELLS);
    }
    /* Editors drop the tabs of empty cells at the end of a row. */
    for (size_t i = 0; i < table.count; i++)
        while (table.rows[i].cells.count < width)
            grid_add_cell(&table.rows[i], "");
    return grid_columns(source, &table);
}
