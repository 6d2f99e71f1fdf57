/* children.h - find and end all that a subreaper has started.
 * Whatever session or group a descendant has moved to, it becomes our child when its parent
 * dies. So only children are ever signalled, and no pid can be reused under us. */
#pragma once

#include "campaign/error.h"

#include <stdbool.h>
#include <sys/types.h>

/* Seconds for which helpers of a finished program, such as a `tee`, may go on writing. */
#define STRAGGLER_GRACE 0.25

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
/* Whether there is a child, dead or alive, that is not spared. */
bool children_exist(const struct pids *spared);
/* Kills and reaps every descendant, but for the spared children and theirs. Fails if one stays. */
int children_kill(const struct pids *spared, struct error *err);

/* Seconds after a command's end by which a helper such as `tee` has finished. */
#define BACKGROUND_LOOK 0.02

/* Tells a command that left its work to the background, and so was not timed at it, from one that
 * only leaves a helper behind. Starts as {0}. */
struct background {
    bool fresh;        /* a process that started as the command ended was still there */
    double cpu_before; /* of all children that were reaped by then */
};

/* To be called BACKGROUND_LOOK after the command's end, if children are left. `ended` is on the
 * monotonic clock. */
struct background background_look(const struct pids *spared, double ended);
/* Once they are all reaped. `seconds` is the command's time, and `lingered` theirs after it. */
bool background_has_work(struct background background, double seconds, double lingered);
