/* job.h - one job, from its claim to the `end` in its journal, and the state its parts share. */
#pragma once

#include "agent/identity/ledger.h"
#include "agent/job/lease.h"
#include "agent/output/journal.h"
#include "agent/process/supervisor.h"
#include "agent/ranks/census.h"
#include "model/profiling.h"

struct job {
    char *directory;
    char *executable; /* this program */
    char *node;
    char *cpu_mask;
    int cpu_count;
    const char *slurm_job; /* NULL in a local job */

    struct leases leases;
    int number;
    double cores;
    double duration;
    bool shortened; /* a later job could have more time */
    const char *runs_directory;
    struct limits limits; /* the submitter's */

    struct journal journal;
    struct supervisor supervisor;
    struct census_reader ranks;
    int launches;

    struct setup *setups;
    struct mpi_cache *mpi;
    struct ledgers ledgers;
    TABLE_OF(, struct profiler_choice) profilers; /* those checked so far */
    struct arena arena;
    int recipes_kept;

    double outage_since; /* when Slurm began to fail every run; else 0 */
    struct error outage;

    bool failed;   /* it cannot go on */
    char *trouble; /* what went wrong, for `end` */
};

/* `campaign-agent job [--detach] DIRECTORY`. Returns the exit status. */
int job_main(const char *directory, bool detach);

/* Ends the job after the run at hand. */
void job_fail(struct job *job, const struct error *cause);
/* Journals that a configuration cannot run at all. `output` may be NULL. */
void job_abandon(struct job *job, struct lease *lease, const char *error, const char *output);
/* Journals a warning, unless the configuration has had it in this job. */
void job_warn(struct job *job, struct lease *lease, const char *code, const char *message);
/* The same for one that is about all configurations, unless the job has given that message. */
void job_warn_of_campaign(struct job *job, const char *code, const char *message);

/* The reason for the journal's `end` if the job is to start nothing more, else NULL. */
const char *job_reason_to_end(struct job *job);
/* A sentence on what was cut although it had the job to itself. The caller frees it. */
char *job_explain_misfit(const struct job *job, const char *what);
/* Adds the other way out to a sentence on a change and its remedy. The caller frees it. */
char *job_explain_change(const struct job *job, const char *sentence);

/* Whether a task that did not succeed has only suffered the end of the job. */
bool job_was_signalled(struct job *job, const struct ending *ending);
