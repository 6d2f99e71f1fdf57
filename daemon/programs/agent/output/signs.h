/* signs.h - what a command and its code say of how they may write a file. Writing over one without
 * truncating it leaves the very traces of an append, but code needs certain means to do so. */
#pragma once

#include <stdbool.h>

/* Starts as {0}. */
struct signs {
    bool may_overwrite;
    bool is_fortran; /* which writes over a file, and cuts off the rest unseen */
    bool appends;    /* a shell does, to that file */
};

/* `from` is the file's name, as the campaign has it. */
void signs_in_text(struct signs *signs, const char *text, const char *from);
/* Of a script, a program or a library. The system's tools have every means, which says nothing. */
void signs_in_file(struct signs *signs, const char *path, bool is_own, const char *from);
