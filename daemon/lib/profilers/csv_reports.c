/* csv_reports.c - the tables that VTune and MAQAO write, whose columns are found by name. */
#include "profilers/tool.h"

#include "campaign/text.h"
#include "campaign/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Starts with only `stream`. The delimiter is told from the header. */
struct csv {
    FILE *stream;
    char delimiter;
    size_t line; /* the number of the latest */
    char *text;  /* of that line */
    size_t capacity;
    struct strings row;
};

#define AUTO_CSV __attribute__((cleanup(csv_free)))
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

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

static void split(struct csv *csv)
{
    strings_free(&csv->row);
    for (const char *at = csv->text + (string_starts(csv->text, BYTE_ORDER_MARK) ? 3 : 0); at;)
        at = take_field(at, csv->delimiter, &csv->row);
}

/* Passes over blank rows. */
static bool csv_next(struct csv *csv)
{
    while (getline(&csv->text, &csv->capacity, csv->stream) > 0) {
        csv->line++;
        csv->text[strcspn(csv->text, "\r\n")] = '\0';
        split(csv);
        if (csv->text[strspn(csv->text, " \t,;")])
            return true;
    }
    return false;
}

/* The position in the row of the first of the names that it has, in any letter case; or -1. */
static int csv_column(const struct csv *csv, const char *const *names)
{
    for (; *names; names++)
        for (size_t i = 0; i < csv->row.count; i++)
            if (strcasecmp(csv->row.items[i], *names) == 0)
                return (int)i;
    return -1;
}

/* Skips to the first row that has a column of one of these names. */
static bool csv_find_header(struct csv *csv, const char *const *names)
{
    while (csv_next(csv))
        for (const char *delimiter = "\t;,"; *delimiter; delimiter++) {
            csv->delimiter = *delimiter;
            split(csv);
            if (csv->row.count > 1 && csv_column(csv, names) >= 0)
                return true;
        }
    return false;
}

static const char *csv_field(const struct csv *csv, int column)
{
    return column >= 0 && (size_t)column < csv->row.count ? csv->row.items[column] : NULL;
}

/* Takes a decimal comma too. */
static bool csv_number(const struct csv *csv, int column, double *value)
{
    AUTO_FREE char *text = xstrdup(csv_field(csv, column));
    if (text && csv->delimiter != ',' && strchr(text, ','))
        *strchr(text, ',') = '.';
    return text && parse_real(text, value);
}

static void csv_free(struct csv *csv)
{
    free(csv->text);
    strings_free(&csv->row);
}

/* ---- Functions and their seconds ---- */

struct function_columns {
    int function, module, seconds;
};

#define FUNCTION_NAMES NAMES("Function", "Function Name")

static bool function_columns_find(const struct csv *csv, struct function_columns *columns)
{
    *columns = (struct function_columns){
        .function = csv_column(csv, FUNCTION_NAMES),
        .module = csv_column(csv, NAMES("Module")),
        .seconds =
            csv_column(csv, NAMES("CPU Time", "CPU Time:Self", "Time w.r.t Walltime (s)",
                                  "Exclusive Time w.r.t Walltime (s)", "Time (s)", "Time(s)"))};
    return columns->function >= 0 && columns->seconds >= 0;
}

/* Whether the row at hand is one of such a table; if so it is added. */
static bool function_row_add(const struct csv *csv, struct function_columns columns,
                             struct recording *recording)
{
    double seconds = 0;
    const char *symbol = csv_field(csv, columns.function);
    if (!symbol || !csv_number(csv, columns.seconds, &seconds) || seconds < 0)
        return false;
    AUTO_FREE char *name = *symbol ? symbol_demangle(symbol) : NULL;
    recording_add_function(recording, name, csv_field(csv, columns.module), seconds);
    return true;
}

int function_table_read(FILE *stream, struct tool_report *report, struct error *err)
{
    AUTO_CSV struct csv csv = {.stream = stream};
    struct function_columns columns;
    if (!csv_find_header(&csv, FUNCTION_NAMES))
        return error_set(err, ERROR_INVALID,
                         "it is no table of functions: no column is named Function");
    if (!function_columns_find(&csv, &columns))
        return error_set(err, ERROR_INVALID, "line %zu has no column of times, such as CPU Time",
                         csv.line);
    while (csv_next(&csv))
        if (!csv_field(&csv, columns.module > 0 ? columns.module : 0) ||
            !function_row_add(&csv, columns, report->recording))
            return error_set(err, ERROR_INVALID,
                             "line %zu is damaged: it lacks a function's time or module", csv.line);
    return 0;
}

/* ---- VTune's summary: rows of a depth, a name and a value, with whole tables among them ---- */

enum { LEVEL, NAME, VALUE };
enum { DEEPEST_LEVEL = 16 };

/* Plain, or as in "5.0% (0.991 out of 20)". */
static bool read_value(struct csv *csv, double *value)
{
    if (csv->row.count <= VALUE)
        return false;
    char *text = csv->row.items[VALUE];
    text[strcspn(text, "%")] = '\0';
    /* A spreadsheet pads rows with empty fields; a table's rows have more values. */
    const char *further = csv_field(csv, VALUE + 1);
    return !(further && *further) && csv_number(csv, VALUE, value);
}

/* Names repeat at different depths. */
static void descend(struct strings *path, size_t level, const char *name)
{
    while (path->count > level) {
        free(path->items[--path->count]);
        path->items[path->count] = NULL;
    }
    strings_add_owned(path, xstrndup(name, LONGEST_FRAME_NAME));
}

int vtune_summary_read(FILE *stream, struct tool_report *report, struct error *err)
{
    struct recording *recording = report->recording;
    AUTO_CSV struct csv csv = {.stream = stream};
    if (!csv_find_header(&csv, NAMES("Hierarchy Level")))
        return error_set(err, ERROR_INVALID,
                         "it is no summary: no column is named Hierarchy Level");
    AUTO_STRINGS struct strings path = {0};
    AUTO_RECORDING struct recording ignored = BLANK(recording);
    struct recording *hotspots = recording->stacks.sums.count ? &ignored : recording;
    struct function_columns columns;
    for (bool in_table = false; csv_next(&csv);) {
        int64_t level = 0;
        double value = 0;
        /* Advice runs over several lines. */
        if (csv.row.count <= NAME || !parse_integer(csv_field(&csv, LEVEL), &level) || level < 0 ||
            level > DEEPEST_LEVEL || (in_table && function_row_add(&csv, columns, hotspots)))
            continue;
        in_table = function_columns_find(&csv, &columns);
        hotspots = recording->stacks.sums.count ? &ignored : recording;
        descend(&path, (size_t)level, csv_field(&csv, NAME));
        AUTO_FREE char *key = strings_join(&path, "/");
        if (read_value(&csv, &value))
            *tally_sum(&recording->summary, key) = value;
    }
    recording->elapsed = number_named(recording->summary.sums, "Elapsed Time");
    if (isnan(recording->elapsed))
        return error_set(err, ERROR_INVALID, "the summary is damaged: it has no Elapsed Time");
    return 0;
}
