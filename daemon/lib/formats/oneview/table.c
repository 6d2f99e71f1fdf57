/* table.c - the settings in a report's table, from the texts of its cells. */
#include "formats/oneview/source.h"

#include "formats/oneview/keys.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 1000 };

static void append_code_point(struct text *text, unsigned long point)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    text_append_char(text, (char)(leads[more] | point >> 6 * more));
    while (more--)
        text_append_char(text, (char)(0x80 | (point >> 6 * more & 0x3f)));
}

/* Appends the character at `at`, and returns how many bytes stood for it. */
static size_t decode(const char *at, struct text *text)
{
    static const char *const spellings[][2] = {
        {"&lt;", "<"},   {"&gt;", ">"},   {"&amp;", "&"},    {"&quot;", "\""}, {"&apos;", "'"},
        {"&nbsp;", " "}, {"&#160;", " "}, {"\xc2\xa0", " "}, {"\n", " "},      {"\t", " "},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (*at == *spellings[i][0] && string_starts(at, spellings[i][0])) {
            text_append(text, spellings[i][1]);
            return strlen(spellings[i][0]);
        }
    }
    if (string_starts(at, "&#")) {
        bool hex = at[2] == 'x' || at[2] == 'X';
        char *end = NULL;
        unsigned long point = strtoul(at + 2 + hex, &end, hex ? 16 : 10);
        if (*end == ';' && point && point <= 0x10ffff) {
            append_code_point(text, point);
            return (size_t)(end + 1 - at);
        }
    }
    text_append_char(text, *at);
    return 1;
}

void grid_add_cell(struct source *source, struct grid_row *row, const char *text)
{
    AUTO_TEXT struct text cell = {0};
    while (*text)
        text += decode(text, &cell);
    while (cell.length && cell.data[cell.length - 1] == ' ')
        text_truncate(&cell, cell.length - 1);
    *APPEND(source->arena, &row->cells) =
        arena_text(source->arena, text_string(&cell) + strspn(text_string(&cell), " "));
}

size_t grid_width(const struct grid *table)
{
    size_t rows_with[MOST_CELLS + 1] = {0};
    FOR_EACH (row, *table)
        if (row->cells.count && row->cells.count <= MOST_CELLS &&
            oneview_key_known(row->cells.items[0]))
            rows_with[row->cells.count]++;
    size_t width = 2;
    for (size_t count = 3; count <= MOST_CELLS; count++)
        width = rows_with[count] > rows_with[width] ? count : width;
    return width;
}

/* ---- A table within a cell: { { name = X ; value = 1 ; }, inner = { 1 = a ; }, }, ---- */

struct cell_reader {
    struct source *source;
    size_t line;
    const char *key;
    const char *at;
};

static json_object *refuse_cell(const struct cell_reader *cell)
{
    return source_refuse(
        cell->source, cell->line, "%s: %s%.40s%s; a table reads { name = value ; },", cell->key,
        *cell->at ? "cannot read '" : "it is cut short", cell->at, *cell->at ? "'" : "");
}

static bool starts_table(const char *at)
{
    return at[0] == '{' && (at[1] == ' ' || at[1] == '}' || !at[1]);
}

static json_object *read_scalar(struct cell_reader *cell)
{
    const char *start = cell->at;
    const char *end = start;
    while (*end && !(*end == ';' && (end == start || end[-1] == ' ') && (end[1] == ' ' || !end[1])))
        end++;
    cell->at = *end ? end + 1 : end;
    if (!*end)
        return refuse_cell(cell);
    while (end > start && end[-1] == ' ')
        end--;
    return source_text(cell->source, cell->line, start, (size_t)(end - start));
}

static json_object *read_inner_table(struct cell_reader *cell, int depth)
{
    AUTO_JSON json_object *map = source_node(cell->source, cell->line, json_object_new_object());
    if (!map || depth > SETTINGS_DEEPEST)
        return map ? refuse_cell(cell) : NULL;
    int unnamed = 0;
    for (cell->at++; *(cell->at += strspn(cell->at, " ")) != '}';) {
        size_t length = strcspn(cell->at, " ");
        bool named = !starts_table(cell->at);
        if (named && !string_starts(cell->at + length, " ="))
            return refuse_cell(cell);
        AUTO_FREE char *key = named ? xstrndup(cell->at, length) : xformat("%d", ++unnamed);
        if (named)
            cell->at += length + 2 + strspn(cell->at + length + 2, " ");
        json_object *value =
            starts_table(cell->at) ? read_inner_table(cell, depth + 1) : read_scalar(cell);
        if (string_equals(document_text(value), "nil"))
            json_object_put(value);
        else if (source_put(cell->source, cell->line, map, key, value) < 0)
            return NULL;
    }
    cell->at += 1 + strspn(cell->at + 1, ", ");
    return source_numbered(json_object_get(map));
}

static json_object *read_cell(struct source *source, size_t line, const char *key, const char *text)
{
    const struct oneview_key *known = oneview_key_find(key, false);
    if (!known || !known->is_table || *text != '{')
        return source_text(source, line, text, strlen(text));
    struct cell_reader cell = {source, line, key, text};
    AUTO_JSON json_object *value = read_inner_table(&cell, 1);
    return value && *cell.at ? refuse_cell(&cell) : json_object_get(value);
}

/* ---- Rows ---- */

/* Its cells are empty, or the names of runs. */
static bool is_header(const struct grid_row *row)
{
    const char *first = row->cells.count ? row->cells.items[0] : "";
    const char *number = first + (string_starts(first, "run_") ? 4 : *first == 'r');
    return (row->is_header && !oneview_key_known(first)) || !*first ||
           (*number && !number[strspn(number, "0123456789")]);
}

/* A spreadsheet or a stray | leaves columns with no value at all, which stand for no run. */
static bool is_blank_column(const struct grid *table, size_t column)
{
    FOR_EACH (row, *table)
        if (column < row->cells.count && *row->cells.items[column] && !is_header(row))
            return false;
    return true;
}

/* `columns` has NULL for each blank one. */
static int read_row(struct source *source, const struct grid_row *row, json_object *columns)
{
    const char *key = row->cells.items[0];
    size_t width = list_length(columns) + 1;
    if (row->cells.count != width) {
        source_refuse(source, row->line, "%.100s has %zu values where other rows have %zu; %s", key,
                      row->cells.count - 1, width - 1,
                      row->cells.count < width ? "the row is cut short"
                                               : "write \\| for a | within a value");
        return -1;
    }
    const char *first = NULL;
    for (size_t i = 1; i < width; i++) {
        if (!list_item(columns, i - 1))
            continue;
        const char *text = row->cells.items[i];
        if (first && string_starts(text + strspn(text, "*_"), "same as "))
            text = first;
        first = first ? first : text;
        if (!string_equals(text, "nil") &&
            source_put(source, row->line, list_item(columns, i - 1), key,
                       read_cell(source, row->line, key, text)) < 0)
            return -1;
    }
    return 0;
}

json_object *grid_columns(struct source *source, const struct grid *table)
{
    if (table->count && is_blank_column(table, 0))
        return source_refuse(
            source, table->items[0].line,
            "the table's first column is empty; remove it, so that each row starts with its key");
    AUTO_JSON json_object *columns = json_object_new_array();
    AUTO_JSON json_object *by_position = json_object_new_array();
    size_t first_line = table->count ? table->items[0].line : 1;
    size_t width = grid_width(table);
    for (size_t i = 1; i < width; i++) {
        json_object *column = NULL;
        if (!is_blank_column(table, i) || (i + 1 == width && !list_length(columns)))
            column = list_add(columns, source_node(source, first_line, json_object_new_object()));
        list_add(by_position, json_object_get(column));
    }
    FOR_EACH (row, *table) {
        if (is_header(row))
            continue;
        if (row->cells.count == 1 && !oneview_key_known(row->cells.items[0]))
            source_warn(source, row->line, "title", "'%.200s' is no setting, so it is ignored",
                        row->cells.items[0]);
        else if (read_row(source, row, by_position) < 0)
            return NULL;
    }
    /* Every report has these rows, in any order, so a table cut between rows may still parse. */
    FOR_EACH_PART (key, "run_command mpi_command run_directory environment_variables", " ")
        if (table->count && !field(list_item(columns, 0), key))
            source_warn(source, table->items[table->count - 1].line, "missing-row",
                        "the table has no row for %s, as every report does; it may be cut short",
                        key);
    return json_object_get(columns);
}
