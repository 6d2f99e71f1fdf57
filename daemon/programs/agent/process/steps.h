/* steps.h - end the steps of our job. Their ranks are children of the scheduler's daemons, not of
 * the agent, and outlive a launcher that is killed. */
#pragma once

#include "agent/process/supervisor.h"

/* Cancels every step whose launcher is gone, and fails unless the scheduler confirms their end.
 * A signal ends the wait with success, since the job's own end then does the rest. */
int steps_cancel(struct supervisor *supervisor, const char *job_id, char *const *environment,
                 struct error *err);
