/* export.h - write a campaign's summaries or runs for other tools, one row at a time: see
 * docs/exporting.md. */
#pragma once

#include "campaign/text.h"
#include "model/results.h"

struct point_column {
    const char *name;
    const char **values; /* by position; NULL where a configuration has none */
    bool is_swept;    /* the variant or a parameter, rather than a size that follows from those */
    bool tells_apart; /* see points_choose_axes */
    bool is_numeric;
    bool is_shadowed; /* a built-in column has its name */
};

/* The configurations as columns. Starts as {.count = their number}. */
struct points {
    size_t count;
    LIST_OF(point_columns, struct point_column) columns;
};

void points_add(struct arena *arena, struct points *points, size_t position,
                const struct spec *spec);

/* Marks the swept columns that it takes to tell the configurations apart, preferring sizes and then
 * numbers. One that is constant, or is zipped with another, adds nothing. Returns how many of them
 * are numeric. */
size_t points_choose_axes(struct points *points);

enum export_format {
    EXPORT_CSV,
    EXPORT_JSON,
    EXPORT_MARKDOWN,
    EXPORT_EXTRAP,
    EXPORT_YAML, /* has no rows; only its warnings are written here */
    EXPORT_FORMAT_COUNT
};

struct export_sheet {
    enum export_format format;
    bool of_runs;
    struct heading heading;
    struct warning_list warnings; /* that weaken all the campaign's figures */
    struct named_figure *figures; /* by position, where rows are not configurations; or zeros */
    const char *metric;           /* the one that was asked for, or else the primary one */
    bool every_metric;            /* none was asked for */
    bool unguarded;               /* see csv_write_row */
    bool of_family;               /* that which was asked for is one */
    struct family_result_list families; /* for Markdown */
    struct points points;
    bool *in_grid; /* by position: see extrap_choose_grid */
    size_t rows;   /* so far, in JSON or for Extra-P */
};

/* Extra-P refuses a file unless each callpath has samples at all the same points. This sets
 * `in_grid` for such a choice of configurations, and returns the number of their samples. */
size_t extrap_choose_grid(struct arena *arena, struct export_sheet *sheet);

void export_begin(struct export_sheet *sheet, struct text *out);
void export_run(struct export_sheet *sheet, struct text *out, size_t position,
                const struct run_reply *run);
void export_summary(struct export_sheet *sheet, struct text *out, size_t position,
                    const struct configuration_result *entry);
void export_end(const struct export_sheet *sheet, struct text *out);
/* Each warning as a line of comment. */
void export_comments(const struct export_sheet *sheet, struct text *out);

/* RFC 4180, with LF. With `guard`, a cell that a spreadsheet would take for a formula gets a ' in
 * front. */
void csv_write_row(struct text *out, const struct strings *cells, bool guard);

void markdown_write_text(struct text *out, const char *text);
void markdown_write_row(struct text *out, const struct strings *cells);
void markdown_write_header(struct text *out, const struct strings *cells);
