/* slurm.h - the parts from which slurm.c makes its schedulers. */
#pragma once

#include "model/scheduler.h"
#include "schedulers/slurm/protocol.h"

/* A request to a dead controller takes MessageTimeout, which large sites raise to a minute. */
enum { SLURM_DEADLINE_SECONDS = 90 };

/* The two routes to the controller. Each leaves a message with its fault, which is never
 * FAULT_LIMIT. */
slurm_answer through_libslurm, through_commands;

extern const struct agent_side slurm_agent_side;
void slurm_examine(const struct scheduler *self, struct examination *examination);
