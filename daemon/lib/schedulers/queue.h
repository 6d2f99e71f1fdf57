/* queue.h - find our jobs in a listing of Slurm's queue. No I/O. */
#pragma once

#include "schedulers/backend.h"

/* The file name of a job's script, which holds the key in case a site's filter or the user
 * replaces the comment. The caller frees it. */
char *queue_script_name(const char *key);
/* The key in a job's command, else its comment; either may be NULL. The caller frees it. */
char *queue_key(const char *command, const char *comment);

/* `listing` holds {"key", "id", "state", "reason", "start"} for any number of jobs, with the
 * words that squeue prints. A crashed controller gives ids out again, so an id never matches
 * without its key. If only the key is known and several jobs have it, the liveliest is taken. */
void queue_match(json_object *listing, struct job_status *jobs, size_t count);
