/* watch.h - see what a run's shell scripts start, and how it ends.
 * Only a shell learns how its children end, and rewriting a script would change $0 and more. So
 * the library in preload/ is loaded into the run's shells, and into no other program. It lives in
 * the agent, which serves it from memory: LD_PRELOAD takes no path with a blank or a colon. */
#pragma once

#include "campaign/text.h"

/* Appends what `program` needs on top of `environment`, if it is one to be watched. That holds for
 * as long as this process lives. */
void watch_variables(const char *program, const char *directory, int run, char *const *environment,
                     struct strings *variables);

/* ---- pipes.c: notice a failure on the left of a pipe, which a shell passes over ----
 * `pipefail` would not do: it takes `yes | head` for a failure, changes what `&&` and `if` do, and
 * forgets a pipeline that is not the last. So each pipeline is followed by a test of its statuses,
 * which starts no process unless one has failed. */
/* The script with those tests, or NULL if it needs none. A failure runs the shell text `report`
 * with three more words: the status, the command's name, and `cut` if its reader may leave early,
 * else `whole`. The caller frees the result. */
char *pipes_guard_script(const char *script, const char *report);

/* Guards the script of each `bash -c` among the words. */
void pipes_guard(struct strings *argv, const char *executable, const char *directory, int run);
