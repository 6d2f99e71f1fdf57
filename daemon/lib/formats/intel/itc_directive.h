/* itc_directive.h - one line of a Trace Collector file. */
#pragma once

#include "campaign/text.h"

enum itc_directive_kind {
    DIRECTIVE_UNKNOWN,
    DIRECTIVE_SWITCH,
    DIRECTIVE_NUMBER, /* a count, a size or a time */
    DIRECTIVE_TEXT,
    DIRECTIVE_FILTER,   /* of functions; their order matters */
    DIRECTIVE_RANKS,    /* PROCESS */
    DIRECTIVE_LIST,     /* may repeat, and has no default */
    DIRECTIVE_OUTPUT,   /* where one run wrote */
    DIRECTIVE_OBSOLETE, /* of Vampirtrace */
    DIRECTIVE_INFO,
};

struct itc_directive {
    char *name; /* in capitals and with hyphens; NULL for a comment or a blank line */
    enum itc_directive_kind kind;
    char *rest;           /* what follows the name, as written */
    struct strings words; /* the same, split and without quotes */
    const char *fault;    /* what it should have been, or NULL */
    char *unset;          /* NAME, if the line is "# NAME was not set explicitly." */
};

#define AUTO_DIRECTIVE __attribute__((cleanup(itc_directive_free)))

/* Reads up to the end of the line. */
struct itc_directive itc_directive_parse(const char *line);
void itc_directive_free(struct itc_directive *directive);

enum itc_directive_kind itc_directive_kind_of(const char *name);
/* The known name that this is most likely a misspelling of, or NULL. The caller frees it. */
char *itc_directive_nearest(const char *name);
