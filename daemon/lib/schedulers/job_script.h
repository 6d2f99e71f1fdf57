/* job_script.h - the script that a job is. It starts the agent, or else runs the user's own
 * script, which does, and sees to it that job.log says why if that never gets so far. */
#pragma once

#include "schedulers/backend.h"

enum job_script_place { JOB_SCRIPT_IN_SLURM, JOB_SCRIPT_LOCAL };

/* Writes it into the job's directory, starting with the bash of `opening`. Returns its path. */
char *job_script_write(const struct job_launch *launch, const char *opening,
                       enum job_script_place place, struct error *err);
/* The path of job.log, as Slurm's --output wants it. The caller frees it. */
char *job_script_log_pattern(const char *directory);
