#include "profilers/csv.h"

#include "campaign/units.h"

#include <string.h>
#include <strings.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Quotes count only at the start of a field: VTune leaves those within one unescaped. */
static const char *take_field(const char *at, char delimiter, struct strings *row)
{
    AUTO_TEXT struct text field = {0};
    at += strspn(at, " ");
    if (*at == '"') {
        for (at++; *at && (*at != '"' || *++at == '"'); at++)
            text_append_char(&field, *at);
    }
    const char *end = strchrnul(at, delimiter);
    text_append_bytes(&field, at, (size_t)(end - at));
    while (field.length && field.data[field.length - 1] == ' ')
        text_truncate(&field, field.length - 1);
    struct text clean = {0};
    text_append_utf8(&clean, field.data, field.length);
    strings_add_owned(row, text_take(&clean));
    return *end ? end + 1 : NULL;
}

static void split(struct csv *csv, const char *line)
{
    strings_free(&csv->row);
    for (const char *at = line + (string_starts(line, BYTE_ORDER_MARK) ? 3 : 0); at;)
        at = take_field(at, csv->delimiter, &csv->row);
}

static char *next_line(struct csv *csv)
{
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, csv->stream) > 0) {
        csv->line++;
        line[strcspn(line, "\r\n")] = '\0';
        if (line[strspn(line, " \t,;")])
            return line;
    }
    free_variable(&line);
    return NULL;
}

bool csv_find_header(struct csv *csv, const char *const *names)
{
    for (;;) {
        AUTO_FREE char *line = next_line(csv);
        if (!line)
            return false;
        for (const char *delimiter = "\t;,"; *delimiter; delimiter++) {
            csv->delimiter = *delimiter;
            split(csv, line);
            if (csv->row.count > 1 && csv_column(csv, names) >= 0)
                return true;
        }
    }
}

bool csv_next(struct csv *csv)
{
    AUTO_FREE char *line = next_line(csv);
    if (line)
        split(csv, line);
    return line != NULL;
}

int csv_column(const struct csv *csv, const char *const *names)
{
    for (; *names; names++)
        for (size_t i = 0; i < csv->row.count; i++)
            if (strcasecmp(csv->row.items[i], *names) == 0)
                return (int)i;
    return -1;
}

const char *csv_field(const struct csv *csv, int column)
{
    return column >= 0 && (size_t)column < csv->row.count ? csv->row.items[column] : NULL;
}

bool csv_number(const struct csv *csv, int column, double *value)
{
    AUTO_FREE char *text = xstrdup(csv_field(csv, column));
    if (text && csv->delimiter != ',' && strchr(text, ','))
        *strchr(text, ',') = '.';
    return text && parse_real(text, value);
}

void csv_free(struct csv *csv)
{
    strings_free(&csv->row);
}
