#include "store/mishaps.h"

#include "store/configurations.h"
#include "store/query.h"

int store_failures_of_lost_jobs(struct store *store, int64_t campaign, int configuration)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT job, outcome = 'ok' FROM runs r INDEXED BY runs_by_configuration"
        " CROSS JOIN jobs j ON j.campaign_id = r.campaign_id AND j.id = job AND state = 'failed'"
        " WHERE r.campaign_id = ? AND configuration = ? AND kind != 'profiled'"
        " AND outcome != 'interrupted' AND r.id > ? ORDER BY job, r.id DESC",
        ARGUMENTS(INT(campaign), INT(configuration),
                  INT(store_apart_until(store, campaign, configuration))));
    int failures = 0;
    int recovered_in = 0;
    while (query_next(&query)) {
        int job = take_int(&query);
        recovered_in = take_int(&query) ? job : recovered_in;
        failures += recovered_in != job;
    }
    return failures;
}
