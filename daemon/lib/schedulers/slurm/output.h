/* output.h - read what Slurm's commands print. Anything else there, such as a banner from a
 * site's wrapper, is passed over. No I/O. */
#pragma once

#include "schedulers/slurm/protocol.h"

/* Control characters set the fields apart, as paths, comments and reasons hold all others. */
#define SQUEUE_FORMAT "\036%A\037%T\037%S\037%r\037%o\037%k\037"

/* From squeue with SQUEUE_FORMAT and times in seconds. */
struct slurm_job_list output_jobs(const char *output, struct arena *arena);
/* From `sbatch --parsable`. NULL if there is no id. */
const char *output_job_id(const char *output, struct arena *arena);

/* From `scontrol --oneliner show`: adds the partitions, nodes and reservations that it has. */
void output_inventory(const char *output, struct arena *arena, struct slurm_inventory *inventory);
