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
