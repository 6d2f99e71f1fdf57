/* machine.h - describe where a job runs, so that its figures can be told from another's. */
#pragma once

#include "campaign/json.h"

/* Adds `host`, `nodes`, `cpu_model`, `kernel` and `governor`. `node_list` is Slurm's, or NULL. */
void machine_describe(const char *node, const char *node_list, json_object *event);

/* The cores that Slurm has given the job, taking its nodes to be like this one; 0 if unknown. */
double machine_allocated_cores(void);
