/* job_script.h - the script that a job is. It starts the agent, or else runs the user's own
 * script, which does, and sees to it that job.log says why if that never gets so far. */
#pragma once

#include "model/scheduler.h"

/* The script's name is the job's key and this, so that a listing of the queue shows the key. */
#define JOB_SCRIPT_SUFFIX ".campaign-job"

/* Which processes the scheduler sends SIGTERM to, to end a job. */
enum job_ending { ENDS_EVERY_PROCESS, ENDS_SCRIPT_ALONE };

/* Writes it into the job's directory, starting with the bash of `opening`. Returns its path. */
char *job_script_write(const struct job_launch *launch, const char *opening, enum job_ending ending,
                       struct error *err);
