/* conf.h - whether this machine belongs to a Slurm cluster.
 * Without a configuration file libslurm blocks for a minute or searches DNS, and then exits. */
#pragma once

#include "campaign/error.h"
#include "campaign/text.h"

/* Lends SLURM_CONF; NULL if it is unset or empty. */
const char *slurm_conf_chosen(void);
/* Copies the environment with our own way to the cluster in place of any that it names, as a
 * job's srun must reach the controller that we do. */
void slurm_conf_impose(char *const *environment, struct strings *result);

/* Lends the file's path: SLURM_CONF if that is set, else one of the usual places. */
const char *slurm_conf_find(struct error *err);
