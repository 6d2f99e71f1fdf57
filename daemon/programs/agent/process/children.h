/* children.h - start processes, and as their subreaper find and end all that they start.
 * Whatever session or group a descendant has moved to, it becomes our child when its parent
 * dies. So only children are ever signalled, and no pid can be reused under us. */
#pragma once

#include "campaign/arena.h"
#include "campaign/error.h"

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

/* Starts as {0}; its owner frees `items`. */
struct pids {
    pid_t *items;
    size_t count;
};

void pids_add(struct pids *pids, pid_t pid);
void pids_remove(struct pids *pids, pid_t pid);

/* 0 if it has none, or is gone. */
pid_t parent_of(pid_t pid);
/* Whether a signal has doomed it. On a busy node it may wait a while for a core to die on. */
bool is_dying(pid_t pid);

/* The children, dead or alive, that are not spared. */
struct pids children_list(const struct pids *spared);
/* Kills and reaps every descendant, but for the spared children and theirs. Fails if one stays. */
int children_kill(const struct pids *spared, struct error *err);

/* Reaps children until none is left or the monotonic clock reads `until`. Returns whether any is.
 */
typedef bool straggler_wait(void *context, double until);

/* The seconds that a process has waited for a core; 0 if the kernel does not say. It can be read
 * until the process is reaped. */
double core_wait_of(pid_t pid);

struct command_times {
    double ended, seconds;
    double waited, own_wait; /* for a core: the command's process, and this one meanwhile */
};

/* Gives what a command has left behind a moment to finish, and kills the rest. Sets `*killed` if
 * there was any, and `*untimed` if the command's work was theirs, not a mere helper's. */
int stragglers_end(const struct pids *spared, struct command_times command, straggler_wait *await,
                   void *context, bool *killed, bool *untimed, struct error *err);

/* ---- Cutting the agent loose from whoever started it ---- */

/* Makes standard input /dev/null and closes all that was inherited beyond the first three. */
void detach_descriptors(void);

/* Goes on in a child with a session of its own, and returns the descriptor for detach_confirm.
 * The parent exits: with status 0 once it has printed what is confirmed, else with 1. A process
 * between the two stays, to kill what the child leaves if a signal ends it. */
int detach_process(struct error *err);
/* Also closes the descriptor. */
void detach_confirm(int fd, const char *identity);

/* ---- Starting one in a given directory, and under given limits ---- */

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

/* A child's max_rss starts from this process's peak. So what a run's reading has taken and freed is
 * given back, and the peak forgotten. */
void forget_own_peak(void);
