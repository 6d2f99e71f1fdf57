/* vtune_summary.c - `vtune -report summary`: rows of a depth, a name and a value, with whole
 * tables among them. */
#include "profilers/reports.h"

#include "campaign/units.h"
#include "profilers/function_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
