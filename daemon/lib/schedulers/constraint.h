/* constraint.h - which nodes a Slurm constraint, such as "genoa&(ib|opa)", admits. No I/O. */
#pragma once

#include <stdbool.h>

/* `features` is a node's comma-separated list; either may be NULL. What one node cannot decide
 * (counts, as in "gpu*2") and what is not understood admit every node: Slurm has the last word. */
bool constraint_admits(const char *constraint, const char *features);
/* Whether a comma-separated list, which may be NULL, has this item. */
bool comma_list_has(const char *list, const char *item);
