/* metric.h - one sample from the matches of a metric's pattern. */
#pragma once

#include "agent/output/log.h"
#include "agent/output/number.h"
#include "core/definition/placeholder.h"
#include "core/syntax/pattern.h"

/* A scan finds every match of a pattern in output of any size, in bounded memory. The output passes
 * through a window. A match may span lines, and is found once if it has at most SCAN_SPAN bytes. */
enum { SCAN_SPAN = 32 * 1024, SCAN_WINDOW = 512 * 1024 };

/* Starts as {0} with an excerpt and a pattern. */
struct scan {
    struct excerpt excerpt;
    struct pattern *pattern;
    char *window; /* holds the latest match, with the text around it */
    size_t length;
    int64_t position; /* of the window within the excerpt */
    size_t resume;    /* where in the window the search goes on */
};

#define AUTO_SCAN __attribute__((cleanup(scan_free)))

/* Returns 1, 0 at the end, or -1. The match is valid until the next call. */
int scan_next(struct scan *scan, struct pattern_match *match, struct error *err);
void scan_free(struct scan *scan);

/* A definition with its placeholders filled in. */
struct metric {
    const struct metric_definition *definition;
    const char *source; /* of the pattern */
    struct pattern *pattern;
    const char *from; /* stdout, stderr or a path */
};

/* The caller destroys the pattern. */
int metric_compile(const struct metric_definition *definition,
                   const struct placeholders *placeholders, struct arena *arena,
                   struct metric *metric, struct error *err);

/* Counts the matches after those skipped. ERROR_NOT_FOUND if there is none; ERROR_INVALID if one
 * that the sample depends on is no number. */
int metric_measure(const struct metric *metric, struct excerpt output,
                   struct printed_number *sample, int64_t *matches, struct error *err);
