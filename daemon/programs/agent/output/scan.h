/* scan.h - find every match of a pattern in output of any size, in bounded memory.
 * The output passes through a window. A match may span lines, and is found exactly once if it
 * is at most SCAN_SPAN bytes long. */
#pragma once

#include "agent/output/log.h"
#include "core/syntax/pattern.h"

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
