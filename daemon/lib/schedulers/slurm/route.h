/* route.h - the two ways to Slurm's controller: libslurm, and Slurm's commands. */
#pragma once

#include "model/scheduler.h"
#include "schedulers/slurm/protocol.h"

/* A request to a dead controller takes MessageTimeout, which large sites raise to a minute. */
enum { SLURM_DEADLINE_SECONDS = 90 };

/* Each leaves a message with its fault, which is never FAULT_LIMIT. Results start as {0}. A
 * request has its sizes, and no empty text. */
struct slurm_route {
    enum fault (*inventory)(bool reservations, struct arena *arena,
                            struct slurm_inventory *inventory, struct error *err);
    /* Whether accounts, limits and the site's filters would let the job in. */
    enum fault (*test)(const struct resource_request *request, struct error *err);
    /* `blocked` is set if the job is queued but cannot start: for now, or for ever. */
    enum fault (*submit)(const struct job_launch *launch, char id[JOB_ID_SIZE], bool *blocked,
                         struct error *err);
    enum fault (*list)(struct arena *arena, struct slurm_job_list *jobs, struct error *err);
    /* By id alone, which is safe only for a job that was seen a moment ago. */
    enum fault (*kill)(const char *id, struct error *err);
};

extern const struct slurm_route libslurm_route, sbatch_route;

/* Fails unless campaign-slurm is there and can read Slurm's configuration. Asks no controller. */
int libslurm_greet(struct error *err);
