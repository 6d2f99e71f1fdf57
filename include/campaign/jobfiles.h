/* jobfiles.h - the files through which the daemon and an agent talk: see docs/job-files.md. */
#pragma once

#include "campaign/arena.h"
#include "campaign/error.h"

struct claim;    /* see model/job_files.h */
struct identity; /* see model/identity.h */
struct run;      /* see model/run.h */

enum { JOB_FILES_VERSION = 1 };

#define JOB_PLAN "plan.jsonl"
#define JOB_CONTROL "control.json"
#define JOB_CLAIM "claim.json"
#define JOB_JOURNAL "journal.jsonl"
#define JOB_STDOUT "stdout.log"
#define JOB_STDERR "stderr.log"
#define JOB_FILES "files.log"
#define JOB_LOG "job.log"

/* Below the work directory: the copies of what campaigns measure, each named after its hash. */
#define COPIES "copies"
/* Below that. */
#define REMEMBERED_HASHES "hashes"

/* The caller frees each. A run's own is named after the numbers that it ran with. */
char *job_directory(const char *campaign_directory, int id);
char *run_directory(const char *runs_directory, const struct run *run, int job);

/* Creates the job's claim with these contents. Returns 1, 0 if it exists already, or -1. */
int claim_take(const char *job_directory, const struct claim *claim, struct error *err);
/* ERROR_NOT_FOUND if nobody has claimed the job, and ERROR_INVALID if the claim is damaged. */
int claim_read(const char *job_directory, struct claim *claim, struct arena *arena,
               struct error *err);

/* "HOST/BOOT/PID/START", which no other process ever has; NULL if it has exited. */
char *process_identity(int pid);

/* An identity's `metrics`, from a spec's, and its id. The caller frees each. */
char *identity_hash_metrics(const char *metrics_text);
char *identity_id(const struct identity *identity);
