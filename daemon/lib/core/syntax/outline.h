/* outline.h - the pipelines of a bash script, however deeply they are nested.
 * It knows bash's grammar but expands nothing, and does not look into backticks or here-documents.
 */
#pragma once

#include "core/syntax/tokens.h"

#include <stddef.h>

/* One command of a pipeline. A compound one, such as a loop, has only redirections. */
struct pipe_member {
    struct token *tokens; /* words and redirections, without the assignments that lead them */
    size_t count;
};

/* It may have just one member. */
struct pipeline {
    const char *start, *end; /* without a leading `time` or `!` */
    struct pipe_member *members;
    size_t count;
    bool in_background;
    bool may_fail; /* it is a condition, or `|| true` follows */
};

/* Starts as {0}, and points into the script. */
struct outline {
    struct pipeline *pipelines; /* in the order of their ends */
    size_t count;
};

#define AUTO_OUTLINE __attribute__((cleanup(outline_free)))

/* Returns false, with no pipelines, for a script that it does not understand. */
bool outline_read(const char *script, struct outline *outline);
void outline_free(struct outline *outline);

/* Its first word as written, or NULL. The caller frees it. */
char *pipe_member_name(const struct pipe_member *member);
