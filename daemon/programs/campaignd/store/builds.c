#include "store/builds.h"

#include "store/query.h"

#define UNFINISHED "state IN ('waiting', 'building')"
#define SELECT_BUILDS                                                                              \
    "SELECT id, state, (SELECT name FROM configurations INDEXED BY configurations_by_build"        \
    " WHERE campaign_id = ?1 AND build = id AND build > 0 ORDER BY position),"                     \
    " job, elapsed, error FROM builds WHERE campaign_id = ?1"

void store_add_builds(struct store *store, int64_t campaign, int count)
{
    for (int id = 1; id <= count; id++)
        execute(store, "INSERT OR IGNORE INTO builds (campaign_id, id) VALUES (?, ?)",
                ARGUMENTS(INT(campaign), INT(id)));
}

bool store_build(struct store *store, struct arena *arena, int64_t campaign, int id,
                 struct build_row *build)
{
    return query_record(build_row, build, arena, store, SELECT_BUILDS " AND id = ?2",
                        ARGUMENTS(INT(campaign), INT(id)));
}

void store_save_build(struct store *store, int64_t campaign, const struct build_row *build)
{
    execute(store,
            "UPDATE builds SET state = ?, elapsed = ?, error = ? WHERE campaign_id = ? AND id = ?",
            ARGUMENTS(TEXT(build_state_names[build->state]), REAL(build->elapsed),
                      TEXT(build->error), INT(campaign), INT(build->id)));
}

struct build_row_list store_builds(struct store *store, struct arena *arena, int64_t campaign)
{
    return query_records(build_row, arena, store, SELECT_BUILDS " ORDER BY id",
                         ARGUMENTS(INT(campaign)));
}

void store_lease_builds(struct store *store, int64_t campaign, int job)
{
    execute(store,
            "UPDATE builds SET job = ?2 WHERE campaign_id = ?1 AND " UNFINISHED
            " AND id IN (SELECT build FROM configurations WHERE campaign_id = ?1 AND job = ?2)",
            ARGUMENTS(INT(campaign), INT(job)));
}

int store_release_builds(struct store *store, int64_t campaign, int job)
{
    execute(store,
            "UPDATE builds SET job = 0, state = 'waiting' WHERE campaign_id = ? AND job = ? "
            "AND " UNFINISHED,
            ARGUMENTS(INT(campaign), INT(job)));
    return (int)query_int(store, "SELECT count(*) FROM builds WHERE campaign_id = ? AND job = ?",
                          ARGUMENTS(INT(campaign), INT(job)));
}

void store_give_up_build(struct store *store, int64_t campaign, const struct built_event *failure)
{
    execute(
        store,
        "UPDATE configurations SET standing = 'given-up', error = ?, error_output = nullif(?, ''),"
        " changed = ? WHERE campaign_id = ? AND build = ? AND build > 0 AND standing = 'open'",
        ARGUMENTS(TEXT(failure->error), TEXT(failure->output), TEXT(failure->changed),
                  INT(campaign), INT(failure->build)));
}

void store_reopen_builds(struct store *store, int64_t campaign, bool all)
{
    execute(store,
            "UPDATE builds SET state = 'waiting', job = 0, elapsed = NULL, error = NULL WHERE "
            "campaign_id = ? AND (state = 'failed' OR ?)",
            ARGUMENTS(INT(campaign), INT(all)));
}
