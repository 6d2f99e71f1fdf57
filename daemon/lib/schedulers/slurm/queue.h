/* queue.h - find our jobs in a listing of Slurm's queue. No I/O. */
#pragma once

#include "model/scheduler.h"
#include "schedulers/slurm/protocol.h"

/* The key in the name of a job's script, as a site's filter or the user may replace the comment;
 * or else the comment. Either may be NULL. */
const char *queue_key(const char *command, const char *comment, struct arena *arena);

/* A crashed controller gives ids out again, so an id never matches without its key. If only the
 * key is known and several jobs have it, the liveliest is taken. */
void queue_match(struct slurm_job_list listing, struct job_status *jobs, size_t count);
