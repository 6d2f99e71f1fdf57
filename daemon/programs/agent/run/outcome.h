/* outcome.h - a run in progress, as its steps share it, and what their endings make of it. */
#pragma once

#include "agent/job/recipe.h"

struct active_run {
    struct job *job;
    struct lease *lease;
    struct recipe *recipe;
    enum run_kind kind;
    int repetition, attempt;
    char *directory; /* its own, which it may not need */
    double started;
    pid_t keeper;

    enum run_outcome outcome;
    enum ending_kind cut; /* what interrupted it */
    bool in_outage;       /* see outage.h */
    struct error failure;
    char *failure_output;
    struct excerpt output, errors;
    struct findings findings;
    json_object *details;

    /* Of a profiled run: see profile.h. */
    char *const *profiled_command; /* in place of each rank's */
    bool profiler_starts_ranks;
    double profile_timeout;
    json_object *digest;
};

/* A process in the run's directory and environment, with the job's logs and the run's time-out. */
struct task run_task(const struct active_run *run, const char *path, char *const *argv);

/* The run's output is that of the step at hand from here on. */
void run_begin_output(struct active_run *run);
void run_extend_output(struct active_run *run);

/* The first failure stands. */
void run_fail(struct active_run *run, enum run_outcome outcome, const struct error *cause);
/* Cancels the Slurm steps that a process which ended so may have left. */
void run_end_steps(struct active_run *run, const struct ending *ending);
/* Takes in how one step ended, and returns whether it succeeded. */
bool run_conclude(struct active_run *run, const char *what, struct ending *ending);
/* The same for the command. `failure`, unless NULL, says what failed within it, whatever its
 * status. */
bool run_conclude_command(struct active_run *run, const char *failure, struct ending *ending);
