/* builds.h - do the builds that the plan gives to this job, all before its first run. */
#pragma once

#include "agent/job/job.h"

/* Sets `*any` if it began one. Returns the reason for the journal's `end`, or NULL if the runs
 * may follow. */
const char *builds_run(struct job *job, bool *any);
