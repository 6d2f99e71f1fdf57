#include "store/precedents.h"

#include "store/pins.h"
#include "store/query.h"

enum { RECENT_CAMPAIGNS = 10 };

json_object *store_precedents(struct store *store, const char *experiment)
{
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT key, campaign_id, busy / done, CASE WHEN standing = 'done' AND "
                    "rule_precision > 0 AND NOT starved THEN done - rule_raced END"
                    " FROM configurations WHERE done > 0 AND campaign_id IN (SELECT c.id FROM "
                    "campaigns c JOIN experiments e ON e.id = experiment_id"
                    "  WHERE name = ? ORDER BY c.id DESC LIMIT ?) ORDER BY campaign_id",
                    ARGUMENTS(TEXT(experiment), INT(RECENT_CAMPAIGNS)));
    json_object *precedents = json_object_new_object();
    while (query_next(&query)) {
        AUTO_FREE char *key = take_text(&query);
        put(precedents, key,
            take_object(&query, (const char *const[]){"campaign", "seconds", "runs", NULL}));
    }
    return precedents;
}

json_object *store_baseline(struct store *store, int64_t campaign)
{
    json_object *baseline = json_object_new_object();
    put_int(baseline, "id", campaign);
    json_object *specs = put(baseline, "specs", json_object_new_object());
    AUTO_QUERY struct query stored =
        query_start(store,
                    "SELECT key, spec FROM configurations JOIN specs USING (campaign_id, position) "
                    "WHERE campaign_id = ?",
                    ARGUMENTS(INT(campaign)));
    while (query_next(&stored)) {
        AUTO_FREE char *key = take_text(&stored);
        put(specs, key, take_json(&stored));
    }
    put(baseline, "pins", store_pins(store, (struct pin_set){.campaign = campaign}));
    return baseline;
}
