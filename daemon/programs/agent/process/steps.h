/* steps.h - end the steps of our Slurm job. Their ranks are children of Slurm's daemons, not of
 * the agent, and outlive an srun that is killed. */
#pragma once

#include "agent/process/supervisor.h"

/* Cancels every step whose srun is gone, and fails unless Slurm confirms that they have ended.
 * A signal ends the wait with success, since the job's own end then does the rest. */
int steps_cancel(struct supervisor *supervisor, const char *job_id, char *const *environment,
                 struct error *err);
