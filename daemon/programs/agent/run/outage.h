/* outage.h - tell a run that failed because Slurm did from one that failed by itself.
 * Every step needs the controller and all its nodes, and srun gives up on them minutes before Slurm
 * ends the job. Meanwhile each configuration would use up its failures. */
#pragma once

#include "campaign/error.h"

#include <stdbool.h>

enum outage {
    OUTAGE_NONE,
    OUTAGE_PASSING,    /* the allocation is intact */
    OUTAGE_ALLOCATION, /* this job can run nothing more */
};

/* Reads a failed run's error output. Unless there is none, leaves a sentence with the launcher's
 * words. */
enum outage outage_find(const char *errors, struct error *cause);

/* Whether this process was stopped and continued since the last call. */
bool outage_was_suspended(void);
