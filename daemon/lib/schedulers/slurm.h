/* slurm.h - the calls of backend.h for Slurm, by either route to it: libslurm or its commands. */
#pragma once

#include "schedulers/backend.h"
#include "schedulers/fault.h"

enum {
    /* A request to a dead controller takes MessageTimeout, which large sites raise to a minute. */
    SLURM_DEADLINE_SECONDS = 90,
    SLURM_SLOWEST_QUERY = 30, /* the controller serves the whole site */
};

/* Each leaves a message with its fault, which is never FAULT_LIMIT. The caller owns results. */
struct slurm_route {
    /* As in cluster.h. */
    enum fault (*inventory)(bool reservations, json_object **inventory, struct error *err);
    /* Whether accounts, limits and the site's filters would let the job in. */
    enum fault (*test)(json_object *request, struct error *err);
    /* `blocked` is set if the job is queued but cannot start: for now, or for ever. */
    enum fault (*submit)(const struct job_launch *launch, char id[JOB_ID_SIZE], bool *blocked,
                         struct error *err);
    /* The user's jobs, as in queue.h. */
    enum fault (*list)(json_object **listing, struct error *err);
    /* By id alone, which is safe only for a job that was seen a moment ago. */
    enum fault (*kill)(const char *id, struct error *err);
};

int route_describe(const struct slurm_route *route, json_object *request, struct site *site,
                   struct error *err);
int route_check(const struct slurm_route *route, json_object *request, struct error *err);
/* A job that Slurm accepts although it can never start is withdrawn, and counts as refused. */
enum submit_outcome route_submit(const struct slurm_route *route, const struct job_launch *launch,
                                 char id[JOB_ID_SIZE], struct error *err);
int route_query(const struct slurm_route *route, struct job_status *jobs, size_t count,
                struct error *err);
int route_cancel(const struct slurm_route *route, const struct job_status *jobs, size_t count,
                 struct error *err);
