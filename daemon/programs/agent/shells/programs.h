/* programs.h - what the agent and the library of watch.h both know of programs and variables.
 * As the library has it too, it needs only libc and allocates nothing. */
#pragma once

#include <stdbool.h>

/* Holds RUN:DIRECTORY, while the library is the last entry of LD_PRELOAD. */
#define WATCH_VARIABLE "CAMPAIGN_SHELL_WATCH"
/* Holds RUN:DIRECTORY, while launchers are to be intercepted. */
#define RANKS_VARIABLE "CAMPAIGN_RANKS"
/* Users set it for a program whose crash is to fail no run. */
#define MAY_CRASH_VARIABLE "CAMPAIGN_MAY_CRASH"
/* In the path of a directory of stand-ins: see ranks/rank.h. */
#define STAND_INS "/.launchers-"

/* A shell adds this to the number of the signal that ended a command. */
enum { SIGNAL_BASE = 128 };

/* Ends with NULL, like the `names` below. */
extern const char *const launcher_names[];
bool program_is_named(const char *path, const char *const *names);

bool program_is_shell(const char *path);
/* One such as `env` or `time`, which starts the program that its arguments name. */
bool program_is_prefix(const char *path);
/* Whether it is a shell, a prefix, or a script of one. */
bool program_is_watched(const char *path);
