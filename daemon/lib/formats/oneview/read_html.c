/* read_html.c - a report's table as HTML, alone or within its page. */
#include "formats/oneview/table.h"

#include <string.h>
#include <strings.h>

struct reader {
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

static void close_cell(struct reader *reader)
{
    if (reader->in_cell)
        grid_add_cell(reader->row, text_string(&reader->cell));
    text_truncate(&reader->cell, 0);
    reader->in_cell = false;
}

static void take_tag(struct reader *reader, struct source *source, const char *at)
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
static json_object *read_table(struct reader *reader, struct source *source, const char *at)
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
    struct reader reader = {0};
    json_object *columns = read_table(&reader, source, start);
    grid_free(&reader.table);
    text_free(&reader.cell);
    return columns;
}
