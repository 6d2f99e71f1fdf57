/* backend.h - where jobs run.
 * Every call may block, up to a deadline of its own, and is safe in any thread. The daemon
 * makes them off its loop. Back ends keep no state. */
#pragma once

#include "campaign/json.h"
#include "core/definition/site.h"

struct job_launch {
    const char *key;          /* unique for all time; finds the job if its id is lost */
    const char *name;         /* for people who look at the queue */
    const char *directory;    /* holds the plan */
    const char *agent;        /* the program to start there */
    json_object *request;     /* see docs/job-files.md */
    char *const *environment; /* already free of any parent job's variables */
};

enum submit_outcome {
    SUBMIT_ACCEPTED,
    SUBMIT_REFUSED,   /* it can never run */
    SUBMIT_LATER,     /* not accepted, but may be: a submit limit, a controller that is down */
    SUBMIT_UNCERTAIN, /* no answer: only a query for the key can tell */
};

enum job_presence { PRESENCE_ABSENT, PRESENCE_PENDING, PRESENCE_RUNNING, PRESENCE_ENDED };

enum { JOB_ID_SIZE = 96 };

struct job_status {
    /* Given by the caller. An empty id is filled in if the key finds the job. */
    const char *key;
    const char *directory;
    char id[JOB_ID_SIZE];
    bool unwanted; /* for `cancel` */
    /* Answered by the back end. */
    enum job_presence presence;
    bool cancelled;        /* it was ended by a person's command */
    char state[32];        /* the scheduler's own word, such as TIMEOUT; may be empty */
    char reason[128];      /* why it is pending; may be empty */
    double expected_start; /* Unix time; NAN if unknown */
};

struct backend {
    const char *name; /* the value of `scheduler` */
    bool one_at_a_time;
    double slowest_query; /* seconds between queries, once nothing changes */

    /* Reads the request's partition, constraint, reservation and excluded nodes alone.
     * ERROR_INVALID if they are wrong, ERROR_UNAVAILABLE if the scheduler does not answer. */
    int (*describe)(json_object *request, struct site *site, struct error *err);
    /* Asks whether the request could ever run, and submits nothing. Errors as above. */
    int (*check)(json_object *request, struct error *err);
    /* Leaves a message unless the job is accepted. */
    enum submit_outcome (*submit)(const struct job_launch *launch, char id[JOB_ID_SIZE],
                                  struct error *err);
    /* One question to the scheduler for all jobs. A job matches by its key and its id. */
    int (*query)(struct job_status *jobs, size_t count, struct error *err);
    /* Ends those that are unwanted, and their runs. One that is gone is no error. */
    int (*cancel)(const struct job_status *jobs, size_t count, struct error *err);
};

/* NULL for an unknown name. */
const struct backend *backend_find(const char *name);
/* What `scheduler: auto` means here: local unless Slurm is configured; then libslurm, or sbatch if
 * campaign-slurm cannot serve. The note's message says what the user should know of the choice, or
 * is empty. */
const struct backend *backend_default(struct error *note);
