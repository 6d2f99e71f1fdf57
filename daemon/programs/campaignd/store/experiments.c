#include "store/experiments.h"

#include "store/query.h"

struct revision_key store_revision(struct store *store, const char *name, json_object *definition,
                                   json_object *files, const char *file, const char *directory,
                                   double now)
{
    execute(store, "INSERT OR IGNORE INTO experiments (name) VALUES (?)", ARGUMENTS(TEXT(name)));
    int64_t id =
        query_int(store, "SELECT id FROM experiments WHERE name = ?", ARGUMENTS(TEXT(name)));
    int latest = (int)query_int(store, "SELECT max(number) FROM revisions WHERE experiment_id = ?",
                                ARGUMENTS(INT(id)));
    if (query_int(store,
                  "SELECT 1 FROM revisions"
                  " WHERE experiment_id = ? AND number = ? AND directory = ? AND definition = ? "
                  "AND files = ?",
                  ARGUMENTS(INT(id), INT(latest), TEXT(directory), JSON(definition), JSON(files))))
        return (struct revision_key){id, latest};
    execute(
        store,
        "INSERT INTO revisions (experiment_id, number, created, file, directory, definition, files)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        ARGUMENTS(INT(id), INT(latest + 1), REAL(now), TEXT(file), TEXT(directory),
                  JSON(definition), JSON(files)));
    return (struct revision_key){id, latest + 1};
}

json_object *store_experiments(struct store *store, const char *name, const char *after, int limit)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT name, r.number, (SELECT count(*) FROM campaigns WHERE experiment_id = e.id),"
        "       c.id, c.state, max(r.created, coalesce(c.created, 0))"
        " FROM experiments e"
        " JOIN revisions r ON r.experiment_id = e.id"
        "  AND r.number = (SELECT max(number) FROM revisions WHERE experiment_id = e.id)"
        " LEFT JOIN campaigns c"
        "  ON c.id = (SELECT max(id) FROM campaigns WHERE experiment_id = e.id)"
        " WHERE (?1 IS NULL OR name = ?1) AND name > ?2 ORDER BY name LIMIT ?3",
        ARGUMENTS(TEXT(name), TEXT(after ? after : ""), INT(limit)));
    json_object *experiments = json_object_new_array();
    while (query_next(&query))
        list_add(experiments,
                 take_object(&query,
                             (const char *const[]){"name", "revision", "campaigns", "last_campaign",
                                                   "last_state", "updated", NULL}));
    return experiments;
}

json_object *store_revisions(struct store *store, const char *name, bool latest_only)
{
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT number, created, file, directory, definition, files"
                    " FROM experiments e JOIN revisions ON experiment_id = e.id"
                    " WHERE name = ? AND (NOT ? OR"
                    "  number = (SELECT max(number) FROM revisions WHERE experiment_id = e.id))"
                    " ORDER BY number",
                    ARGUMENTS(TEXT(name), INT(latest_only)));
    json_object *revisions = json_object_new_array();
    while (query_next(&query)) {
        json_object *revision = list_add(
            revisions, take_object(&query, (const char *const[]){"revision", "created", "file",
                                                                 "directory", NULL}));
        put(revision, "definition", take_json(&query));
        put(revision, "files", take_json(&query));
    }
    return revisions;
}

json_object *store_revision_of(struct store *store, int64_t campaign)
{
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT r.directory, file, definition, files FROM campaigns c JOIN revisions r"
                    " ON r.experiment_id = c.experiment_id AND number = revision WHERE c.id = ?",
                    ARGUMENTS(INT(campaign)));
    if (!query_next(&query))
        return NULL;
    json_object *revision = take_object(&query, (const char *const[]){"directory", "file", NULL});
    put(revision, "definition", take_json(&query));
    put(revision, "files", take_json(&query));
    return revision;
}
