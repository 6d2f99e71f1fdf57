/* export.h - write a campaign's summaries or runs for other tools, one row at a time: see
 * docs/exporting.md. */
#pragma once

#include "campaign/text.h"
#include "formats/points.h"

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
    json_object *heading;  /* id, experiment, state, primary and metrics, as results have them */
    json_object *warnings; /* that weaken all the campaign's figures */
    /* Where rows are not configurations: by position, {name, failed, given_up, warnings}, or null
     * for one that has no warning. */
    json_object *caveats;
    const char *metric; /* the one that was asked for, or NULL */
    struct points points;
    size_t rows;     /* so far */
    bool has_sample; /* Extra-P has been given one */
};

int export_check(struct export_sheet *sheet, struct error *err);
void export_begin(struct export_sheet *sheet, struct text *out);
/* `row` is a run or a configuration of the results, as the API has it. */
void export_row(struct export_sheet *sheet, struct text *out, size_t position, json_object *row);
void export_end(const struct export_sheet *sheet, struct text *out);
/* Each warning as a line of comment. */
void export_comments(const struct export_sheet *sheet, struct text *out);
