/* read_table.c - the cells of a report's table, in each form that it is copied in. */
#include "formats/oneview/table.h"

#include <string.h>
#include <strings.h>

/* ---- HTML, alone or within its page ---- */

struct html_reader {
    struct grid table;
    struct grid_row *row; /* the open one, or NULL */
    struct text cell;
    bool in_cell;
};

static bool is_tag(const char *at, const char *name)
{
    size_t length = strlen(name);
    return *at == '<' && strncasecmp(at + 1, name, length) == 0 &&
           strchr(" \t\n/>", at[1 + length]);
}

/* Anything else in angle brackets is a placeholder that nobody escaped. */
static bool is_markup(const char *at)
{
    static const char *const names[] = {"table", "thead",  "tbody", "tr",  "td",   "th",
                                        "br",    "i",      "b",     "em",  "span", "a",
                                        "p",     "strong", "div",   "code"};
    for (size_t i = 0; *at == '<' && i < COUNT_OF(names); i++) {
        size_t length = strlen(names[i]);
        const char *name = at + 1 + (at[1] == '/');
        if (strncasecmp(name, names[i], length) == 0 && strchr(" \t\n/>", name[length]))
            return true;
    }
    return false;
}

static void close_cell(struct html_reader *reader)
{
    if (reader->in_cell)
        grid_add_cell(reader->row, text_string(&reader->cell));
    text_truncate(&reader->cell, 0);
    reader->in_cell = false;
}

static void take_tag(struct html_reader *reader, struct source *source, const char *at)
{
    bool opens_cell = is_tag(at, "td") || is_tag(at, "th");
    if (opens_cell || is_tag(at, "/td") || is_tag(at, "/th") || is_tag(at, "tr") ||
        is_tag(at, "/tr"))
        close_cell(reader);
    if (is_tag(at, "tr") || is_tag(at, "/tr"))
        reader->row = NULL;
    if (is_tag(at, "br"))
        text_append_char(&reader->cell, ' ');
    if (!reader->row && (opens_cell || is_tag(at, "tr"))) {
        reader->row = grid_add_row(&reader->table, source_line(source, at));
        reader->row->is_header = true;
    }
    if (reader->row && is_tag(at, "td"))
        reader->row->is_header = false;
    reader->in_cell = reader->in_cell || opens_cell;
}

/* Reports leave out </table>, so only an open row or tag shows that the file is cut short. */
static json_object *read_table(struct html_reader *reader, struct source *source, const char *at)
{
    for (; *at && !is_tag(at, "/table") && !(reader->table.count && is_tag(at, "table")); at++) {
        if (is_markup(at)) {
            const char *close = strchr(at, '>');
            if (!close)
                return source_refuse(source, source_line(source, at),
                                     "the file is cut short within a tag");
            take_tag(reader, source, at);
            at = close;
        } else if (reader->in_cell) {
            text_append_char(&reader->cell, *at);
        }
    }
    if (!*at && reader->row)
        return source_refuse(source, source_line(source, at),
                             "the file is cut short: the last row has no </tr>");
    close_cell(reader);
    return grid_columns(source, &reader->table);
}

json_object *source_read_html(struct source *source, const char *start)
{
    struct html_reader reader = {0};
    json_object *columns = read_table(&reader, source, start);
    grid_free(&reader.table);
    text_free(&reader.cell);
    return columns;
}

/* ---- Rows of | key | value |, which escape nothing ---- */

#define BLANKS " \t\xc2\xa0"

struct markdown_reader {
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
static void split_row(const struct markdown_reader *reader, const char *at, const char *end,
                      size_t most, struct grid_row *row)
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

static int read_rows(const struct markdown_reader *reader, size_t most_cells, bool warns,
                     struct grid *table)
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
    struct markdown_reader reader = {source, escapes_all ? "|\\_*<>[]{}#`~-.!()" : "|"};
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

static void split_tabbed_row(const char *at, const char *end, struct grid_row *row)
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
        end = tabbed_row_end(at);
        if (!starts_row(at)) {
            source_skip_prose(source, at);
            continue;
        }
        struct grid_row *row = grid_add_row(&table, source_line(source, at));
        split_tabbed_row(at, end, row);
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
