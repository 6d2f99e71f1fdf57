/* inherit.h - what a job inherits of its submitter's environment. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"

/* Turns a map of variables into NAME=VALUE, less those that describe the submitter's own job,
 * rank or service. An inherited SLURM_CPU_BIND, for one, would pin every rank to its cores. */
void inherit_environment(json_object *variables, struct strings *environment);
