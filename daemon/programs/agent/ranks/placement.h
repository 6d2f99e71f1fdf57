/* placement.h - the CPUs and the GPUs of a node's ranks. */
#pragma once

#include "campaign/text.h"

/* A mask is written as the kernel does: "0-3,8". */

/* Those on which this process may run. The caller frees the text. */
char *cpus_allowed(void);
int cpus_count(const char *mask);

/* Whether ranks with these masks, all on one node, can give each thread a CPU of its own. Ranks
 * that roam over the same CPUs can, as long as there are enough. Returns the mask that is short
 * of CPUs and sets `*ranks` to the number confined to it; or returns NULL. */
const char *cpus_overloaded(const struct strings *masks, int threads, int *ranks);

/* The variables through which runtimes are given their GPUs; the list ends in NULL. */
extern const char *const gpus_variables[];

/* Narrows them to the share of the node's `local_rank`th rank. If there are too few devices, the
 * shares wrap around. */
void gpus_assign(struct strings *environment, int per_rank, int local_rank);

/* Lends the list of devices that a process with this environment sees, or NULL. */
const char *gpus_visible(char *const *environment);

/* The device files that this process may use. A cgroup hides the others, and its devices are then
 * numbered from 0: so numbers mean the same only within one scope. The caller frees it. */
char *gpus_scope(void);

/* Adds a rank's devices to those `taken` on its node. Returns the first that was there already,
 * for the caller to free, or NULL. */
char *gpus_take(struct strings *taken, const char *scope, const char *devices);
