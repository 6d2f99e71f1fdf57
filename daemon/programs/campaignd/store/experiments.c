#include "store/experiments.h"

#include "store/query.h"

#define SELECT_REVISIONS "SELECT number, r.created, file, r.directory, definition, files"

struct revision_key store_revision(struct store *store, const char *name,
                                   const struct revision *revision)
{
    AUTO_FREE char *files = record_dump(named_texts, &(struct named_texts){revision->files});
    execute(store, "INSERT OR IGNORE INTO experiments (name) VALUES (?)", ARGUMENTS(TEXT(name)));
    int64_t id =
        query_int(store, "SELECT id FROM experiments WHERE name = ?", ARGUMENTS(TEXT(name)));
    int latest = (int)query_int(store, "SELECT max(number) FROM revisions WHERE experiment_id = ?",
                                ARGUMENTS(INT(id)));
    if (query_int(store,
                  "SELECT 1 FROM revisions"
                  " WHERE experiment_id = ? AND number = ? AND directory = ? AND definition = ? "
                  "AND files = ?",
                  ARGUMENTS(INT(id), INT(latest), TEXT(revision->directory),
                            TEXT(revision->definition), TEXT(files))))
        return (struct revision_key){id, latest};
    execute(
        store,
        "INSERT INTO revisions (experiment_id, number, created, file, directory, definition, files)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        ARGUMENTS(INT(id), INT(latest + 1), REAL(revision->created), TEXT(revision->file),
                  TEXT(revision->directory), TEXT(revision->definition), TEXT(files)));
    return (struct revision_key){id, latest + 1};
}

struct experiment_list store_experiments(struct store *store, struct arena *arena, const char *name,
                                         const char *after, int limit)
{
    return query_records(
        experiment, arena, store,
        "SELECT name, r.number, (SELECT count(*) FROM campaigns WHERE experiment_id = e.id),"
        "       c.id, c.state, max(r.created, coalesce(c.created, 0))"
        " FROM experiments e"
        " JOIN revisions r ON r.experiment_id = e.id"
        "  AND r.number = (SELECT max(number) FROM revisions WHERE experiment_id = e.id)"
        " LEFT JOIN campaigns c"
        "  ON c.id = (SELECT max(id) FROM campaigns WHERE experiment_id = e.id)"
        " WHERE (?1 IS NULL OR name = ?1) AND name > ?2 ORDER BY name LIMIT ?3",
        ARGUMENTS(TEXT(name), TEXT(after ? after : ""), INT(limit)));
}

struct revision_list store_revisions(struct store *store, struct arena *arena, const char *name,
                                     bool latest_only)
{
    return query_records(
        revision, arena, store,
        SELECT_REVISIONS
        " FROM experiments e JOIN revisions r ON experiment_id = e.id"
        " WHERE name = ? AND (NOT ? OR"
        "  number = (SELECT max(number) FROM revisions WHERE experiment_id = e.id))"
        " ORDER BY number",
        ARGUMENTS(TEXT(name), INT(latest_only)));
}

struct revision *store_revision_of(struct store *store, struct arena *arena, int64_t campaign)
{
    return query_pointer(
        revision, arena, store,
        SELECT_REVISIONS
        " FROM campaigns c JOIN revisions r"
        " ON r.experiment_id = c.experiment_id AND number = revision WHERE c.id = ?",
        ARGUMENTS(INT(campaign)));
}
