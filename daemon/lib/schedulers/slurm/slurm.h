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

/* Lends SLURM_CONF; NULL if it is unset or empty. */
const char *slurm_conf_chosen(void);
/* Copies the environment with our own way to the cluster in place of any that it names, as a
 * job's srun must reach the controller that we do. */
void slurm_conf_impose(char *const *environment, struct strings *result);

/* Lends the file's path: SLURM_CONF if that is set, else one of the usual places. Without one,
 * libslurm blocks for a minute or searches DNS, and then exits. */
const char *slurm_conf_find(struct error *err);
