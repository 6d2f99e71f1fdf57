/* output.h - read what Slurm's commands print, and find our jobs in its queue. Anything else there,
 * such as a banner from a site's wrapper, is passed over. No I/O. */
#pragma once

#include "model/scheduler.h"
#include "schedulers/slurm/protocol.h"

/* Control characters set the fields apart, as paths, comments and reasons hold all others. */
#define SQUEUE_FORMAT "\036%A\037%T\037%S\037%r\037%o\037%k\037"

/* From squeue with SQUEUE_FORMAT and times in seconds. */
struct slurm_job_list output_jobs(const char *output, struct arena *arena);
/* From `sbatch --parsable`. NULL if there is no id. */
const char *output_job_id(const char *output, struct arena *arena);

/* From `scontrol --oneliner show`: adds the partitions, nodes and reservations that it has. */
void output_inventory(const char *output, struct arena *arena, struct slurm_inventory *inventory);

/* The key in the name of a job's script, as a site's filter or the user may replace the comment;
 * or else the comment. Either may be NULL. */
const char *queue_key(const char *command, const char *comment, struct arena *arena);

/* A crashed controller gives ids out again, so an id never matches without its key. If only the
 * key is known and several jobs have it, the liveliest is taken. */
void queue_match(struct slurm_job_list listing, struct job_status *jobs, size_t count);
