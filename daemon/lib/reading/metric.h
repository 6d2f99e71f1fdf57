/* metric.h - a metric's samples from its matches: one, or one for each member of a family. */
#pragma once

#include "campaign/table.h"
#include "core/definition/placeholder.h"
#include "reading/quantity.h"
#include "reading/scan.h"

/* A definition with its placeholders filled in. */
struct metric {
    const struct metric_definition *definition;
    const char *source; /* the pattern, the path or the expression */
    struct pattern *pattern;
    struct pattern *widened; /* or NULL: see groups_widened */
    const char *from;        /* stdout, stderr or a file; NULL for an expression */
    const char *wildcard;    /* `from` for fnmatch and glob, if it has one */
    bool is_family;
    bool lacks_unit;                  /* none is given or spelt, so each run tells its own */
    bool is_undirected;               /* nothing says which way is better, so lower is */
    const char *primary;              /* the campaign's */
    bool has_unit_group;              /* perhaps */
    struct quantity_reader **readers; /* for each group of a family; the first for all else */
};

/* The caller destroys the patterns. */
int metric_compile(const struct metric_definition *definition,
                   const struct placeholders *placeholders, struct arena *arena,
                   struct metric *metric, struct error *err);
bool metric_reads_file(const struct metric *metric);

struct capture {
    struct quantity_reader *reader;
    struct pattern_match value, unit;
};

/* The matches of a metric, or of one member. */
struct match_tally {
    int64_t carried; /* those yet to come that are earlier runs' */
    int64_t skipped, count;
    uint64_t *marks; /* a hash of each, with `only_marks` */
    struct quantity result;
    double *values;         /* for a median */
    int64_t read_until;     /* in the text: the end of the latest quantity */
    struct capture pending; /* of `take: last`, which reads only the last in each window */
    char *fault;            /* why it has no value */
    char *line;             /* that the value is from, if that is asked for */
};
TABLE_OF(match_tallies, struct match_tally);

/* One metric's way through one text. Starts as {metric}. */
struct measurement {
    const struct metric *metric;
    bool quotes_lines;
    bool only_marks;                      /* it tells the matches apart, and reads none */
    const struct result_text *cumulative; /* its file, if that has earlier runs' matches too */
    struct search search;
    struct match_tally single;
    struct match_tallies members; /* in the order in which they were printed */
    struct text name;             /* of the member at hand */
    int64_t held;                 /* values, for medians */
    bool has_failed;              /* as a whole */
    struct error failure;
};
#define AUTO_MEASUREMENT __attribute__((cleanup(measurement_free)))
void measurement_free(struct measurement *measurement);

/* Takes in the matches of its pattern in the scan's window. */
void measurement_scan(struct measurement *measurement, const struct scan *scan);
/* Takes in the whole text, for a metric with a path. */
void measurement_parse(struct measurement *measurement, struct excerpt document);

/* A tally's sample. It fails if a match that it depends on is no number. */
int measurement_sample(const struct measurement *measurement, struct match_tally *tally,
                       struct quantity *sample, struct error *err);
