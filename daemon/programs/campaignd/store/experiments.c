#include "store/experiments.h"

#include "store/query.h"

#define SELECT_REVISIONS "SELECT number, r.created, file, r.directory, definition, files"

/* The number of the experiment's current revision if that is the same as this, else 0. */
static int current_if_same(struct store *store, int64_t experiment, const struct revision *revision)
{
    AUTO_FREE char *files = record_dump(named_texts, &(struct named_texts){revision->files});
    return (int)query_int(store,
                          "SELECT number FROM experiments e JOIN revisions"
                          " ON experiment_id = e.id AND number = current_revision"
                          " WHERE e.id = ? AND directory = ? AND definition = ? AND files = ?",
                          ARGUMENTS(INT(experiment), TEXT(revision->directory),
                                    TEXT(revision->definition), TEXT(files)));
}

static struct revision_key add_revision(struct store *store, int64_t experiment,
                                        const struct revision *revision, bool becomes_current)
{
    int number = current_if_same(store, experiment, revision);
    if (number)
        return (struct revision_key){experiment, number};
    AUTO_FREE char *files = record_dump(named_texts, &(struct named_texts){revision->files});
    number = 1 + (int)query_int(store, "SELECT max(number) FROM revisions WHERE experiment_id = ?",
                                ARGUMENTS(INT(experiment)));
    execute(
        store,
        "INSERT INTO revisions (experiment_id, number, created, file, directory, definition, files)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        ARGUMENTS(INT(experiment), INT(number), REAL(revision->created), TEXT(revision->file),
                  TEXT(revision->directory), TEXT(revision->definition), TEXT(files)));
    if (becomes_current)
        execute(store, "UPDATE experiments SET current_revision = ? WHERE id = ?",
                ARGUMENTS(INT(number), INT(experiment)));
    return (struct revision_key){experiment, number};
}

struct revision_key store_revision(struct store *store, const char *name,
                                   const struct revision *revision)
{
    execute(store, "INSERT OR IGNORE INTO experiments (name) VALUES (?)", ARGUMENTS(TEXT(name)));
    int64_t id =
        query_int(store, "SELECT id FROM experiments WHERE name = ?", ARGUMENTS(TEXT(name)));
    return add_revision(store, id, revision, true);
}

int store_revise_campaign(struct store *store, int64_t campaign, const struct revision *revision)
{
    AUTO_ARENA struct arena arena = {0};
    int64_t id = query_int(store, "SELECT experiment_id FROM campaigns WHERE id = ?",
                           ARGUMENTS(INT(campaign)));
    const struct revision *earlier = store_revision_of(store, &arena, campaign);
    bool was_current = earlier && current_if_same(store, id, earlier);
    int number = add_revision(store, id, revision, was_current).number;
    execute(store, "UPDATE campaigns SET revision = ? WHERE id = ?",
            ARGUMENTS(INT(number), INT(campaign)));
    return number;
}

struct experiment_list store_experiments(struct store *store, struct arena *arena, const char *name,
                                         const char *after, int limit)
{
    return query_records(
        experiment, arena, store,
        "SELECT name, r.number, (SELECT count(*) FROM campaigns WHERE experiment_id = e.id),"
        "       c.id, c.state, max(r.created, coalesce(c.created, 0))"
        " FROM experiments e"
        " JOIN revisions r ON r.experiment_id = e.id AND r.number = current_revision"
        " LEFT JOIN campaigns c"
        "  ON c.id = (SELECT max(id) FROM campaigns WHERE experiment_id = e.id)"
        " WHERE (?1 IS NULL OR name = ?1) AND name > ?2 ORDER BY name LIMIT ?3",
        ARGUMENTS(TEXT(name), TEXT(after ? after : ""), INT(limit)));
}

struct revision_list store_revisions(struct store *store, struct arena *arena, const char *name,
                                     bool current_only)
{
    return query_records(revision, arena, store,
                         SELECT_REVISIONS
                         " FROM experiments e JOIN revisions r ON experiment_id = e.id"
                         " WHERE name = ? AND (NOT ? OR number = current_revision)"
                         " ORDER BY number",
                         ARGUMENTS(TEXT(name), INT(current_only)));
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
