#include "store/tallies.h"

#include "store/query.h"

double store_tally(struct store *store, const char *subject, const char *state)
{
    AUTO_QUERY struct query query =
        query_start(store, "SELECT total FROM tallies WHERE subject = ? AND state = ?",
                    ARGUMENTS(TEXT(subject), TEXT(state)));
    return query_next(&query) ? take_real(&query) : 0;
}

void store_add_tally(struct store *store, const char *subject, const char *state, double amount)
{
    execute(store,
            "INSERT INTO tallies VALUES (?, ?, ?)"
            " ON CONFLICT (subject, state) DO UPDATE SET total = total + excluded.total",
            ARGUMENTS(TEXT(subject), TEXT(state), REAL(amount)));
}

struct activity store_activity(struct store *store, double now)
{
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT state, count(*), total(cores * (started NOTNULL)),"
                    " total(cores * max(? - started, 0))"
                    " FROM jobs INDEXED BY active_jobs WHERE ended IS NULL GROUP BY state",
                    ARGUMENTS(REAL(now)));
    struct activity activity = {0};
    while (query_next(&query)) {
        int state = take_name(&query, job_state_names, JOB_STATE_COUNT);
        activity.jobs[state] = take_real(&query);
        activity.cores += take_real(&query);
        activity.core_seconds += take_real(&query);
    }
    return activity;
}

int64_t store_latest_finished(struct store *store, int64_t before)
{
    return query_int(store, "SELECT max(last_finished) FROM experiments WHERE last_finished < ?",
                     ARGUMENTS(INT(before)));
}

int64_t store_latest_finished_of(struct store *store, const char *experiment)
{
    return query_int(store, "SELECT last_finished FROM experiments WHERE name = ?",
                     ARGUMENTS(TEXT(experiment)));
}
