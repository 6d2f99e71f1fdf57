#include "store/campaigns.h"

#include "store/query.h"

#include <limits.h>
#include <stdlib.h>

void campaign_clear(struct campaign *campaign)
{
    free(campaign->experiment);
    free(campaign->reason);
    free(campaign->scheduler);
    free(campaign->directory);
    json_object_put(campaign->settings);
    *campaign = (struct campaign){0};
}

int64_t store_add_campaign(struct store *store, const struct campaign *campaign,
                           struct revision_key revision, const char *idempotency_key,
                           json_object *inheritance)
{
    execute(store,
            "INSERT INTO campaigns (experiment_id, revision, idempotency_key, state, scheduler,"
            " directory, seed, created, settings) VALUES (?, ?, ?, 'queued', ?, ?, ?, ?, ?)",
            ARGUMENTS(INT(revision.experiment), INT(revision.number), TEXT(idempotency_key),
                      TEXT(campaign->scheduler), TEXT(campaign->directory), INT(campaign->seed),
                      REAL(campaign->created), JSON(campaign->settings)));
    int64_t id = sqlite3_last_insert_rowid(store->database);
    execute(store, "INSERT INTO inheritances VALUES (?, ?)", ARGUMENTS(INT(id), JSON(inheritance)));
    store_tell_watcher(store, id);
    return id;
}

bool store_campaign(struct store *store, int64_t id, struct campaign *campaign)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT name, revision, state, reason, scheduler, directory, seed, generation, created,"
        " started, ended, settings"
        " FROM campaigns c JOIN experiments e ON e.id = experiment_id WHERE c.id = ?",
        ARGUMENTS(INT(id)));
    if (!query_next(&query))
        return false;
    campaign->id = id;
    campaign->experiment = take_text(&query);
    campaign->revision = take_int(&query);
    campaign->state = take_name(&query, campaign_state_names, CAMPAIGN_STATE_COUNT);
    campaign->reason = take_text(&query);
    campaign->scheduler = take_text(&query);
    campaign->directory = take_text(&query);
    campaign->seed = take_int64(&query);
    campaign->generation = take_int64(&query);
    campaign->created = take_real(&query);
    campaign->started = take_real(&query);
    campaign->ended = take_real(&query);
    campaign->settings = take_json(&query);
    return true;
}

void store_save_campaign(struct store *store, struct campaign *campaign)
{
    campaign->generation++;
    store_tell_watcher(store, campaign->id);
    execute(store,
            "UPDATE campaigns SET state = ?, reason = ?, started = ?, ended = ?,"
            " notice_due = CASE WHEN ended IS NULL OR ?4 IS NULL THEN ?4 IS NOT NULL AND ? ELSE "
            "notice_due END,"
            " generation = generation + 1 WHERE id = ?",
            ARGUMENTS(TEXT(campaign_state_names[campaign->state]), TEXT(campaign->reason),
                      REAL(campaign->started), REAL(campaign->ended),
                      INT(field(campaign->settings, "notify") != NULL), INT(campaign->id)));
}

void store_touch_campaign(struct store *store, int64_t id)
{
    store_tell_watcher(store, id);
    execute(store, "UPDATE campaigns SET generation = generation + 1 WHERE id = ?",
            ARGUMENTS(INT(id)));
}

void store_save_settings(struct store *store, const struct campaign *campaign)
{
    execute(store, "UPDATE campaigns SET settings = ? WHERE id = ?",
            ARGUMENTS(JSON(campaign->settings), INT(campaign->id)));
}

int64_t store_next_notice(struct store *store)
{
    return query_int(store,
                     "SELECT min(id) FROM campaigns c WHERE notice_due AND NOT EXISTS (SELECT 1 "
                     "FROM jobs WHERE campaign_id = c.id AND ended IS NULL)",
                     NULL);
}

void store_notice_given(struct store *store, int64_t id, double ended)
{
    execute(store, "UPDATE campaigns SET notice_due = 0 WHERE id = ? AND ended = ?",
            ARGUMENTS(INT(id), REAL(ended)));
}

void store_delete_campaign(struct store *store, int64_t id)
{
    store_tell_watcher(store, id);
    execute(store, "DELETE FROM campaigns WHERE id = ?", ARGUMENTS(INT(id)));
}

json_object *store_inheritance(struct store *store, int64_t id)
{
    return query_json(store, "SELECT inheritance FROM inheritances WHERE campaign_id = ?",
                      ARGUMENTS(INT(id)));
}

/* SQLite uses no index for a condition that may be switched off, so one leads without a switch. */
#define FIND_CAMPAIGN(from, id)                                                                    \
    "SELECT id FROM " from " AND " id " < ?1"                                                      \
    " AND (?3 IS NULL OR state = ?3)"                                                              \
    " AND (?4 IS NULL OR EXISTS (SELECT 1 FROM tags WHERE campaign_id = c.id AND tag = ?4))"       \
    " AND (?5 = 0 OR created <= ?5) AND created >= ?6"                                             \
    " AND (?7 IS NULL OR CAST(id AS TEXT) = ?7"                                                    \
    "  OR instr(lower((SELECT name FROM experiments WHERE id = experiment_id)), lower(?7))"        \
    "  OR EXISTS (SELECT 1 FROM tags WHERE campaign_id = c.id AND instr(lower(tag), lower(?7))))"  \
    " ORDER BY " id " DESC LIMIT 1"

static const char *find_statement(const struct campaign_filter *filter)
{
    if (filter->experiment)
        return FIND_CAMPAIGN("campaigns c INDEXED BY campaigns_by_experiment"
                             " WHERE experiment_id = (SELECT id FROM experiments WHERE name = ?2)",
                             "id");
    if (filter->tag)
        return FIND_CAMPAIGN("tags t CROSS JOIN campaigns c ON id = t.campaign_id WHERE t.tag = ?4",
                             "t.campaign_id");
    if (filter->state)
        return FIND_CAMPAIGN("campaigns c INDEXED BY campaigns_by_state WHERE state = ?3", "id");
    return FIND_CAMPAIGN("campaigns c WHERE 1", "id");
}

int64_t store_find_campaign(struct store *store, const struct campaign_filter *filter)
{
    return query_int(store, find_statement(filter),
                     ARGUMENTS(INT(filter->before ? filter->before : INT64_MAX),
                               TEXT(filter->experiment), TEXT(filter->state), TEXT(filter->tag),
                               REAL(filter->created_by), REAL(filter->created_since),
                               TEXT(filter->search)));
}

int64_t store_campaign_with_key(struct store *store, const char *idempotency_key)
{
    return query_int(store, "SELECT id FROM campaigns WHERE idempotency_key = ?",
                     ARGUMENTS(TEXT(idempotency_key)));
}

int64_t store_next_going_campaign(struct store *store, int64_t after)
{
    return query_int(store,
                     "SELECT min(id) FROM campaigns INDEXED BY campaigns_by_state WHERE state IN "
                     "('queued', 'running') AND id > ?",
                     ARGUMENTS(INT(after)));
}

void store_set_tag(struct store *store, int64_t campaign, const char *tag, bool present)
{
    execute(store,
            present ? "INSERT OR IGNORE INTO tags VALUES (?, ?)"
                    : "DELETE FROM tags WHERE campaign_id = ? AND tag = ?",
            ARGUMENTS(INT(campaign), TEXT(tag)));
}

json_object *store_tags(struct store *store, int64_t campaign)
{
    AUTO_QUERY struct query query = query_start(
        store, "SELECT tag FROM tags WHERE campaign_id = ? ORDER BY tag", ARGUMENTS(INT(campaign)));
    json_object *tags = json_object_new_array();
    while (query_next(&query)) {
        AUTO_FREE char *tag = take_text(&query);
        list_add(tags, json_object_new_string(tag));
    }
    return tags;
}

void store_add_warning(struct store *store, int64_t campaign, int configuration, const char *code,
                       const char *message)
{
    execute(store,
            "INSERT OR IGNORE INTO warnings SELECT ?1, ?2, ?3, ?4 WHERE ?2 < 0 OR NOT EXISTS"
            " (SELECT 1 FROM warnings WHERE campaign_id = ?1 AND configuration = ?2 AND code = ?3)",
            ARGUMENTS(INT(campaign), INT(configuration), TEXT(code), TEXT(message)));
}

void store_drop_warnings(struct store *store, int64_t campaign, const char *code)
{
    execute(store, "DELETE FROM warnings WHERE campaign_id = ? AND code = ?",
            ARGUMENTS(INT(campaign), TEXT(code)));
}

void store_drop_configuration_warnings(struct store *store, int64_t campaign, int configuration)
{
    execute(store, "DELETE FROM warnings WHERE campaign_id = ? AND configuration = ?",
            ARGUMENTS(INT(campaign), INT(configuration)));
}

json_object *store_warnings(struct store *store, int64_t campaign, int configuration)
{
    bool all = configuration == EVERY_CONFIGURATION;
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT code, message, name FROM warnings w LEFT JOIN configurations c"
        " ON c.campaign_id = w.campaign_id AND position = configuration"
        " WHERE w.campaign_id = ? AND configuration BETWEEN ? AND ?"
        " ORDER BY configuration, w.rowid",
        ARGUMENTS(INT(campaign), INT(configuration), INT(all ? INT_MAX : configuration)));
    json_object *warnings = json_object_new_array();
    while (query_next(&query)) {
        AUTO_FREE char *code = take_text(&query);
        AUTO_FREE char *message = take_text(&query);
        AUTO_FREE char *name = take_text(&query);
        put_text(warning_add(warnings, code, "%s", message), "configuration", name);
    }
    return warnings;
}
