/* handover.h - pass the watch from one shell to the next, unseen by scripts and other programs. */
#pragma once

#include <stddef.h>

typedef int exec_function(const char *path, char *const *argv, char *const *environment);

/* What the agent has put into the environment. All are empty if nothing is to be watched. */
struct handover {
    char library[64];
    char agent[64];
    const char *watch_entry;
    char stand_ins[4096]; /* with its colon; empty if PATH had none */
};

extern struct handover handover;

/* Moves that out of the environment, before the program reads it. */
void handover_take(void);
/* Calls `exec`, with what the program is to get of it. A launcher is started through the agent.
 * `found` is the file that `path` stands for. */
int handover_exec(exec_function *exec, const char *path, const char *found, char *const *argv,
                  char *const *environment);

/* The entry that starts with `prefix`, else the NULL at the end. */
char **entry_of(char *const *environment, const char *prefix);
