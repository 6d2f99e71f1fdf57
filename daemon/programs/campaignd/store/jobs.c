#include "store/jobs.h"

#include "campaign/text.h"
#include "campaign/units.h"
#include "core/decisions/allotment.h"
#include "store/query.h"

#include <stdlib.h>
#include <string.h>

void job_clear(struct job *job)
{
    free(job->key);
    json_object_put(job->request);
    free(job->reason);
    free(job->scheduler_id);
    json_object_put(job->start_event);
    json_object_put(job->begin_event);
    json_object_put(job->end_event);
    *job = (struct job){0};
}

char *job_directory(const char *campaign_directory, int id)
{
    return xformat("%s/job-%d", campaign_directory, id);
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

void store_add_job(struct store *store, struct job *job)
{
    job->id = store_last_job(store, job->campaign) + 1;
    execute(store,
            "INSERT INTO jobs (campaign_id, id, key, request_group, request, cores, allowance, "
            "created, state)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'submitting')",
            ARGUMENTS(INT(job->campaign), INT(job->id), TEXT(job->key), INT(job->group),
                      JSON(job->request), REAL(job->cores), REAL(job->allowance),
                      REAL(job->created)));
}

bool store_job(struct store *store, int64_t campaign, int id, struct job *job)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT key, request_group, request, cores, allowance,"
        " created, state, reason, stop, scheduler_id, expected_start,"
        " started, ended, journal_offset, ok_runs, suspect, start_event, begin_event, end_event"
        " FROM jobs WHERE campaign_id = ? AND id = ?",
        ARGUMENTS(INT(campaign), INT(id)));
    if (!query_next(&query))
        return false;
    job->campaign = campaign;
    job->id = id;
    job->key = take_text(&query);
    job->group = take_int(&query);
    job->request = take_json(&query);
    job->cores = take_real(&query);
    job->allowance = take_real(&query);
    job->created = take_real(&query);
    job->state = take_name(&query, job_state_names, JOB_STATE_COUNT);
    job->reason = take_text(&query);
    job->stop = take_name(&query, job_stop_names, JOB_STOP_COUNT);
    job->scheduler_id = take_text(&query);
    job->expected_start = take_real(&query);
    job->started = take_real(&query);
    job->ended = take_real(&query);
    job->journal_offset = take_int64(&query);
    job->ok_runs = take_int(&query);
    job->suspect = take_int(&query);
    job->start_event = take_json(&query);
    job->begin_event = take_json(&query);
    job->end_event = take_json(&query);
    return true;
}

bool store_job_is_running(struct store *store, int64_t campaign, int id)
{
    return query_int(store, "SELECT state = 'running' FROM jobs WHERE campaign_id = ? AND id = ?",
                     ARGUMENTS(INT(campaign), INT(id)));
}

void store_save_job(struct store *store, const struct job *job)
{
    store_tell_watcher(store, job->campaign);
    execute(store,
            "UPDATE jobs SET request = ?, cores = ?,"
            " state = ?, reason = ?, stop = ?, scheduler_id = ?, expected_start = ?,"
            " started = ?, ended = ?, journal_offset = ?, ok_runs = ?, suspect = ?,"
            " start_event = ?, begin_event = ?, end_event = ? WHERE campaign_id = ? AND id = ?",
            ARGUMENTS(JSON(job->request), REAL(job->cores), TEXT(job_state_names[job->state]),
                      TEXT(job->reason), TEXT(job_stop_names[job->stop]), TEXT(job->scheduler_id),
                      REAL(job->expected_start), REAL(job->started), REAL(job->ended),
                      INT(job->journal_offset), INT(job->ok_runs), INT(job->suspect),
                      JSON(job->start_event), JSON(job->begin_event), JSON(job->end_event),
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

json_object *store_nodes_used(struct store *store, int64_t campaign, int group)
{
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT start_event FROM jobs WHERE campaign_id = ? AND request_group = ? AND "
                    "ok_runs > 0 ORDER BY id DESC",
                    ARGUMENTS(INT(campaign), INT(group)));
    json_object *lists = json_object_new_array();
    while (query_next(&query)) {
        AUTO_JSON json_object *event = take_json(&query);
        list_add(lists, json_object_get(field(event, "nodes")));
    }
    return lists;
}

void store_add_hash(struct store *store, int64_t campaign, int job, const char *role,
                    const char *path, json_object *description)
{
    const char *sha256 = field_text(description, "sha256");
    execute(store, "INSERT OR IGNORE INTO hashes VALUES (?, ?, ?, ?, ?, ?)",
            ARGUMENTS(INT(campaign), INT(job), TEXT(role), TEXT(path), TEXT(sha256),
                      JSON(description)));
}

json_object *store_hashes(struct store *store, int64_t campaign, int job, const char *role)
{
    AUTO_QUERY struct query query = query_start(store,
                                                "SELECT description FROM hashes WHERE campaign_id "
                                                "= ? AND job = ? AND role = ? ORDER BY rowid",
                                                ARGUMENTS(INT(campaign), INT(job), TEXT(role)));
    json_object *descriptions = json_object_new_array();
    while (query_next(&query))
        list_add(descriptions, take_json(&query));
    return descriptions;
}
