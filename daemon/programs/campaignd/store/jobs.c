#include "store/jobs.h"

#include "campaign/text.h"
#include "campaign/units.h"
#include "core/decisions/allotment.h"
#include "store/query.h"

#include <string.h>

void job_clear(struct job_row *job)
{
    arena_free(&job->arena);
    *job = (struct job_row){0};
}

int job_of_directory(const char *name)
{
    const char *dash = strrchr(name, '-');
    const char *digits = string_starts(name, "job-")           ? name + strlen("job-")
                         : dash && string_starts(dash, "-job") ? dash + strlen("-job")
                                                               : NULL;
    int64_t id = 0;
    return parse_integer(digits, &id) && id > 0 && id < INT32_MAX ? (int)id : 0;
}

int store_last_job(struct store *store, int64_t campaign)
{
    return (int)query_int(store, "SELECT max(id) FROM jobs WHERE campaign_id = ?",
                          ARGUMENTS(INT(campaign)));
}

void store_add_job(struct store *store, struct job_row *job)
{
    job->id = store_last_job(store, job->campaign) + 1;
    execute(store,
            "INSERT INTO jobs (campaign_id, id, key, request_group, request, cores, allowance, "
            "created, state)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'submitting')",
            ARGUMENTS(INT(job->campaign), INT(job->id), TEXT(job->key), INT(job->group),
                      DUMPED(&job->arena, resource_request, &job->request), REAL(job->cores),
                      REAL(job->allowance), REAL(job->created)));
}

bool store_job(struct store *store, int64_t campaign, int id, struct job_row *job)
{
    return query_record(
        job_row, job, &job->arena, store,
        "SELECT campaign_id, id, key, request_group, request, cores, allowance,"
        " created, state, reason, stop, scheduler_id, expected_start,"
        " started, ended, journal_offset, ok_runs, suspect, start_event, begin_event, end_event"
        " FROM jobs WHERE campaign_id = ? AND id = ?",
        ARGUMENTS(INT(campaign), INT(id)));
}

bool store_job_is_running(struct store *store, int64_t campaign, int id)
{
    return query_int(store, "SELECT state = 'running' FROM jobs WHERE campaign_id = ? AND id = ?",
                     ARGUMENTS(INT(campaign), INT(id)));
}

void store_save_job(struct store *store, const struct job_row *job)
{
    AUTO_ARENA struct arena arena = {0};
    store_tell_watcher(store, job->campaign);
    execute(store,
            "UPDATE jobs SET request = ?, cores = ?,"
            " state = ?, reason = ?, stop = ?, scheduler_id = ?, expected_start = ?,"
            " started = ?, ended = ?, journal_offset = ?, ok_runs = ?, suspect = ?,"
            " start_event = ?, begin_event = ?, end_event = ? WHERE campaign_id = ? AND id = ?",
            ARGUMENTS(DUMPED(&arena, resource_request, &job->request), REAL(job->cores),
                      TEXT(job_state_names[job->state]), TEXT(job->reason),
                      TEXT(job_stop_names[job->stop]), TEXT(job->scheduler_id),
                      REAL(job->expected_start), REAL(job->started), REAL(job->ended),
                      INT(job->journal_offset), INT(job->ok_runs), INT(job->suspect),
                      DUMPED(&arena, start_event, job->start),
                      DUMPED(&arena, begin_event, job->begin), DUMPED(&arena, end_event, job->end),
                      INT(job->campaign), INT(job->id)));
}

int store_next_active_job(struct store *store, int64_t campaign, int after)
{
    return (int)query_int(store,
                          "SELECT min(id) FROM jobs INDEXED BY active_jobs WHERE ended IS NULL AND "
                          "campaign_id = ? AND id > ?",
                          ARGUMENTS(INT(campaign), INT(after)));
}

int64_t store_next_campaign_with_jobs(struct store *store, int64_t after)
{
    return query_int(store,
                     "SELECT min(campaign_id) FROM jobs INDEXED BY active_jobs WHERE ended IS NULL "
                     "AND campaign_id > ?",
                     ARGUMENTS(INT(after)));
}

struct spending store_spending(struct store *store, int64_t campaign, double now)
{
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT total(cores * max(coalesce(ended, ?2) - started, 0)),"
                    " total(CASE WHEN ended IS NULL THEN allowance ELSE cores * (max(ended - "
                    "started, 0) + ?3) END)"
                    " FROM jobs WHERE campaign_id = ?1",
                    ARGUMENTS(INT(campaign), REAL(now), REAL(JOB_OVERHEAD_SECONDS)));
    struct spending spending = {0};
    if (query_next(&query)) {
        spending.used = take_real(&query);
        spending.committed = take_real(&query);
    }
    return spending;
}

struct start_event_list store_starts(struct store *store, struct arena *arena, int64_t campaign,
                                     int group)
{
    return query_records(
        start_event, arena, store,
        "SELECT start_event FROM jobs WHERE campaign_id = ? AND request_group = ? AND "
        "ok_runs > 0 ORDER BY id DESC",
        ARGUMENTS(INT(campaign), INT(group)));
}

void store_add_hash(struct store *store, const struct job_row *job, const char *role,
                    const char *path, const char *sha256, const char *description)
{
    execute(store, "INSERT OR IGNORE INTO hashes VALUES (?, ?, ?, ?, ?, ?)",
            ARGUMENTS(INT(job->campaign), INT(job->id), TEXT(role), TEXT(path), TEXT(sha256),
                      TEXT(description)));
}

#define HASHES(role)                                                                               \
    " FROM hashes WHERE campaign_id = ? AND job = ? AND role = '" role "' ORDER BY rowid"

struct program_hash_list store_programs(struct store *store, struct arena *arena, int64_t campaign,
                                        int job)
{
    return query_records(program_hash, arena, store, "SELECT description" HASHES("program"),
                         ARGUMENTS(INT(campaign), INT(job)));
}

struct fingerprint_list store_fingerprints(struct store *store, struct arena *arena,
                                           int64_t campaign, int job)
{
    return query_records(fingerprint, arena, store, "SELECT path, sha256" HASHES("fingerprint"),
                         ARGUMENTS(INT(campaign), INT(job)));
}

void store_reserve_job(struct store *store, int64_t campaign, int job, const char *reason,
                       double now)
{
    execute(store,
            "INSERT INTO jobs (campaign_id, id, key, request_group, request, cores, created, ended,"
            " state, reason) VALUES (?1, ?2, '', 0, '{}', 0, ?3, ?3, 'cancelled', ?4)",
            ARGUMENTS(INT(campaign), INT(job), REAL(now), TEXT(reason)));
}
