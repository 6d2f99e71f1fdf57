#include "store/misses.h"

#include "store/query.h"

static struct texts select_texts(struct store *store, struct arena *arena, const char *sql,
                                 const struct argument *arguments)
{
    struct texts texts = *(struct texts *)select_records(one_text_record(), &(struct texts){0},
                                                         arena, query_start(store, sql, arguments));
    return texts.count ? texts : (struct texts){0};
}

static bool has_matched(struct store *store, int64_t campaign, const char *sought)
{
    return query_int(store, "SELECT 1 FROM matches WHERE campaign_id = ? AND sought = ?",
                     ARGUMENTS(INT(campaign), TEXT(sought)));
}

bool store_add_match(struct store *store, int64_t campaign, const char *sought)
{
    if (has_matched(store, campaign, sought))
        return false;
    execute(store, "INSERT INTO matches VALUES (?, ?)", ARGUMENTS(INT(campaign), TEXT(sought)));
    execute(store, "DELETE FROM misses WHERE campaign_id = ? AND sought = ?",
            ARGUMENTS(INT(campaign), TEXT(sought)));
    return true;
}

void store_inherit_matches(struct store *store, int64_t campaign, int64_t baseline)
{
    execute(store,
            "INSERT OR IGNORE INTO matches SELECT ?, sought FROM matches WHERE campaign_id = ?",
            ARGUMENTS(INT(campaign), INT(baseline)));
}

struct texts store_matches(struct store *store, struct arena *arena, int64_t campaign)
{
    return select_texts(store, arena, "SELECT sought FROM matches WHERE campaign_id = ?",
                        ARGUMENTS(INT(campaign)));
}

bool store_add_miss(struct store *store, int64_t campaign, const struct stored_miss *miss)
{
    const char *sought = miss->miss.sought;
    if (has_matched(store, campaign, sought))
        return false;
    bool is_known = query_int(store, "SELECT 1 FROM misses WHERE campaign_id = ? AND sought = ?",
                              ARGUMENTS(INT(campaign), TEXT(sought)));
    /* An optional one makes one warning, however many jobs tell of it. */
    if (is_known && miss->miss.optional)
        return false;
    AUTO_ARENA struct arena arena = {0};
    execute(store, "INSERT OR IGNORE INTO misses VALUES (?, ?, ?, ?, ?, ?)",
            ARGUMENTS(INT(campaign), INT(miss->configuration), TEXT(sought), INT(miss->run),
                      INT(!miss->miss.optional), DUMPED(&arena, miss, &miss->miss)));
    return !is_known;
}

void store_drop_miss(struct store *store, int64_t campaign, const struct stored_miss *miss)
{
    execute(store, "DELETE FROM misses WHERE campaign_id = ? AND configuration = ? AND sought = ?",
            ARGUMENTS(INT(campaign), INT(miss->configuration), TEXT(miss->miss.sought)));
}

#define SELECT_MISSES "SELECT configuration, run_id, miss FROM misses WHERE campaign_id = ?1"

struct stored_miss_list store_misses(struct store *store, struct arena *arena, int64_t campaign)
{
    return query_records(stored_miss, arena, store, SELECT_MISSES " ORDER BY rowid",
                         ARGUMENTS(INT(campaign)));
}

struct stored_miss_list store_stopping_misses(struct store *store, struct arena *arena,
                                              int64_t campaign)
{
    return query_records(stored_miss, arena, store,
                         SELECT_MISSES " AND stops AND run_id = (SELECT min(run_id) FROM misses"
                                       " WHERE campaign_id = ?1 AND stops) ORDER BY rowid",
                         ARGUMENTS(INT(campaign)));
}

struct texts store_missed_by(struct store *store, struct arena *arena, int64_t campaign,
                             int configuration)
{
    return select_texts(store, arena,
                        "SELECT sought FROM misses WHERE campaign_id = ? AND configuration = ?",
                        ARGUMENTS(INT(campaign), INT(configuration)));
}

bool store_is_stopped(struct store *store, int64_t campaign)
{
    return query_int(store, "SELECT 1 FROM misses WHERE campaign_id = ? AND stops",
                     ARGUMENTS(INT(campaign)));
}

void store_lift_stop(struct store *store, int64_t campaign)
{
    execute(store, "UPDATE misses SET stops = 0 WHERE campaign_id = ?", ARGUMENTS(INT(campaign)));
}

struct integers store_successful_configurations(struct store *store, struct arena *arena,
                                                int64_t campaign, int most)
{
    return *(struct integers *)select_records(
        one_integer_record(), &(struct integers){0}, arena,
        query_start(store,
                    "SELECT min(position) FROM configurations WHERE campaign_id = ? AND done > 0"
                    " GROUP BY series LIMIT ?",
                    ARGUMENTS(INT(campaign), INT(most))));
}

bool store_has_values(struct store *store, int64_t campaign, int configuration, const char *metric)
{
    /* A slash is the character after the dot. */
    return query_int(
        store,
        "SELECT 1 FROM runs r INDEXED BY runs_by_configuration CROSS JOIN samples s"
        " ON s.campaign_id = r.campaign_id AND s.edition = r.edition AND run_id = id"
        " WHERE r.campaign_id = ?1 AND configuration = ?2 AND r.edition = " CURRENT_EDITION
        " AND (metric = ?3 OR (metric > ?3 || '.' AND metric < ?3 || '/')) LIMIT 1",
        ARGUMENTS(INT(campaign), INT(configuration), TEXT(metric)));
}
