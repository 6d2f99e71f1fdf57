/* watch.h - notice a crash that a shell passes over, in a script of any depth.
 * Only a shell learns how its children end, and rewriting a script would change $0 and more. So
 * the library in preload/ is loaded into the run's shells, and into no other program. It lives in
 * the agent, which serves it from memory: LD_PRELOAD takes no path with a blank or a colon. */
#pragma once

#include "campaign/text.h"

/* Appends what `program` needs on top of `environment` to be watched, if it is one of carriers.h.
 * That holds for as long as this process lives. */
void watch_variables(const char *program, const char *directory, int run, char *const *environment,
                     struct strings *variables);

/* `campaign-agent failure DIRECTORY RUN STATUS NAME crash|tee`, from DIRECTORY on. The library
 * starts it from the shell, and it records the failure unless a script expects it. */
int watch_failure_main(char **words);
