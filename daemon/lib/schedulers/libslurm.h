/* libslurm.h - jobs in Slurm, through libslurm. That library blocks and exits, so every call goes
 * to a campaign-slurm process of its own. */
#pragma once

#include "schedulers/backend.h"

extern const struct backend libslurm_backend;

/* Fails unless campaign-slurm is there and can read Slurm's configuration. Asks no controller. */
int libslurm_greet(struct error *err);
