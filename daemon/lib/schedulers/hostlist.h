/* hostlist.h - Slurm's notation for sets of nodes, such as "r[1-2]n[01-04,07],login". No I/O. */
#pragma once

#include "campaign/json.h"

/* Adds each name to `set`, a map, as a key. False if the text is no such list, or is of more
 * nodes than any cluster has. NULL is the empty list. */
bool hostlist_expand(const char *list, json_object *set);
bool hostlist_has(json_object *set, const char *name);
