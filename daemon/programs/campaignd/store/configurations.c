#include "store/configurations.h"

#include "stats/allocations.h"
#include "store/builds.h"
#include "store/query.h"
#include "store/runs.h"

#include <math.h>
#include <stdlib.h>

#define NEEDS_RUNS "standing IN ('open', 'profiling')"
#define SELECT_CONFIGURATIONS                                                                      \
    "SELECT position, name, request_group, build, series, reference, ranking, scale, rule_runs,"   \
    " rule_precision, rule_spread, rule_raced, warmups, cores, starved,"                           \
    " goal, standing, job, done, attempt, failures, longest, lost_jobs,"                           \
    " goes_first, failed_runs, busy, jobs, last_job, failed_run, error, error_output,"             \
    " profiles, profiled, profile_failures, identity, apart_until, changed"                        \
    " FROM configurations"

void configuration_row_clear(struct configuration_row *row)
{
    free(row->name);
    free(row->error);
    free(row->error_output);
    free(row->identity);
    free(row->changed);
    *row = (struct configuration_row){0};
}

void configuration_rows_clear(struct configuration_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        configuration_row_clear(&rows->items[i]);
    free(rows->items);
}

void configuration_row_blame(struct configuration_row *row, const char *error, const char *output,
                             int64_t run)
{
    free(row->error);
    free(row->error_output);
    row->error = xstrdup(error);
    row->error_output = xstrdup(output && *output ? output : NULL);
    row->failed_run = run;
}

void configuration_row_set_changed(struct configuration_row *row, const char *path)
{
    free(row->changed);
    row->changed = xstrdup(path);
}

static void take_row(struct query *query, struct configuration_row *row)
{
    row->position = take_int(query);
    row->name = take_text(query);
    row->group = take_int(query);
    row->build = take_int(query);
    row->series = take_int(query);
    row->reference = take_int(query);
    row->ranking = take_int(query);
    row->scale = take_real(query);
    row->rule.runs = take_int(query);
    row->rule.precision = take_real(query);
    row->rule.spread = take_int(query);
    row->rule.raced = take_int(query);
    row->warmups = take_int(query);
    row->cores = take_real(query);
    row->starved = take_int(query);
    row->goal = take_int(query);
    row->state = take_name(query, progress_state_names, PROGRESS_STATE_COUNT);
    row->job = take_int(query);
    row->progress.done = take_int(query);
    row->progress.attempt = take_int(query);
    row->progress.failures = take_int(query);
    row->progress.longest = take_real(query);
    row->lost_jobs = take_int(query);
    row->goes_first = take_int(query);
    row->failed_runs = take_int(query);
    row->busy = take_real(query);
    row->jobs = take_int(query);
    row->last_job = take_int(query);
    row->failed_run = take_int64(query);
    row->error = take_text(query);
    row->error_output = take_text(query);
    row->progress.profiles = take_int(query);
    row->progress.profiled = take_int(query);
    row->progress.profile_failures = take_int(query);
    row->identity = take_text(query);
    row->apart_until = take_int64(query);
    row->changed = take_text(query);
}

static struct configuration_rows take_rows(struct query *query)
{
    struct configuration_rows rows = {0};
    while (query_next(query)) {
        rows.items = xgrow(rows.items, rows.count, sizeof *rows.items);
        take_row(query, &rows.items[rows.count++]);
    }
    return rows;
}

void store_add_configuration(struct store *store, int64_t campaign, int position,
                             json_object *entry, const char *spec)
{
    struct rule rule = rule_from_json(entry);
    execute(store,
            "INSERT INTO configurations (campaign_id, position, name, key, request_group, build, "
            "series,"
            " scale, reference, ranking, rule_runs, rule_precision, rule_spread, warmups, cores, "
            "goal, profiles)"
            " VALUES (?, ?, ?,?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ARGUMENTS(INT(campaign), INT(position), TEXT(field_text(entry, "name")),
                      TEXT(field_text(entry, "key")), INT(field_int(entry, "group", 0)),
                      INT(field_int(entry, "build", 0)), INT(field_int(entry, "series", 0)),
                      REAL(field_number(entry, "scale")), INT(field_int(entry, "reference", -1)),
                      INT(field_int(entry, "ranking", -1)), INT(rule.runs), REAL(rule.precision),
                      INT(rule.spread), INT(field_int(entry, "warmups", 0)),
                      REAL(field_number(entry, "cores")),
                      INT(progress_goal(&(struct progress){0}, rule)),
                      INT(field_int(entry, "profiles", 0))));
    execute(store, "INSERT INTO specs VALUES (?, ?, ?)",
            ARGUMENTS(INT(campaign), INT(position), TEXT(spec)));
}

bool store_configuration(struct store *store, int64_t campaign, int position,
                         struct configuration_row *row)
{
    AUTO_QUERY struct query query =
        query_start(store, SELECT_CONFIGURATIONS " WHERE campaign_id = ? AND position = ?",
                    ARGUMENTS(INT(campaign), INT(position)));
    if (!query_next(&query))
        return false;
    take_row(&query, row);
    return true;
}

struct configuration_rows store_configurations(struct store *store, int64_t campaign)
{
    AUTO_QUERY struct query query =
        query_start(store, SELECT_CONFIGURATIONS " WHERE campaign_id = ? ORDER BY position",
                    ARGUMENTS(INT(campaign)));
    return take_rows(&query);
}

struct configuration_rows store_leased_configurations(struct store *store, int64_t campaign,
                                                      int job)
{
    AUTO_QUERY struct query query = query_start(
        store,
        SELECT_CONFIGURATIONS
        " INDEXED BY configurations_by_job WHERE campaign_id = ? AND job = ? ORDER BY position",
        ARGUMENTS(INT(campaign), INT(job)));
    return take_rows(&query);
}

void store_save_configuration(struct store *store, int64_t campaign, struct configuration_row *row)
{
    const struct progress *progress = &row->progress;
    row->goal =
        progress_has_timings(row->state) ? progress->done : progress_goal(progress, row->rule);
    execute(
        store,
        "UPDATE configurations SET rule_runs = ?, rule_precision = ?, rule_raced = ?, starved = ?,"
        " rule_spread = max(rule_spread, ?)," /* a goal's next stage does not know of it */
        " goal = ?, standing = ?,"
        " job = ?, done = ?, attempt = ?, failures = ?, longest = ?, lost_jobs = ?,"
        " goes_first = ?, failed_runs = ?, busy = ?, jobs = ?, last_job = ?, failed_run = ?,"
        " error = ?, error_output = ?, profiled = ?, profile_failures = ?,"
        " identity = ?, apart_until = ?, changed = ?"
        " WHERE campaign_id = ? AND position = ?",
        ARGUMENTS(INT(row->rule.runs), REAL(row->rule.precision), INT(row->rule.raced),
                  INT(row->starved), INT(row->rule.spread), INT(row->goal),
                  TEXT(progress_state_names[row->state]), INT(row->job), INT(progress->done),
                  INT(progress->attempt), INT(progress->failures), REAL(progress->longest),
                  INT(row->lost_jobs), INT(row->goes_first), INT(row->failed_runs), REAL(row->busy),
                  INT(row->jobs), INT(row->last_job), INT(row->failed_run), TEXT(row->error),
                  TEXT(row->error_output), INT(progress->profiled), INT(progress->profile_failures),
                  TEXT(row->identity), INT(row->apart_until), TEXT(row->changed), INT(campaign),
                  INT(row->position)));
}

void store_judge_configuration(struct store *store, int64_t campaign, const char *primary,
                               struct configuration_row *row)
{
    AUTO_SAMPLES struct samples samples = {0};
    struct rule rule = row->rule;
    if (rule.precision > 0)
        samples = store_samples(store, campaign, row->position, primary);
    if (samples.count < (size_t)row->progress.done)
        rule.precision = 0;
    row->state = progress_judge(&row->progress, rule, samples.values, samples.tick);
    if (!rule.spread || !(rule.precision > 0) || row->job)
        return;
    samples_keep_after(&samples, rule.raced);
    if (allocations_suffice(samples_measured(&samples), (size_t)rule.spread, samples.tick,
                            rule.precision))
        row->state = progress_owes_profiles(&row->progress) ? PROGRESS_PROFILING : PROGRESS_DONE;
}

int64_t store_apart_until(struct store *store, int64_t campaign, int position)
{
    return query_int(
        store, "SELECT apart_until FROM configurations WHERE campaign_id = ? AND position = ?",
        ARGUMENTS(INT(campaign), INT(position)));
}

char *store_configuration_name(struct store *store, int64_t campaign, int position)
{
    return query_text(store,
                      "SELECT name FROM configurations WHERE campaign_id = ? AND position = ?",
                      ARGUMENTS(INT(campaign), INT(position)));
}

static const char select_spec[] = "SELECT spec FROM specs WHERE campaign_id = ? AND position = ?";

json_object *store_spec(struct store *store, int64_t campaign, int position)
{
    return query_json(store, select_spec, ARGUMENTS(INT(campaign), INT(position)));
}

char *store_spec_text(struct store *store, int64_t campaign, int position)
{
    return query_text(store, select_spec, ARGUMENTS(INT(campaign), INT(position)));
}

int store_waiting_group(struct store *store, int64_t campaign, int after)
{
    static const char any[] = "SELECT min(request_group) + 1 FROM configurations WHERE campaign_id "
                              "= ? AND job = 0 AND " NEEDS_RUNS " AND request_group > ?";
    static const char built[] =
        "SELECT request_group + 1 FROM configurations c LEFT JOIN builds b ON b.campaign_id = "
        "c.campaign_id AND b.id = build"
        " WHERE c.campaign_id = ? AND c.job = 0 AND " NEEDS_RUNS
        " AND request_group > ? GROUP BY request_group"
        " HAVING min(state IS NULL OR state = 'done') ORDER BY request_group";
    return (int)query_int(store, store_has_builder(store, campaign) ? built : any,
                          ARGUMENTS(INT(campaign), INT(after))) -
           1;
}

struct configuration_rows store_waiting_configurations(struct store *store, int64_t campaign,
                                                       int group)
{
    AUTO_QUERY struct query query = query_start(
        store,
        SELECT_CONFIGURATIONS
        " INDEXED BY configurations_by_job WHERE campaign_id = ? AND job = 0 AND " NEEDS_RUNS
        " AND request_group = ?",
        ARGUMENTS(INT(campaign), INT(group)));
    return take_rows(&query);
}

void store_lease_group(struct store *store, int64_t campaign, int group, int job, bool with_done)
{
    execute(store,
            "UPDATE configurations SET job = ?"
            " WHERE campaign_id = ? AND job = 0 AND (" NEEDS_RUNS
            " OR (? AND standing = 'done')) AND request_group = ?",
            ARGUMENTS(INT(job), INT(campaign), INT(with_done), INT(group)));
}

void store_set_cores(struct store *store, int64_t campaign, int group, double cores)
{
    execute(store,
            "UPDATE configurations SET cores = ? WHERE campaign_id = ? AND request_group = ?",
            ARGUMENTS(REAL(cores), INT(campaign), INT(group)));
}

bool store_common_rule(struct store *store, int64_t campaign, struct rule *rule)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT DISTINCT rule_runs, rule_precision FROM configurations WHERE campaign_id = ?",
        ARGUMENTS(INT(campaign)));
    if (!query_next(&query))
        return false;
    rule->runs = take_int(&query);
    rule->precision = take_real(&query);
    return !query_next(&query);
}

struct workload store_workload(struct store *store, int64_t campaign)
{
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT count(*), sum(" NEEDS_RUNS
                    "), sum(standing = 'given-up'), sum(" NEEDS_RUNS " AND job = 0), sum(starved),"
                    " (SELECT count(*) FROM jobs WHERE campaign_id = ?1 AND ended IS NULL)"
                    " FROM configurations WHERE campaign_id = ?1",
                    ARGUMENTS(INT(campaign)));
    struct workload workload = {0};
    if (query_next(&query)) {
        workload.configurations = take_int(&query);
        workload.open = take_int(&query);
        workload.given_up = take_int(&query);
        workload.waiting = take_int(&query);
        workload.starved = take_int(&query);
        workload.active_jobs = take_int(&query);
    }
    return workload;
}

struct totals store_totals(struct store *store, int64_t campaign)
{
    /* A configuration that has not run yet is taken to be like the average one that has. */
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT sum(done), sum(goal), "
                    " sum(CASE WHEN standing IN ('profiling', 'done') THEN done ELSE rule_raced + "
                    "rule_runs END), max(cores),"
                    " sum(failed_runs), sum((" NEEDS_RUNS
                    ") * (goal - done + (profile_failures = 0) * (profiles - profiled))"
                    " * coalesce(busy / done,"
                    "  (SELECT avg(busy / done) FROM configurations WHERE campaign_id = ?1))),"
                    " count(*), sum(rule_raced > 0)"
                    " FROM configurations WHERE campaign_id = ?1 GROUP BY request_group",
                    ARGUMENTS(INT(campaign)));
    struct totals totals = {0};
    while (query_next(&query)) {
        totals.done += take_int64(&query);
        totals.expected += take_int64(&query);
        totals.max += take_int64(&query);
        double cores = take_real(&query);
        totals.failed += take_int64(&query);
        double left = take_real(&query);
        totals.configurations += take_int64(&query);
        totals.winners += take_int64(&query);
        totals.seconds_left += left;
        totals.core_seconds_left += left * cores;
        totals.longest_group_left = fmax(totals.longest_group_left, left);
    }
    return totals;
}
