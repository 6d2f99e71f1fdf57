/* scheduler.h - where jobs run: the one interface to a scheduler, and the list of those linked in.
 * Schedulers keep no state. A call may block, up to a deadline of its own, and is safe in any
 * thread. Ask what a scheduler can do, never what it is called. */
#pragma once

#include "campaign/text.h"
#include "model/doctor.h"
#include "model/request.h"

struct scheduler;

/* ---- For the planner ---- */

/* One thing that a job script's header, or a list of options, asks for. */
struct directive {
    const char *key;     /* the size, or key of the request, that says the same; or NULL */
    const char *value;   /* of that key; without one, the whole option, to be passed on */
    const char *refusal; /* why no campaign may ask for it, or NULL */
    size_t start;        /* where the script has it */
};
LIST_OF(directive_list, struct directive);

/* Both checks fail with ERROR_INVALID if the request is wrong, and with ERROR_UNAVAILABLE if the
 * scheduler does not answer. */
struct planner_side {
    /* Reads the request's partition, constraint, reservation and excluded nodes alone. */
    int (*survey)(const struct scheduler *self, const struct resource_request *request,
                  struct arena *arena, struct site *site, struct error *err);
    /* Asks whether the request could ever run, and submits nothing. NULL if all can. */
    int (*check)(const struct scheduler *self, const struct resource_request *request,
                 struct error *err);
    /* Reads the script's header, or with no script the options. May be NULL. No I/O. */
    struct directive_list (*read_directives)(const char *script, struct texts options,
                                             struct arena *arena);
};

/* ---- For the daemon ---- */

struct job_launch {
    const char *key;       /* unique for all time; finds the job if its id is lost */
    const char *name;      /* for people who look at the queue */
    const char *directory; /* holds the plan */
    const char *agent;     /* the program to start there */
    const struct resource_request *request;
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
    /* Answered by the scheduler. */
    enum job_presence presence;
    bool cancelled;        /* it was ended by a person's command */
    char state[32];        /* the scheduler's own word, such as TIMEOUT; may be empty */
    char reason[128];      /* why it is pending; may be empty */
    double expected_start; /* Unix time; NAN if unknown */
};

/* An end that the job did not choose. */
struct mishap {
    const char *state;
    const char *log; /* words in the job's log that show it whatever the state; or NULL */
    const char *cause;
    bool fails_runs; /* that are not at fault */
    bool out_of_memory;
};

struct daemon_side {
    /* Leaves a message unless the job is accepted. */
    enum submit_outcome (*submit)(const struct scheduler *self, const struct job_launch *launch,
                                  char id[JOB_ID_SIZE], struct error *err);
    /* One question to the scheduler for all jobs. A job matches by its key and its id. */
    int (*query)(const struct scheduler *self, struct job_status *jobs, size_t count,
                 struct error *err);
    /* Ends those that are unwanted, and their runs. One that is gone is no error. */
    int (*cancel)(const struct scheduler *self, const struct job_status *jobs, size_t count,
                  struct error *err);
    /* Copies an environment, so that commands in it reach the daemon's cluster. May be NULL. */
    void (*connect)(char *const *environment, struct strings *result);
    double slowest_query;         /* seconds between queries, once nothing changes */
    const struct mishap *mishaps; /* the first that fits counts; ends with {0}; or NULL */
    /* Its states, if it has them, for a job that has ended well, and one put back in the queue. */
    const char *completed, *requeued;
};

/* ---- For the agent, within a job ---- */

enum job_variable {
    VARIABLE_JOB,  /* the job's id; a process that has it is within a job */
    VARIABLE_NODE, /* this node's name */
    VARIABLE_RANK, /* and the next two: in the ranks that the scheduler's own launcher starts */
    VARIABLE_WORLD_SIZE,
    VARIABLE_LOCAL_RANK,
    VARIABLE_COUNT,
};

/* What a job has been given. */
struct job_allocation {
    const char *cluster; /* a name that tells it from any other */
    struct texts nodes;  /* may be empty */
    double cpus;         /* on all nodes together; 0 if unknown */
};

enum outage {
    OUTAGE_NONE,
    OUTAGE_PASSING,    /* the allocation is intact */
    OUTAGE_ALLOCATION, /* this job can run nothing more */
};

/* How a line of a launcher's errors starts, and what else it holds, if the cluster is at fault. */
struct outage_sign {
    const char *start, *detail;
    enum outage outage;
};

/* Only `allocation` and the job's variable are needed. */
struct agent_side {
    const char *variables[VARIABLE_COUNT];
    struct job_allocation (*allocation)(struct arena *arena);
    /* Whether a submitter's variable describes their own job, so that ours must not inherit it. */
    bool (*describes_job)(const char *name, struct named_text_list environment);
    /* Sets the variables from which an mpirun learns how many ranks each node takes. */
    void (*offer_slots)(int nodes, int ranks_per_node, struct strings *variables);
    /* Ends the ranks that have outlived their launcher, and succeeds only if there were none.
     * ERROR_NOT_FOUND if it is no use to try again. */
    int (*cancel_steps)(const char *job_id, char *const *environment, struct error *err);
    const struct outage_sign *outages; /* ends with one that has no start */
};

/* ---- The whole ---- */

/* What `scheduler: auto` means here, and what the user should know of that. */
struct scheduler_choice {
    const struct scheduler *scheduler;
    const char *warning; /* the code of the note, or NULL if there is none */
    struct error note;
};

struct scheduler {
    const char *name;  /* the value of `scheduler` */
    const char *title; /* for sentences */
    int order;         /* in lists of names, and in being asked to `detect` */

    /* Jobs get nodes of a cluster by a request, side by side. If not, they run on the daemon's
     * machine, one at a time, and there is no agent's side. */
    bool allocates;
    const char *launcher;                /* the kind that `launcher: auto` means */
    const struct scheduler *for_scripts; /* takes its place if a request has a script or options */

    const struct planner_side *planner;
    const struct daemon_side *daemon;
    const struct agent_side *agent;

    /* Sets the choice's scheduler if this machine has it. May be NULL. */
    void (*detect)(const struct scheduler *self, struct scheduler_choice *choice);
    /* The doctor's check of this name. May be NULL. */
    void (*examine)(const struct scheduler *self, struct examination *examination);
};

/* Defines NAME_scheduler, and lists it in every program that links it: SCHEDULER(pbs) = {...}; */
#define SCHEDULER(name)                                                                            \
    extern const struct scheduler name##_scheduler;                                                \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        scheduler_register(&name##_scheduler);                                                     \
    }                                                                                              \
    const struct scheduler name##_scheduler
void scheduler_register(const struct scheduler *scheduler);

/* In their order, up to a NULL. The names start with "auto". */
extern const struct scheduler *schedulers[];
extern const char *scheduler_names[];
#define FOR_EACH_SCHEDULER(each)                                                                   \
    for (const struct scheduler **(each) = schedulers; *(each); (each)++)

/* NULL for an unknown name. */
const struct scheduler *scheduler_find(const char *name);
/* Whether the scheduler of this name is known, and allocates nodes. */
bool scheduler_allocates(const char *name);
/* The one to suggest for a cluster, or the one for this machine. */
const struct scheduler *scheduler_first(bool allocates);
/* The first that is detected, or else that of this machine. It blocks. */
struct scheduler_choice scheduler_choose(void);
/* The one in whose job a process with this environment is, or NULL. */
const struct scheduler *scheduler_around(char *const *environment);
/* Lends the value of the first scheduler's that is set, or NULL. */
const char *scheduler_variable(char *const *environment, enum job_variable variable);

/* What a job's last state and the end of its log, which may be NULL, tell; or NULL. No I/O. */
const struct mishap *scheduler_mishap(const struct scheduler *scheduler, const char *state,
                                      const char *log);
