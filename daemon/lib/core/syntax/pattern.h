/* pattern.h - PCRE2 patterns over a program's output. */
#pragma once

#include "campaign/error.h"

#include <stdbool.h>

struct pattern;

/* ^ and $ match at every line, with either line ending. NULL, with a message, if it is wrong. */
struct pattern *pattern_compile(const char *source, struct error *err);
void pattern_destroy(struct pattern *pattern);

/* What a group is for, by its name. A column has any name but these. */
enum group_role { GROUP_UNNAMED, GROUP_NAME, GROUP_VALUE, GROUP_UNIT, GROUP_COLUMN };

/* Groups count from 1. */
int pattern_groups(const struct pattern *pattern);
const char *pattern_group_name(const struct pattern *pattern, int group);
enum group_role pattern_role(const struct pattern *pattern, int group);

struct pattern_match {
    const char *text;
    size_t length;
};

/* Finds the next match at or after `*offset`, and moves that past it. Returns 1, 0 if there is
 * none, or -1 if the pattern reaches its limit on backtracking. `match` is the group `value`, else
 * the first that took part and is no unit, else the whole match. */
int pattern_next(struct pattern *pattern, const char *subject, size_t length, size_t *offset,
                 struct pattern_match *match, struct error *err);

/* Of the latest match: a group, or the whole for 0; and the first group in this role that took
 * part. The text of one that did not is NULL. */
struct pattern_match pattern_group(const struct pattern *pattern, int group);
struct pattern_match pattern_capture(const struct pattern *pattern, enum group_role role);
