#include "store/pins.h"

#include "store/query.h"

/* Nodes of one partition and constraint are taken to have the same software. */
static char *kind_of_node(struct pin_set set)
{
    const struct resource_request *request = set.request;
    return request ? xformat("%s/%s", request->partition ? request->partition : "",
                             request->constraint ? request->constraint : "")
                   : xstrdup("");
}

void store_add_pins(struct store *store, struct pin_set set, struct pin_list pins)
{
    AUTO_FREE char *nodes = kind_of_node(set);
    FOR_EACH (pin, pins)
        execute(store,
                "INSERT INTO pins VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
                " ON CONFLICT (campaign_id, baseline, nodes, path) DO UPDATE SET"
                " role = CASE WHEN role IN ('argument', 'fingerprint', 'output')"
                " THEN excluded.role ELSE role END,"
                " kept = kept OR excluded.kept, real = coalesce(real, excluded.real)"
                " WHERE version = excluded.version OR excluded.role = 'output'",
                ARGUMENTS(INT(set.campaign), INT(set.baseline), TEXT(pin->per_node ? nodes : ""),
                          TEXT(pin->path), TEXT(role_names[pin->role]), TEXT(pin->version),
                          INT(pin->kept), TEXT(pin->real)));
}

struct pin_list store_pins(struct store *store, struct pin_set set, struct arena *arena)
{
    AUTO_FREE char *nodes = kind_of_node(set);
    return query_records(
        pin, arena, store,
        "SELECT path, role, version, kept, real, nodes <> '', 0 FROM pins"
        " WHERE campaign_id = ? AND baseline = ? AND nodes IN ('', ?) ORDER BY nodes DESC",
        ARGUMENTS(INT(set.campaign), INT(set.baseline), TEXT(nodes)));
}

static bool contradicts(struct store *store, struct pin_set set, const char *nodes,
                        const char *path, const char *version)
{
    return query_int(
        store,
        "SELECT 1 FROM pins WHERE campaign_id = ? AND baseline = ? AND nodes IN ('', ?)"
        " AND path = ? AND version <> ? AND role <> 'output'",
        ARGUMENTS(INT(set.campaign), INT(set.baseline), TEXT(nodes), TEXT(path), TEXT(version)));
}

char *store_pin_conflict(struct store *store, struct pin_set set, const struct identity *identity)
{
    const char *place = identity->cluster ? "cluster" : "host";
    if (contradicts(store, (struct pin_set){.campaign = set.campaign}, "", place,
                    identity->cluster ? identity->cluster : identity->host))
        return xstrdup(place);
    /* A twin may go on with a newer system than its baseline had. */
    AUTO_FREE char *nodes = set.baseline ? xstrdup("") : kind_of_node(set);
    FOR_EACH (file, identity->files)
        if (!file->made && contradicts(store, set, nodes, file->path, file->version))
            return xstrdup(file->path);
    return NULL;
}

void store_inherit_installed(struct store *store, int64_t campaign, int64_t baseline)
{
    execute(
        store,
        "INSERT OR IGNORE INTO pins SELECT ?, 1, nodes, path, role, version, kept, real FROM pins"
        " WHERE campaign_id = ? AND NOT baseline AND nodes <> ''",
        ARGUMENTS(INT(campaign), INT(baseline)));
}

void store_drop_pin(struct store *store, int64_t campaign, const char *path)
{
    execute(store,
            "DELETE FROM pins WHERE campaign_id = ?1 AND (?2 IS NULL OR path = ?2)"
            " AND (NOT baseline OR (NOT kept AND role IN ('input', 'argument')))",
            ARGUMENTS(INT(campaign), TEXT(path)));
}

/* ---- Copies ---- */

void store_list_copies(struct store *store, int64_t campaign, bool release, struct counts *versions)
{
    {
        AUTO_QUERY struct query query =
            query_start(store, "SELECT DISTINCT version FROM pins WHERE campaign_id = ? AND kept",
                        ARGUMENTS(INT(campaign)));
        while (query_next(&query))
            ++*TABLE_PUT(versions, lend_text(&query));
    }
    if (release)
        execute(store, "UPDATE pins SET kept = 0 WHERE campaign_id = ?", ARGUMENTS(INT(campaign)));
}

struct counts store_held_copies(struct store *store)
{
    AUTO_QUERY struct query query = query_start(
        store, "SELECT version, count(DISTINCT campaign_id) FROM pins WHERE kept GROUP BY version",
        NULL);
    struct counts versions = {0};
    while (query_next(&query)) {
        long long *holders = TABLE_PUT(&versions, lend_text(&query));
        *holders = take_int(&query);
    }
    return versions;
}

/* ---- Identities ---- */

void store_add_identity(struct store *store, int64_t campaign, const char *id,
                        const struct identity *identity, const char *conflict)
{
    AUTO_FREE char *description = record_dump(identity, identity);
    execute(store,
            "INSERT INTO identities VALUES (?, ?, ?, ?)"
            " ON CONFLICT (campaign_id, id) DO UPDATE SET conflict = excluded.conflict",
            ARGUMENTS(INT(campaign), TEXT(id), TEXT(description), TEXT(conflict)));
}

bool store_identity(struct store *store, int64_t campaign, const char *id, struct arena *arena,
                    struct identity *identity)
{
    *identity = BLANK(identity);
    return query_record(identity, identity, arena, store,
                        "SELECT description FROM identities WHERE campaign_id = ? AND id = ?",
                        ARGUMENTS(INT(campaign), TEXT(id)));
}

char *store_identity_conflict(struct store *store, int64_t campaign, const char *id)
{
    return query_text(store, "SELECT conflict FROM identities WHERE campaign_id = ? AND id = ?",
                      ARGUMENTS(INT(campaign), TEXT(id)));
}
