#include "store/upkeep.h"

#include "store/query.h"

int64_t store_next_ended_campaign(struct store *store, int64_t after, double ended_by)
{
    return query_int(store,
                     "SELECT id FROM campaigns c WHERE id > ? AND ended <= ? AND NOT EXISTS"
                     " (SELECT 1 FROM jobs WHERE campaign_id = c.id AND ended IS NULL)"
                     " ORDER BY id LIMIT 1",
                     ARGUMENTS(INT(after), REAL(ended_by)));
}

void store_set_pruned_job(struct store *store, int64_t campaign, int job)
{
    execute(store,
            "UPDATE campaigns SET pruned_job = ?2, generation = generation + 1"
            " WHERE id = ?1 AND pruned_job < ?2",
            ARGUMENTS(INT(campaign), INT(job)));
}

int store_pruned_job(struct store *store, int64_t campaign)
{
    return (int)query_int(store, "SELECT pruned_job FROM campaigns WHERE id = ?",
                          ARGUMENTS(INT(campaign)));
}

void store_reserve_job(struct store *store, int64_t campaign, int job, const char *reason,
                       double now)
{
    execute(store,
            "INSERT INTO jobs (campaign_id, id, key, request_group, request, cores, created, ended,"
            " state, reason) VALUES (?1, ?2, '', 0, '{}', 0, ?3, ?3, 'cancelled', ?4)",
            ARGUMENTS(INT(campaign), INT(job), REAL(now), TEXT(reason)));
}
