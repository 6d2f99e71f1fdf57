/* rounds.h - decide what a job runs next, and when it ends.
 * Each round gives every open configuration one timed run, in an order drawn from the seed, so
 * that a drift of the machine falls on all of them alike. */
#pragma once

#include "agent/job/job.h"

/* Returns the reason for the journal's `end`. A `fresh` job has spent its time on nothing else. */
const char *rounds_run(struct job *job, bool fresh);
