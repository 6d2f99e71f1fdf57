/* spawn.h - start a process in a given directory and under given limits. */
#pragma once

#include "campaign/error.h"

#include <sys/resource.h>
#include <sys/types.h>

/* What a process inherits besides its environment. */
struct limits {
    mode_t umask;
    unsigned changed; /* a bit for each resource that differs from the agent's own */
    struct rlimit resources[RLIM_NLIMITS];
};

/* Those of this process, with nothing marked as changed. */
struct limits limits_current(void);

struct spawn {
    const char *path;
    char *const *argv;
    char *const *environment;
    const char *directory;
    const struct limits *limits;
};

/* The child gets a process group of its own, no blocked signal, these two descriptors as its
 * standard output and error, and SIGTERM if the caller dies. Returns its pid, or -1. */
pid_t spawn_process(const struct spawn *spawn, const int streams[2], struct error *err);
