/* pipes.h - notice a failure on the left of a pipe, which a shell passes over.
 * `pipefail` would not do: it takes `yes | head` for a failure, changes what `&&` and `if` do, and
 * forgets a pipeline that is not the last. So each pipeline is followed by a test of its statuses,
 * which starts no process unless one has failed. */
#pragma once

#include "campaign/text.h"

/* The script with those tests, or NULL if it needs none. A failure runs the shell text `report`
 * with three more words: the status, the command's name, and `cut` if its reader may leave early,
 * else `whole`. The caller frees the result. */
char *pipes_guard_script(const char *script, const char *report);

/* Guards the script of each `bash -c` among the words. */
void pipes_guard(struct strings *argv, const char *executable, const char *directory, int run);
