/* output.h - read what Slurm's commands print. Anything else there, such as a banner from a
 * site's wrapper, is passed over. No I/O. */
#pragma once

#include "schedulers/backend.h"

/* Control characters set the fields apart, as paths, comments and reasons hold all others. */
#define SQUEUE_FORMAT "\036%A\037%T\037%S\037%r\037%o\037%k\037"

/* From squeue with SQUEUE_FORMAT and times in seconds, to the listing of queue.h. */
json_object *output_jobs(const char *output);
/* From `sbatch --parsable`. False if there is no id. */
bool output_job_id(const char *output, char id[JOB_ID_SIZE]);

/* From `scontrol --oneliner show`, to the lists of cluster.h. */
json_object *output_partitions(const char *output);
json_object *output_nodes(const char *output);
json_object *output_reservations(const char *output);
