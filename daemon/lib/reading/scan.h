/* scan.h - every match of any patterns in output of any size, in one pass and bounded memory.
 * The text passes through a window. A match may span lines, and is found once if it has at most
 * SCAN_SPAN bytes. */
#pragma once

#include "core/syntax/pattern.h"
#include "reading/excerpt.h"

enum { SCAN_SPAN = 32 * 1024, SCAN_WINDOW = 512 * 1024 };

/* Starts as {.text.excerpt = ...}. */
struct scan {
    struct plain_text text;
    char *window; /* ends in a NUL */
    size_t length;
    int64_t position; /* of the window within the text */
    bool is_last;
};

/* One pattern's way through a scan. Starts as {pattern}. */
struct search {
    struct pattern *pattern;
    int64_t resume; /* where in the text it goes on */
};

#define AUTO_SCAN __attribute__((cleanup(scan_free)))
void scan_free(struct scan *scan);

/* Moves to the first or the next window. Returns 1, 0 after the last, or -1. */
int scan_advance(struct scan *scan, struct error *err);
/* Returns 1 with the next match that belongs to this window, 0 if there is no more, or -1. */
int scan_match(const struct scan *scan, struct search *search, struct pattern_match *match,
               struct error *err);
/* The line of the window around `at`, as UTF-8 and short enough to quote. The caller frees it. */
char *scan_quote(const struct scan *scan, const char *at);
