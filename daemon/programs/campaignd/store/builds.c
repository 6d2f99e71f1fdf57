#include "store/builds.h"

#include "store/query.h"

#include <stdlib.h>

#define UNFINISHED "state IN ('waiting', 'building')"

void build_clear(struct build *build)
{
    free(build->error);
    *build = (struct build){0};
}

void store_add_builds(struct store *store, int64_t campaign, int count)
{
    for (int id = 1; id <= count; id++)
        execute(store, "INSERT INTO builds (campaign_id, id) VALUES (?, ?)",
                ARGUMENTS(INT(campaign), INT(id)));
}

bool store_build(struct store *store, int64_t campaign, int id, struct build *build)
{
    AUTO_QUERY struct query query = query_start(
        store, "SELECT state, job, elapsed, error FROM builds WHERE campaign_id = ? AND id = ?",
        ARGUMENTS(INT(campaign), INT(id)));
    if (!query_next(&query))
        return false;
    build->id = id;
    build->state = take_name(&query, build_state_names, BUILD_STATE_COUNT);
    build->job = take_int(&query);
    build->elapsed = take_real(&query);
    build->error = take_text(&query);
    return true;
}

void store_save_build(struct store *store, int64_t campaign, const struct build *build)
{
    execute(store,
            "UPDATE builds SET state = ?, elapsed = ?, error = ? WHERE campaign_id = ? AND id = ?",
            ARGUMENTS(TEXT(build_state_names[build->state]), REAL(build->elapsed),
                      TEXT(build->error), INT(campaign), INT(build->id)));
}

json_object *store_builds(struct store *store, int64_t campaign)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT id, state, (SELECT name FROM configurations INDEXED BY configurations_by_build "
        "WHERE campaign_id = ?1 AND build = id AND build > 0 ORDER BY position),"
        " nullif(job, 0), elapsed, error FROM builds WHERE campaign_id = ?1 ORDER BY id",
        ARGUMENTS(INT(campaign)));
    json_object *builds = json_object_new_array();
    while (query_next(&query))
        list_add(builds,
                 take_object(&query, (const char *const[]){"id", "state", "configuration", "job",
                                                           "elapsed", "error", NULL}));
    return builds;
}

bool store_has_builder(struct store *store, int64_t campaign)
{
    return query_int(store,
                     "SELECT 1 FROM builds WHERE campaign_id = ? AND job > 0 AND " UNFINISHED,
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

void store_give_up_build(struct store *store, int64_t campaign, int id, json_object *event)
{
    const char *output = field_text(event, "output");
    execute(
        store,
        "UPDATE configurations SET standing = 'given-up', error = ?, error_output = ?, changed = ?"
        " WHERE campaign_id = ? AND build = ? AND build > 0 AND standing = 'open'",
        ARGUMENTS(TEXT(field_text(event, "error")), TEXT(output && *output ? output : NULL),
                  TEXT(field_text(event, "changed")), INT(campaign), INT(id)));
}

void store_reopen_builds(struct store *store, int64_t campaign, bool all)
{
    execute(store,
            "UPDATE builds SET state = 'waiting', job = 0, elapsed = NULL, error = NULL WHERE "
            "campaign_id = ? AND (state = 'failed' OR ?)",
            ARGUMENTS(INT(campaign), INT(all)));
}
