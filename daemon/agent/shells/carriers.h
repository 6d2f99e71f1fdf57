/* carriers.h - which programs get the watch of watch.h. The agent and the preloaded library share
 * this file, so it needs only libc and allocates nothing. */
#pragma once

#include <stdbool.h>

/* Holds RUN:DIRECTORY, while the library is the last entry of LD_PRELOAD. */
#define WATCH_VARIABLE "CAMPAIGN_SHELL_WATCH"

bool is_watched_shell(const char *path);
/* A prefix, such as `env` or `time`, may start a shell. */
bool is_shell_or_prefix(const char *path);
/* Whether it is one of those, or a script of one. */
bool carries_watch(const char *path);
