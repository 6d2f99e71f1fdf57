/* export.h - write a campaign's summaries or runs for other tools, one row at a time: see
 * docs/exporting.md. */
#pragma once

#include "campaign/text.h"
#include "formats/points.h"
#include "model/export.h"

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
    const char *metric;           /* the one that was asked for, or NULL */
    struct points points;
    size_t rows; /* so far, in JSON or for Extra-P */
};

/* The one that was asked for, or else the primary one. */
const char *export_metric(const struct export_sheet *sheet);
int export_check(struct export_sheet *sheet, struct error *err);
void export_begin(struct export_sheet *sheet, struct text *out);
void export_run(struct export_sheet *sheet, struct text *out, size_t position,
                const struct run_reply *run);
void export_summary(struct export_sheet *sheet, struct text *out, size_t position,
                    const struct configuration_result *entry);
void export_end(const struct export_sheet *sheet, struct text *out);
/* Each warning as a line of comment. */
void export_comments(const struct export_sheet *sheet, struct text *out);
