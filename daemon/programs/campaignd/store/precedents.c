#include "store/precedents.h"

#include "campaign/table.h"
#include "store/experiments.h"
#include "store/pins.h"
#include "store/query.h"

enum { RECENT_CAMPAIGNS = 10 };

struct precedent_list store_precedents(struct store *store, struct arena *arena,
                                       const char *experiment)
{
    return query_records(precedent, arena, store,
                         "SELECT key, campaign_id, busy / done, CASE WHEN standing = 'done' AND "
                         "rule_precision > 0 AND NOT starved THEN done - rule_raced END"
                         " FROM configurations WHERE done > 0 AND campaign_id IN (SELECT c.id FROM "
                         "campaigns c JOIN experiments e ON e.id = experiment_id"
                         "  WHERE name = ? ORDER BY c.id DESC LIMIT ?) ORDER BY campaign_id",
                         ARGUMENTS(TEXT(experiment), INT(RECENT_CAMPAIGNS)));
}

static struct texts observed_code(struct store *store, struct arena *arena, int64_t campaign,
                                  const char *id)
{
    struct identity identity = {0};
    struct texts paths = {0};
    store_identity(store, campaign, id, arena, &identity);
    FOR_EACH (file, identity.files)
        if (file->observed)
            *APPEND(arena, &paths) = file->path;
    return paths;
}

struct baseline store_baseline(struct store *store, struct arena *arena, int64_t campaign)
{
    struct baseline baseline = {
        .id = campaign, .pins = store_pins(store, (struct pin_set){.campaign = campaign}, arena)};
    const struct revision *revision = store_revision_of(store, arena, campaign);
    baseline.definition = revision ? revision->definition : NULL;
    AUTO_TABLE TABLE_OF(paths_by_identity, struct texts) observed = {0};
    AUTO_QUERY struct query stored = query_start(
        store,
        "SELECT key, spec, identity FROM configurations JOIN specs USING (campaign_id, position) "
        "WHERE campaign_id = ?",
        ARGUMENTS(INT(campaign)));
    while (query_next(&stored)) {
        struct keyed_spec *entry = APPEND(arena, &baseline.specs);
        take_record(keyed_spec, entry, &stored, arena);
        const char *identity = lend_text(&stored);
        if (identity && !TABLE_GET(observed, identity))
            *TABLE_PUT(&observed, identity) = observed_code(store, arena, campaign, identity);
        if (identity && TABLE_GET(observed, identity)->count)
            entry->spec.observed = *TABLE_GET(observed, identity);
    }
    return baseline;
}
