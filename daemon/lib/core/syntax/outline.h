/* outline.h - the pipelines of a bash script, however deeply they are nested.
 * It knows bash's grammar but expands nothing, and does not look into backticks or here-documents.
 */
#pragma once

#include "campaign/arena.h"
#include "core/syntax/tokens.h"

/* One command of a pipeline: its words and redirections, without the assignments that lead them. A
 * compound one, such as a loop, has only redirections. */
LIST_OF(pipe_member, struct token);
LIST_OF(pipe_members, struct pipe_member);

/* It may have just one member. */
struct pipeline {
    const char *start, *end; /* without a leading `time` or `!` */
    struct pipe_members members;
    bool in_background;
    bool may_fail; /* it is a condition, or `|| true` follows */
};

LIST_OF(outline, struct pipeline);

/* The pipelines point into the script, and come in the order of their ends. A script that it does
 * not understand has none. */
struct outline outline_read(struct arena *arena, const char *script);

struct function_definition {
    const char *name;
    const char *start, *end; /* of all of it, in the script */
};
LIST_OF(function_definitions, struct function_definition);

struct function_definitions outline_functions(struct arena *arena, const char *script);

/* Its first word as written, or NULL. The caller frees it. */
char *pipe_member_name(const struct pipe_member *member);
