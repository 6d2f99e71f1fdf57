#include "store/configurations.h"

#include "store/query.h"

#include <math.h>

#define NEEDS_RUNS "standing IN ('open', 'profiling')"
#define SELECT_CONFIGURATIONS                                                                      \
    "SELECT position, name, request_group, build, series, reference, ranking, scale, rule_runs,"   \
    " rule_precision, rule_spread, rule_raced, warmups, cores, starved,"                           \
    " goal, standing, job, done, attempt, failures, longest, profiles, profiled,"                  \
    " profile_failures, lost_jobs, goes_first, failed_runs, busy, jobs, last_job, failed_run,"     \
    " error, error_output, identity, apart_until, changed FROM configurations"

void configuration_rows_clear(struct configuration_rows *rows)
{
    arena_free(&rows->arena);
}

static struct configuration_rows select_rows(struct store *store, const char *sql,
                                             const struct argument *arguments)
{
    struct arena arena = {0};
    struct configuration_row_list rows =
        query_records(configuration_row, &arena, store, sql, arguments);
    return (struct configuration_rows){rows.items, rows.count, arena};
}

void store_add_configuration(struct store *store, int64_t campaign, int position,
                             const struct planned_configuration *planned, int expected,
                             const char *spec)
{
    execute(store,
            "INSERT INTO configurations (campaign_id, position, name, key, request_group, build,"
            " series, scale, reference, ranking, rule_runs, rule_precision, rule_spread, warmups,"
            " cores, goal, profiles) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ARGUMENTS(INT(campaign), INT(position), TEXT(planned->name), TEXT(planned->key),
                      INT(planned->group), INT(planned->build), INT(planned->series),
                      REAL(planned->scale), INT(planned->reference), INT(planned->ranking),
                      INT(planned->rule.runs), REAL(planned->rule.precision),
                      INT(planned->rule.spread), INT(planned->warmups), REAL(planned->cores),
                      INT(expected), INT(planned->profiles)));
    execute(store, "INSERT INTO specs VALUES (?, ?, ?)",
            ARGUMENTS(INT(campaign), INT(position), TEXT(spec)));
}

void store_move_configuration(struct store *store, int64_t campaign, int position,
                              const struct planned_configuration *planned)
{
    execute(store,
            "UPDATE configurations SET name = ?, key = ?, series = ?, scale = ?, reference = ?, "
            "ranking = ?,"
            " cores = max(cores, ?) WHERE campaign_id = ? AND position = ?",
            ARGUMENTS(TEXT(planned->name), TEXT(planned->key), INT(planned->series),
                      REAL(planned->scale), INT(planned->reference), INT(planned->ranking),
                      REAL(planned->cores), INT(campaign), INT(position)));
}

bool store_configuration(struct store *store, struct arena *arena, int64_t campaign, int position,
                         struct configuration_row *row)
{
    return query_record(configuration_row, row, arena, store,
                        SELECT_CONFIGURATIONS " WHERE campaign_id = ? AND position = ?",
                        ARGUMENTS(INT(campaign), INT(position)));
}

struct configuration_rows store_configurations(struct store *store, int64_t campaign)
{
    return select_rows(store, SELECT_CONFIGURATIONS " WHERE campaign_id = ? ORDER BY position",
                       ARGUMENTS(INT(campaign)));
}

struct configuration_rows store_leased_configurations(struct store *store, int64_t campaign,
                                                      int job)
{
    return select_rows(
        store,
        SELECT_CONFIGURATIONS
        " INDEXED BY configurations_by_job WHERE campaign_id = ? AND job = ? ORDER BY position",
        ARGUMENTS(INT(campaign), INT(job)));
}

void store_save_configuration(struct store *store, int64_t campaign,
                              const struct configuration_row *row)
{
    const struct progress *progress = &row->progress;
    execute(
        store,
        "UPDATE configurations SET rule_runs = ?, rule_precision = ?, rule_raced = ?, starved = ?,"
        " rule_spread = ?, goal = ?, standing = ?,"
        " job = ?, done = ?, attempt = ?, failures = ?, longest = ?, lost_jobs = ?,"
        " goes_first = ?, failed_runs = ?, busy = ?, jobs = ?, last_job = ?, failed_run = ?,"
        " error = ?, error_output = ?, profiled = ?, profile_failures = ?,"
        " identity = ?, apart_until = ?, changed = ?"
        " WHERE campaign_id = ? AND position = ?",
        ARGUMENTS(INT(row->rule.runs), REAL(row->rule.precision), INT(row->rule.raced),
                  INT(row->starved), INT(row->rule.spread), INT(row->expected),
                  TEXT(progress_state_names[row->state]), INT(row->job), INT(progress->done),
                  INT(progress->attempt), INT(progress->failures), REAL(progress->longest),
                  INT(row->lost_jobs), INT(row->goes_first), INT(row->failed_runs), REAL(row->busy),
                  INT(row->jobs), INT(row->last_job), INT(row->failed_run), TEXT(row->error),
                  TEXT(row->error_output), INT(progress->profiled), INT(progress->profile_failures),
                  TEXT(row->identity), INT(row->apart_until), TEXT(row->changed), INT(campaign),
                  INT(row->position)));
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

struct spec *store_spec(struct store *store, struct arena *arena, int64_t campaign, int position)
{
    return query_pointer(spec, arena, store, select_spec, ARGUMENTS(INT(campaign), INT(position)));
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
    bool is_building = query_int(store,
                                 "SELECT 1 FROM builds WHERE campaign_id = ? AND job > 0 AND state "
                                 "IN ('waiting', 'building')",
                                 ARGUMENTS(INT(campaign)));
    return (int)query_int(store, is_building ? built : any, ARGUMENTS(INT(campaign), INT(after))) -
           1;
}

struct configuration_rows store_waiting_configurations(struct store *store, int64_t campaign,
                                                       int group)
{
    return select_rows(
        store,
        SELECT_CONFIGURATIONS
        " INDEXED BY configurations_by_job WHERE campaign_id = ? AND job = 0 AND " NEEDS_RUNS
        " AND request_group = ?",
        ARGUMENTS(INT(campaign), INT(group)));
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
    struct workload workload = {0};
    query_record(workload, &workload, NULL, store,
                 "SELECT count(*), sum(" NEEDS_RUNS "), sum(standing = 'given-up'), sum(" NEEDS_RUNS
                 " AND job = 0), sum(starved),"
                 " (SELECT count(*) FROM jobs WHERE campaign_id = ?1 AND ended IS NULL),"
                 " EXISTS (SELECT 1 FROM misses WHERE campaign_id = ?1 AND stops)"
                 " FROM configurations WHERE campaign_id = ?1",
                 ARGUMENTS(INT(campaign)));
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

void store_replace_spec(struct store *store, int64_t campaign, int position, const char *text)
{
    execute(store, "UPDATE specs SET spec = ? WHERE campaign_id = ? AND position = ?",
            ARGUMENTS(TEXT(text), INT(campaign), INT(position)));
}

void store_amend_spec(struct store *store, int64_t campaign, int position, const struct spec *spec)
{
    AUTO_FREE char *text = record_dump(spec, spec);
    store_replace_spec(store, campaign, position, text);
}
