/* command.h - from a request to sbatch's command line. No I/O.
 * From weakest to strongest: our defaults, the script's #SBATCH lines, the request's keys, and
 * its `options`. */
#pragma once

#include "model/scheduler.h"

struct sbatch_command {
    struct strings words; /* "sbatch" and its options */
    struct text header;   /* the start of the job's script, with the #SBATCH lines that stand */
};

#define AUTO_COMMAND __attribute__((cleanup(sbatch_command_free)))

struct sbatch_command sbatch_command(const struct job_launch *launch);
void sbatch_command_free(struct sbatch_command *command);

/* The path of job.log, as --output wants it. The caller frees it. */
char *slurm_log_pattern(const char *directory);
