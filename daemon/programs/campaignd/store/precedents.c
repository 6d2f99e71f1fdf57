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

static json_object *observed_code(struct store *store, int64_t campaign, const char *id)
{
    AUTO_JSON json_object *identity = store_identity(store, campaign, id);
    json_object *files = field(identity, "files");
    json_object *paths = json_object_new_array();
    for (size_t i = 0; i < list_length(files); i++)
        if (field_bool(list_item(files, i), "observed"))
            list_add(paths, json_object_get(field(list_item(files, i), "path")));
    return paths;
}

json_object *store_baseline(struct store *store, int64_t campaign)
{
    json_object *baseline = json_object_new_object();
    put_int(baseline, "id", campaign);
    json_object *specs = put(baseline, "specs", json_object_new_object());
    AUTO_JSON json_object *observed = json_object_new_object();
    AUTO_QUERY struct query stored = query_start(
        store,
        "SELECT key, spec, identity FROM configurations JOIN specs USING (campaign_id, position) "
        "WHERE campaign_id = ?",
        ARGUMENTS(INT(campaign)));
    while (query_next(&stored)) {
        AUTO_FREE char *key = take_text(&stored);
        json_object *spec = put(specs, key, take_json(&stored));
        AUTO_FREE char *identity = take_text(&stored);
        if (identity && !field(observed, identity))
            put(observed, identity, observed_code(store, campaign, identity));
        if (spec && identity && list_length(field(observed, identity)))
            put(spec, "observed", json_object_get(field(observed, identity)));
    }
    put(baseline, "pins", store_pins(store, (struct pin_set){.campaign = campaign}));
    return baseline;
}
