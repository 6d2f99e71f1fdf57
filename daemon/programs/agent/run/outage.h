/* outage.h - tell a run that failed because the cluster did from one that failed by itself.
 * A launcher may give up minutes before the scheduler ends the job. Meanwhile each configuration
 * would use up its failures. */
#pragma once

#include "model/scheduler.h"

/* Reads a failed run's error output. Unless there is none, leaves a sentence with the launcher's
 * words. */
enum outage outage_find(const struct scheduler *scheduler, const char *errors, struct error *cause);

/* Whether this process was stopped and continued since the last call. */
bool outage_was_suspended(void);
