/* jobs.h - a campaign's jobs, and the files that they found. */
#pragma once

#include "campaign/jobfiles.h"
#include "core/decisions/states.h"
#include "model/stored.h"
#include "store/store.h"

#define AUTO_JOB __attribute__((cleanup(job_clear)))
void job_clear(struct job_row *job);
/* The id in the name of a job's directory, or of one of its runs'. 0 for any other name. */
int job_of_directory(const char *name);

/* Records the intent to submit a job, from its fields up to `created`, and gives it its id. */
void store_add_job(struct store *store, struct job_row *job);
bool store_job(struct store *store, int64_t campaign, int id, struct job_row *job);
bool store_job_is_running(struct store *store, int64_t campaign, int id);
void store_save_job(struct store *store, const struct job_row *job);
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
/* How each job of the group that has given runs has started, the newest first. */
struct start_event_list store_starts(struct store *store, struct arena *arena, int64_t campaign,
                                     int group);

/* `role` is "program" or "fingerprint", and `description` the JSON of such a record. */
void store_add_hash(struct store *store, const struct job_row *job, const char *role,
                    const char *path, const char *sha256, const char *description);
struct program_hash_list store_programs(struct store *store, struct arena *arena, int64_t campaign,
                                        int job);
struct fingerprint_list store_fingerprints(struct store *store, struct arena *arena,
                                           int64_t campaign, int job);

/* Records an ended job that did nothing, so that no later one gets its number or a lower one. */
void store_reserve_job(struct store *store, int64_t campaign, int job, const char *reason,
                       double now);
