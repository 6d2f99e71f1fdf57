/* crashes.h - note what a shell's children become, and report those that crash. */
#pragma once

#include <sys/types.h>

/* In a shell, with its arguments. Elsewhere the other functions do nothing. */
void crashes_begin(char *const *argv);
/* In a child that is about to become this program. */
void crashes_note_start(char *const *argv, char *const *environment);
/* Before the shell sends SIGKILL, which may end any of its present children. */
void crashes_note_kill(void);
void crashes_note_end(pid_t pid, int status);
