/* pattern.h - PCRE2 patterns over a program's output. */
#pragma once

#include "campaign/error.h"

#include <stdbool.h>

struct pattern;

/* ^ and $ match at every line, with either line ending. NULL, with a message, if it is wrong. */
struct pattern *pattern_compile(const char *source, struct error *err);
void pattern_destroy(struct pattern *pattern);
int pattern_groups(const struct pattern *pattern);

struct pattern_match {
    const char *text; /* the first group that took part, or the whole match if there is none */
    size_t length;
};

/* Finds the next match at or after `*offset`, and moves that past it. Returns 1, 0 if there
 * is none, or -1 if the pattern reaches its limit on backtracking. */
int pattern_next(struct pattern *pattern, const char *subject, size_t length, size_t *offset,
                 struct pattern_match *match, struct error *err);
