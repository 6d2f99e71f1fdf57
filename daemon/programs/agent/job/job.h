/* job.h - the state that the parts of one job share, and what any of them may report. */
#pragma once

#include "agent/identity/ledger.h"
#include "agent/job/lease.h"
#include "agent/output/harvest.h"
#include "agent/process/supervisor.h"
#include "agent/ranks/records.h"
#include "model/profiling.h"
#include "model/scheduler.h"

struct job {
    struct arena arena; /* for what is made once in a job, or once for a configuration */
    const char *directory;
    char *executable; /* this program */
    const char *node;
    const char *cpu_mask;
    int cpu_count;
    const struct scheduler *scheduler; /* NULL unless one has given the job its nodes */
    const char *scheduler_id;
    struct job_allocation allocation;

    struct plan_header plan; /* with the cores and the duration that the job really has */
    struct leases leases;
    struct limits limits; /* the submitter's */

    struct journal journal;
    struct supervisor supervisor;
    struct rank_files ranks;
    int launches;
    struct harvest_memory result_files;

    struct setup *setups;
    struct mpi_cache mpi;
    struct ledgers ledgers;
    TABLE_OF(, struct profiler_choice) profilers; /* those done so far */
    int weight_of_recipes;

    double outage_since; /* when the cluster began to fail every run; else 0 */
    struct error outage;

    struct text_set optional_misses; /* that its journal has told of */
    bool is_unmatched;               /* a run has lacked what none has had, so it starts no other */

    bool failed;         /* it cannot go on */
    const char *trouble; /* what went wrong, for `end` */
};

/* Ends the job after the run at hand. */
void job_fail(struct job *job, const struct error *cause);
/* Journals that a configuration cannot run at all. `output` may be NULL. */
void job_abandon(struct job *job, struct lease *lease, const char *error, const char *output);
/* Journals a warning, unless the configuration has had it in this job. */
void job_warn(struct job *job, struct lease *lease, const char *code, const char *message);
/* The same for one that is about all configurations, unless the job has given that message. */
void job_warn_of_campaign(struct job *job, const char *code, const char *message);

/* END_NONE unless the job is to start nothing more. */
enum end_reason job_reason_to_end(struct job *job);
/* A sentence on what was cut although it had the job to itself. The caller frees it. */
char *job_explain_misfit(const struct job *job, const char *what);
/* Adds the other way out to a sentence on a change and its remedy. The caller frees it. */
char *job_explain_change(const struct job *job, const char *sentence);

/* Whether a task that did not succeed has only suffered the end of the job. */
bool job_was_signalled(struct job *job, const struct ending *ending);
