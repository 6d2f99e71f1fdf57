/* read_markdown.c - a report's table as rows of | key | value |, which escape nothing. */
#include "formats/oneview/table.h"

#include <string.h>
#include <strings.h>

#define BLANKS " \t\xc2\xa0"

struct reader {
    struct source *source;
    const char *escaped; /* what a backslash may stand before */
};

/* The end of a row's text, without the blanks there. */
static const char *trimmed_end(const char *start, const char *end)
{
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    return end;
}

/* Just past the last | of the row at `start`, which may run over several lines. NULL if the row
 * is not closed. */
static const char *row_end(const char *start)
{
    for (const char *line = start;;) {
        const char *end = trimmed_end(line, line + strcspn(line, "\n"));
        if (end > start + 1 && end[-1] == '|')
            return end;
        line += strcspn(line, "\n");
        line += strspn(line, BLANKS "\n");
        if (!*line || *line == '|')
            return NULL;
    }
}

static size_t line_break_length(const char *at)
{
    size_t length = strncasecmp(at, "<br", 3) == 0 ? 3 + strspn(at + 3, " /") : 0;
    return length && at[length] == '>' ? length + 1 : 0;
}

/* With `most` cells, the last one takes any further | as text. */
static void split_row(const struct reader *reader, const char *at, const char *end, size_t most,
                      struct grid_row *row)
{
    AUTO_TEXT struct text cell = {0};
    for (at++; at < end; at++) {
        size_t line_break = line_break_length(at);
        if (at + 1 == end || (*at == '|' && row->cells.count + 1 < most)) {
            grid_add_cell(row, text_string(&cell));
            text_truncate(&cell, 0);
        } else if (line_break) {
            text_append_char(&cell, ' ');
            at += line_break - 1;
        } else if (row->cells.count || (*at != '*' && *at != '`')) {
            at += *at == '\\' && at + 2 < end && strchr(reader->escaped, at[1]);
            text_append_char(&cell, *at);
        }
    }
}

static int read_rows(const struct reader *reader, size_t most_cells, bool warns, struct grid *table)
{
    struct source *source = reader->source;
    for (const char *at = source->text.data; *(at += strspn(at, BLANKS "\n"));) {
        const char *end = *at == '|' ? row_end(at) : at + strcspn(at, "\n");
        if (!end) {
            source_refuse(source, source_line(source, at),
                          "the row is cut short: it should end in |");
            return -1;
        }
        if (*at != '|') {
            if (warns)
                source_skip_prose(source, at);
        } else if (at + strspn(at, "|-: \t") < end) {
            split_row(reader, at, end, most_cells, grid_add_row(table, source_line(source, at)));
        } else if (table->count == 1 && memchr(at, '-', (size_t)(end - at))) {
            table->rows[0].is_header = true;
        }
        at = end;
    }
    return 0;
}

json_object *source_read_markdown(struct source *source)
{
    /* A converter that escapes anything but | shows it in the keys. */
    bool escapes_all = strstr(source->text.data, "run\\_command");
    struct reader reader = {source, escapes_all ? "|\\_*<>[]{}#`~-.!()" : "|"};
    AUTO_GRID struct grid table = {0};
    if (read_rows(&reader, SIZE_MAX, true, &table) < 0)
        return NULL;
    if (grid_width(&table) > 2)
        return grid_columns(source, &table);
    /* With one value to a row, a | within it can only be a shell's. */
    AUTO_GRID struct grid pairs = {0};
    read_rows(&reader, 2, false, &pairs);
    return grid_columns(source, &pairs);
}
