/* jobs.h - a campaign's jobs, and the files that they found. */
#pragma once

#include "campaign/json.h"
#include "core/decisions/states.h"
#include "store/store.h"

/* See the table of this name for the fields. */
struct job {
    int64_t campaign;
    int id;
    char *key;
    int group;
    json_object *request;
    double cores;
    double allowance; /* NAN without a budget */
    double created;
    enum job_state state;
    char *reason;
    enum job_stop stop;
    char *scheduler_id;
    double expected_start, started, ended; /* NAN until then */
    int64_t journal_offset;
    int ok_runs;
    int suspect;
    json_object *start_event, *begin_event, *end_event;
};

#define AUTO_JOB __attribute__((cleanup(job_clear)))
void job_clear(struct job *job);
/* The caller frees it. */
char *job_directory(const char *campaign_directory, int id);
/* The id in the name of a job's directory, or of one of its runs'. 0 for any other name. */
int job_of_directory(const char *name);

/* Records the intent to submit a job, from its fields up to `created`, and gives it its id. */
void store_add_job(struct store *store, struct job *job);
bool store_job(struct store *store, int64_t campaign, int id, struct job *job);
bool store_job_is_running(struct store *store, int64_t campaign, int id);
void store_save_job(struct store *store, const struct job *job);
int store_last_job(struct store *store, int64_t campaign);
/* The campaign's next job after `after` that has not ended, or 0. */
int store_next_active_job(struct store *store, int64_t campaign, int after);
/* The next campaign after `after` that has such a job, or 0. */
int64_t store_next_campaign_with_jobs(struct store *store, int64_t after);

struct spending {
    double used;      /* core-seconds between the starts and ends of agents, up to now */
    double committed; /* the same with each job's overhead, and a whole allowance for those not
                         ended */
};

struct spending store_spending(struct store *store, int64_t campaign, double now);
/* For each job of the group that has given runs, the newest first, the list of its nodes. */
json_object *store_nodes_used(struct store *store, int64_t campaign, int group);

/* `role` is "program" or "fingerprint", and `description` has sha256. */
void store_add_hash(struct store *store, int64_t campaign, int job, const char *role,
                    const char *path, json_object *description);
json_object *store_hashes(struct store *store, int64_t campaign, int job, const char *role);
