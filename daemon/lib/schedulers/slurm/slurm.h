/* slurm.h - the parts from which slurm.c makes its schedulers. */
#pragma once

#include "model/scheduler.h"

extern const struct agent_side slurm_agent_side;
void slurm_examine(const struct scheduler *self, struct examination *examination);
