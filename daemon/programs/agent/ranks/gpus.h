/* gpus.h - give each rank of a node its own GPUs, through the variables that their runtimes read.
 */
#pragma once

#include "campaign/text.h"

/* Those variables; the list ends in NULL. */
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
