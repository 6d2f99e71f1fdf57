/* cpus.h - sets of CPUs, written as the kernel does: "0-3,8". */
#pragma once

#include "campaign/text.h"

/* Those on which this process may run. The caller frees the text. */
char *cpus_allowed(void);
int cpus_count(const char *mask);

/* Whether ranks with these masks, all on one node, can give each thread a CPU of its own. Ranks
 * that roam over the same CPUs can, as long as there are enough. Returns the mask that is short
 * of CPUs and sets `*ranks` to the number confined to it; or returns NULL. */
const char *cpus_overloaded(const struct strings *masks, int threads, int *ranks);
