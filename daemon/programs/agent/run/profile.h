/* profile.h - the agent's side of profiled runs: see profilers/session.h for the rest. */
#pragma once

#include "agent/run/outcome.h"

/* Checks the configuration's profiler on this node, before its first run in the job. One that
 * cannot be used costs the profile, or the configuration if no timed run has been spent on it. */
void profile_check(struct job *job, struct lease *lease, const struct recipe *recipe);

/* Executes the run's command under the profiler, and reduces what that recorded. The run's metrics
 * are then the events that were counted. */
void profile_execute(struct active_run *run);
