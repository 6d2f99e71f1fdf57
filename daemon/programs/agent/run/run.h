/* run.h - one run of a configuration, from its `begin` in the journal to its `run`. */
#pragma once

#include "agent/job/job.h"

/* Performs the next run of a prepared lease, a warm-up or a timed one, and records it there.
 * `since` is when its delay began, on the monotonic clock. Returns ENDED_DEADLINE if the job's
 * time ran out meanwhile. */
enum ending_kind run_perform(struct job *job, struct lease *lease, double since);
