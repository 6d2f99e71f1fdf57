#include "store/provenance.h"

#include "store/configurations.h"
#include "store/query.h"

void store_link_hash(struct store *store, int64_t campaign, int configuration,
                     json_object *description)
{
    execute(store, "INSERT OR IGNORE INTO configuration_hashes VALUES (?, ?, ?)",
            ARGUMENTS(INT(campaign), INT(configuration), JSON(description)));
}

void store_unlink_hashes(struct store *store, int64_t campaign, int configuration)
{
    execute(store,
            "DELETE FROM configuration_hashes WHERE campaign_id = ? AND configuration IN (-1, ?)",
            ARGUMENTS(INT(campaign), INT(configuration)));
}

json_object *store_linked_hashes(struct store *store, int64_t campaign, int configuration)
{
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT description FROM configuration_hashes"
                    " WHERE campaign_id = ? AND configuration IN (-1, ?)",
                    ARGUMENTS(INT(campaign), INT(configuration)));
    json_object *descriptions = json_object_new_array();
    while (query_next(&query))
        list_add(descriptions, take_json(&query));
    return descriptions;
}

json_object *store_placements(struct store *store, int64_t campaign, int configuration)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT firsts.job, details FROM (SELECT job, min(id) AS earliest"
        "  FROM runs INDEXED BY runs_by_configuration WHERE campaign_id = ?1 AND configuration = ?2"
        "  AND kind = 'timed' AND outcome = 'ok' AND id > ?3 GROUP BY job) firsts"
        " CROSS JOIN runs ON campaign_id = ?1 AND id = earliest ORDER BY firsts.job",
        ARGUMENTS(INT(campaign), INT(configuration),
                  INT(store_apart_until(store, campaign, configuration))));
    json_object *placements = json_object_new_array();
    while (query_next(&query)) {
        json_object *placement = list_add(placements, json_object_new_object());
        put_int(placement, "job", take_int(&query));
        AUTO_JSON json_object *details = take_json(&query);
        put_from(placement, "nodes", details);
    }
    return placements;
}

json_object *store_keys(struct store *store, int64_t campaign)
{
    AUTO_QUERY struct query query = query_start(
        store, "SELECT key, position FROM configurations WHERE campaign_id = ? ORDER BY position",
        ARGUMENTS(INT(campaign)));
    json_object *keys = json_object_new_object();
    while (query_next(&query)) {
        AUTO_FREE char *key = take_text(&query);
        put_int(keys, key, take_int(&query));
    }
    return keys;
}
