/* invocation.h - which programs a command starts, and where it sends their output.
 * It goes by the text alone, so it is good for a plan and not for a result. */
#pragma once

#include "model/common.h"

/* Words have lost their quotes, and what only a shell could fill in has become a star. */
struct invocation {
    struct texts words;
    const char *directory; /* that a `cd` before it has entered, or NULL */
    const char *output;    /* the file that takes its standard output, or NULL */
    bool appends;          /* to that */
    bool is_piped;         /* into the next */
};
LIST_OF(invocations, struct invocation);

/* The simple commands of shell text, in order, less each `cd`. Variables are filled in if the
 * text or `environment` gives them. */
struct invocations invocations_read(struct arena *arena, const char *script,
                                    struct named_text_list environment);

/* `program` is a glob of a file's name, which a blank and one of its arguments may follow. It may
 * stand behind a launcher, or a prefix such as numactl. */
bool invocation_starts(const struct invocation *invocation, const char *program);
/* The same, but behind anything. */
bool invocation_mentions(const struct invocation *invocation, const char *program);
