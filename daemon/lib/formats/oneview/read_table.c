/* read_table.c - the cells of a report's table, in each form that it is copied in. */
#include "formats/oneview/source.h"

#include "campaign/units.h"
#include "core/syntax/tokens.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Lends the new row, until the next is added. */
static struct grid_row *add_row(struct source *source, struct grid *table, const char *at)
{
    struct grid_row *row = APPEND(source->arena, table);
    row->line = source_line(source, at);
    return row;
}

/* ---- HTML, alone or within its page ---- */

/* In lower case, as "td" or "/td"; "" where none starts. */
static struct label tag_at(const char *at)
{
    struct label tag = {""};
    for (size_t i = 1;
         *at == '<' && i < sizeof tag.text && !strchr(i > 1 ? " \t\n/>" : " \t\n>", at[i]); i++)
        tag.text[i - 1] = (char)tolower((unsigned char)at[i]);
    return tag;
}

/* Anything else in angle brackets is a placeholder that nobody escaped. */
#define MARKUP "table thead tbody tr td th br i b em span a p strong div code"

/* Reports leave out </table>, so only an open row or tag shows that the file is cut short. */
json_object *source_read_html(struct source *source, const char *start)
{
    struct grid table = {0};
    struct grid_row *row = NULL;      /* the open one */
    AUTO_TEXT struct text cell = {0}; /* has data while one is open */
    const char *at = start;
    for (; *at; at++) {
        struct label tag = tag_at(at);
        if (!word_is_among(tag.text + (*tag.text == '/'), MARKUP)) {
            if (cell.data)
                text_append_char(&cell, *at);
            continue;
        }
        bool ends = word_is_among(tag.text, table.count ? "table /table" : "/table");
        if (cell.data && (ends || word_is_among(tag.text, "td th tr /td /th /tr"))) {
            grid_add_cell(source, row, cell.data);
            text_free(&cell);
        }
        if (ends)
            return grid_columns(source, &table);
        if (!strchr(at, '>'))
            return source_refuse(source, source_line(source, at),
                                 "the file is cut short within a tag");
        if (word_is_among(tag.text, "tr /tr"))
            row = NULL;
        if (!row && word_is_among(tag.text, "tr td th")) {
            row = add_row(source, &table, at);
            row->is_header = true;
        }
        if (row && string_equals(tag.text, "td"))
            row->is_header = false;
        /* Blanks at the start of a cell are dropped. */
        if (word_is_among(tag.text, cell.data ? "br" : "td th"))
            text_append_char(&cell, ' ');
        at = strchr(at, '>');
    }
    return row ? source_refuse(source, source_line(source, at),
                               "the file is cut short: the last row has no </tr>")
               : grid_columns(source, &table);
}

/* ---- Rows of | key | value |, which escape nothing ---- */

#define BLANKS " \t\xc2\xa0"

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

/* With `most` cells, the last one takes any further | as text. `escaped` is what a backslash may
 * stand before. */
static void split_row(struct source *source, const char *escaped, const char *at, const char *end,
                      size_t most, struct grid_row *row)
{
    AUTO_TEXT struct text cell = {0};
    for (at++; at < end; at++) {
        size_t line_break = line_break_length(at);
        if (at + 1 == end || (*at == '|' && row->cells.count + 1 < most)) {
            grid_add_cell(source, row, text_string(&cell));
            text_truncate(&cell, 0);
        } else if (line_break) {
            text_append_char(&cell, ' ');
            at += line_break - 1;
        } else if (row->cells.count || (*at != '*' && *at != '`')) {
            at += *at == '\\' && at + 2 < end && strchr(escaped, at[1]);
            text_append_char(&cell, *at);
        }
    }
}

static int read_rows(struct source *source, size_t most_cells, bool warns, struct grid *table)
{
    /* A converter that escapes anything but | shows it in the keys. */
    const char *escaped = strstr(source->text.data, "run\\_command") ? "|\\_*<>[]{}#`~-.!()" : "|";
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
            split_row(source, escaped, at, end, most_cells, add_row(source, table, at));
        } else if (table->count == 1 && memchr(at, '-', (size_t)(end - at))) {
            table->items[0].is_header = true;
        }
        at = end;
    }
    return 0;
}

json_object *source_read_markdown(struct source *source)
{
    struct grid table = {0};
    if (read_rows(source, SIZE_MAX, true, &table) < 0)
        return NULL;
    if (grid_width(&table) > 2)
        return grid_columns(source, &table);
    /* With one value to a row, a | within it can only be a shell's. */
    struct grid pairs = {0};
    read_rows(source, 2, false, &pairs);
    return grid_columns(source, &pairs);
}

/* ---- Cells between tabs, as a browser or a spreadsheet copies them ---- */

static bool starts_row(const char *line)
{
    size_t key = strcspn(line, " \t\n{}");
    return line[key + strspn(line + key, " ")] == '\t' ||
           (key && strchr("\n", line[key + strspn(line + key, " ")]));
}

/* A report breaks the line after each table within a cell. */
static const char *tabbed_row_end(const char *at)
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

static void split_tabbed_row(struct source *source, const char *at, const char *end,
                             struct grid_row *row)
{
    AUTO_TEXT struct text text = {0};
    for (; at < end; at += strcspn(at, "\n") + 1) {
        size_t length = strcspn(at, "\n");
        while (length && strchr(" \t", at[length - 1]))
            length--;
        text_printf(&text, "%.*s ", (int)length, at);
    }
    for (char *rest = text.data; rest;)
        grid_add_cell(source, row, strsep(&rest, "\t"));
}

json_object *source_read_tabbed(struct source *source)
{
    enum { MOST_CELLS = 1000000 };
    struct grid table = {0};
    size_t width = 2;
    for (const char *at = source->text.data, *end; *(at += strspn(at, " \n")); at = end) {
        end = tabbed_row_end(at);
        if (!starts_row(at)) {
            source_skip_prose(source, at);
            continue;
        }
        struct grid_row *row = add_row(source, &table, at);
        split_tabbed_row(source, at, end, row);
        width = row->cells.count > width ? row->cells.count : width;
        if (width * table.count > MOST_CELLS)
            return source_refuse(source, row->line, "the table has more than %d cells", MOST_CELLS);
    }
    /* Editors drop the tabs of empty cells at the end of a row. */
    FOR_EACH (row, table)
        while (row->cells.count < width)
            grid_add_cell(source, row, "");
    return grid_columns(source, &table);
}
