/* notation.h - how Slurm writes sets of nodes, constraints and generic resources. No I/O.
 * NULL is an empty list. */
#pragma once

#include "campaign/table.h"

/* Adds each name of a list such as "r[1-2]n[01-04,07],login". False if the text is no such list,
 * or is of more nodes than any cluster has. */
bool hostlist_expand(const char *list, struct text_set *names);

bool comma_list_has(const char *list, const char *item);
/* Whether "genoa&(ib|opa)", say, admits a node with this list of features. What one node cannot
 * decide (counts, as in "gpu*2") and what is not understood admit all: Slurm has the last word. */
bool constraint_admits(const char *constraint, const char *features);

/* The GPUs of all types in a list such as "gpu:a100:4(S:0-1),nvme:100G". */
int gres_count_gpus(const char *gres);
/* The list with `count` GPUs in place of those that it has, of the first type that it names. */
char *gres_with_gpus(const char *gres, int count);
