#include "store/provenance.h"

#include "model/run.h"
#include "store/configurations.h"
#include "store/query.h"

void store_link_hash(struct store *store, int64_t campaign, int configuration,
                     const char *description)
{
    execute(store, "INSERT OR IGNORE INTO configuration_hashes VALUES (?, ?, ?)",
            ARGUMENTS(INT(campaign), INT(configuration), TEXT(description)));
}

void store_unlink_hashes(struct store *store, int64_t campaign, int configuration)
{
    execute(store,
            "DELETE FROM configuration_hashes WHERE campaign_id = ? AND configuration IN (-1, ?)",
            ARGUMENTS(INT(campaign), INT(configuration)));
}

struct linked_hash_list store_linked_hashes(struct store *store, int64_t campaign,
                                            int configuration, struct arena *arena)
{
    return query_records(linked_hash, arena, store,
                         "SELECT description FROM configuration_hashes"
                         " WHERE campaign_id = ? AND configuration IN (-1, ?)",
                         ARGUMENTS(INT(campaign), INT(configuration)));
}

struct job_placement_list store_placements(struct store *store, int64_t campaign, int configuration,
                                           struct arena *arena)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT firsts.job, details FROM (SELECT job, min(id) AS earliest"
        "  FROM runs INDEXED BY runs_by_configuration WHERE campaign_id = ?1 AND configuration = ?2"
        "  AND kind = 'timed' AND outcome = 'ok' AND id > ?3 AND edition = " CURRENT_EDITION
        " GROUP BY job) firsts"
        " CROSS JOIN runs ON campaign_id = ?1 AND id = earliest AND edition = " CURRENT_EDITION
        " ORDER BY firsts.job",
        ARGUMENTS(INT(campaign), INT(configuration),
                  INT(store_apart_until(store, campaign, configuration))));
    struct job_placement_list placements = {0};
    while (query_next(&query)) {
        int job = take_int(&query);
        struct run_details details;
        take_parsed(run_details, &details, &query, arena);
        *APPEND(arena, &placements) = (struct job_placement){job, details.nodes};
    }
    return placements;
}

struct counts store_keys(struct store *store, int64_t campaign)
{
    AUTO_QUERY struct query query = query_start(
        store, "SELECT key, position FROM configurations WHERE campaign_id = ? ORDER BY position",
        ARGUMENTS(INT(campaign)));
    struct counts keys = {0};
    while (query_next(&query)) {
        long long *position = TABLE_PUT(&keys, lend_text(&query));
        *position = take_int(&query);
    }
    return keys;
}
