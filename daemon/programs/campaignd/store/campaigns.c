#include "store/campaigns.h"

#include "store/query.h"

#include <limits.h>

void campaign_clear(struct campaign *campaign)
{
    arena_free(&campaign->arena);
    *campaign = (struct campaign){0};
}

int64_t store_add_campaign(struct store *store, const struct campaign *campaign,
                           struct revision_key revision, const char *idempotency_key,
                           const struct inheritance *inheritance)
{
    AUTO_ARENA struct arena arena = {0};
    execute(store,
            "INSERT INTO campaigns (experiment_id, revision, idempotency_key, state, scheduler,"
            " directory, seed, created, settings) VALUES (?, ?, ?, 'queued', ?, ?, ?, ?, ?)",
            ARGUMENTS(INT(revision.experiment), INT(revision.number), TEXT(idempotency_key),
                      TEXT(campaign->scheduler), TEXT(campaign->directory), INT(campaign->seed),
                      REAL(campaign->created), DUMPED(&arena, settings, &campaign->settings)));
    int64_t id = sqlite3_last_insert_rowid(store->database);
    execute(store, "INSERT INTO inheritances VALUES (?, ?)",
            ARGUMENTS(INT(id), DUMPED(&arena, inheritance, inheritance)));
    store_tell_watcher(store, id);
    return id;
}

bool store_campaign(struct store *store, int64_t id, struct campaign *campaign)
{
    return query_record(
        campaign, campaign, &campaign->arena, store,
        "SELECT c.id, name, revision, state, reason, scheduler, directory, seed, generation,"
        " created, started, ended, settings"
        " FROM campaigns c JOIN experiments e ON e.id = experiment_id WHERE c.id = ?",
        ARGUMENTS(INT(id)));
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
                      INT(campaign->settings.notify != NULL), INT(campaign->id)));
}

void store_touch_campaign(struct store *store, int64_t id)
{
    store_tell_watcher(store, id);
    execute(store, "UPDATE campaigns SET generation = generation + 1 WHERE id = ?",
            ARGUMENTS(INT(id)));
}

void store_save_settings(struct store *store, const struct campaign *campaign)
{
    AUTO_ARENA struct arena arena = {0};
    execute(store, "UPDATE campaigns SET settings = ? WHERE id = ?",
            ARGUMENTS(DUMPED(&arena, settings, &campaign->settings), INT(campaign->id)));
}

void store_set_written(struct store *store, int64_t id, const char *written)
{
    execute(store, "UPDATE campaigns SET written = ? WHERE id = ?",
            ARGUMENTS(TEXT(written), INT(id)));
}

char *store_written(struct store *store, int64_t id)
{
    return query_text(store, "SELECT written FROM campaigns WHERE id = ?", ARGUMENTS(INT(id)));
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

struct inheritance store_inheritance(struct store *store, struct arena *arena, int64_t id)
{
    struct inheritance inheritance = BLANK(inheritance);
    query_record(inheritance, &inheritance, arena, store,
                 "SELECT inheritance FROM inheritances WHERE campaign_id = ?", ARGUMENTS(INT(id)));
    return inheritance;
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

struct texts store_tags(struct store *store, struct arena *arena, int64_t campaign)
{
    return *(struct texts *)select_records(
        one_text_record(), &(struct texts){0}, arena,
        query_start(store, "SELECT tag FROM tags WHERE campaign_id = ? ORDER BY tag",
                    ARGUMENTS(INT(campaign))));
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

struct warning_list store_warnings(struct store *store, struct arena *arena, int64_t campaign,
                                   int configuration)
{
    bool all = configuration == EVERY_CONFIGURATION;
    struct warning_list warnings = query_records(
        warning, arena, store,
        "SELECT code, message, name FROM warnings w LEFT JOIN configurations c"
        " ON c.campaign_id = w.campaign_id AND position = configuration"
        " WHERE w.campaign_id = ? AND configuration BETWEEN ? AND ?"
        " ORDER BY configuration, w.rowid",
        ARGUMENTS(INT(campaign), INT(configuration), INT(all ? INT_MAX : configuration)));
    FOR_EACH (warning, warnings)
        warning->configuration = warning->configuration ? warning->configuration : null_text;
    return warnings;
}

int64_t store_next_rematch(struct store *store, int64_t baseline, int64_t after)
{
    /* SQLite may have been built without its JSON functions. */
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT id, settings FROM campaigns WHERE id > max(?1, ?2)"
                    " AND instr(settings, '\"against\":' || ?1) ORDER BY id",
                    ARGUMENTS(INT(baseline), INT(after)));
    while (query_next(&query)) {
        int64_t id = take_int64(&query);
        AUTO_ARENA struct arena arena = {0};
        struct settings settings;
        if (take_parsed(settings, &settings, &query, &arena) && settings.against == baseline)
            return id;
    }
    return 0;
}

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
