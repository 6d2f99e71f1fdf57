/* groups.h - what a metric's pattern says of its number, by its groups and what stands beside them.
 * Each function takes a pattern that compiles. */
#pragma once

#include "campaign/error.h"

#include <stdbool.h>

/* Fails if a group has no part in the value. */
int groups_check(const char *source, struct error *err);

/* What the pattern makes of the text beside the group, from the least to the most distinct. */
enum neighbour {
    NEIGHBOUR_UNKNOWN,
    NEIGHBOUR_COLUMN, /* it matches another field there */
    NEIGHBOUR_WORD,   /* it spells a word, as in \d+ min (\S+) */
    NEIGHBOUR_PHRASE, /* another group of the family takes any number of words */
    NEIGHBOUR_LABEL,  /* it spells the digits too, or another group of the family takes one word */
};

struct group_hints {
    char unit[32];        /* that is spelt out right after the group */
    bool unit_follows;    /* in a group that matches only units */
    bool is_bare;         /* an empty group `unit` says that nothing around the digits counts */
    bool has_parts;       /* further groups take the rest of it, as in (\d+):(\d+) */
    bool comma_separates; /* a comma stands next to the group */
    bool comma_groups;    /* the group has ,\d{3} */
    bool comma_within;    /* the group has a comma */
    bool comma_is_point;  /* the group has (?:,\d+)? */
    enum neighbour before, after;
    bool unit_is_key; /* `unit` may well introduce the next number instead */
    bool colon_before, colon_after;
    bool minus_before; /* it requires one right before the group, and so leaves it out */
    bool field_before, field_after; /* another column is matched there */
    bool is_widened;
};

/* Of the groups with this name or, for NULL, of those that give a single metric's value. */
struct group_hints groups_hints(const char *source, const char *name);

/* The unit that the pattern spells after each of its numbers, or NULL. The caller frees it. */
char *groups_unit(const char *source);

/* A pattern that takes only digits passes over ****, NaN and -3, so that an earlier line would be
 * taken for the last. This gives one with the same groups, which matches those too wherever the
 * first has no match. The caller frees it. NULL if it is needless, or cannot be made. */
char *groups_widened(const char *source);
/* The widened pattern is slower. This is false for a text in which it can match nothing more. */
bool groups_need_widening(const char *text, size_t length);
