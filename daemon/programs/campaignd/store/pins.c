#include "store/pins.h"

#include "store/query.h"

/* Nodes of one partition and constraint are taken to have the same software. */
static char *kind_of_node(struct pin_set set)
{
    const char *partition = field_text(set.request, "partition");
    const char *constraint = field_text(set.request, "constraint");
    return set.request ? xformat("%s/%s", partition ? partition : "", constraint ? constraint : "")
                       : xstrdup("");
}

void store_add_pins(struct store *store, struct pin_set set, json_object *pins)
{
    AUTO_FREE char *nodes = kind_of_node(set);
    if (!is_map(pins))
        return;
    json_object_object_foreach (pins, path, pin) {
        if (field_text(pin, "role") && field_text(pin, "version"))
            execute(store,
                    "INSERT INTO pins VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
                    " ON CONFLICT (campaign_id, baseline, nodes, path) DO UPDATE SET"
                    " role = CASE WHEN role IN ('argument', 'fingerprint', 'output')"
                    " THEN excluded.role ELSE role END,"
                    " kept = kept OR excluded.kept, real = coalesce(real, excluded.real)"
                    " WHERE version = excluded.version OR excluded.role = 'output'",
                    ARGUMENTS(INT(set.campaign), INT(set.baseline),
                              TEXT(field_bool(pin, "per_node") ? nodes : ""), TEXT(path),
                              TEXT(field_text(pin, "role")), TEXT(field_text(pin, "version")),
                              INT(field_bool(pin, "kept")), TEXT(field_text(pin, "real"))));
    }
}

json_object *store_pins(struct store *store, struct pin_set set)
{
    AUTO_FREE char *nodes = kind_of_node(set);
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT path, kept, nodes <> '', role, version, real FROM pins"
        " WHERE campaign_id = ? AND baseline = ? AND nodes IN ('', ?) ORDER BY nodes DESC",
        ARGUMENTS(INT(set.campaign), INT(set.baseline), TEXT(nodes)));
    json_object *pins = json_object_new_object();
    while (query_next(&query)) {
        AUTO_FREE char *path = take_text(&query);
        bool kept = take_int(&query);
        bool per_node = take_int(&query);
        json_object *pin =
            put(pins, path,
                take_object(&query, (const char *const[]){"role", "version", "real", NULL}));
        put_bool(pin, "kept", kept);
        put_bool(pin, "per_node", per_node);
    }
    return pins;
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

char *store_pin_conflict(struct store *store, struct pin_set set, json_object *identity)
{
    const char *place = field(identity, "cluster") ? "cluster" : "host";
    if (contradicts(store, (struct pin_set){.campaign = set.campaign}, "", place,
                    field_text(identity, place)))
        return xstrdup(place);
    /* A twin may go on with a newer system than its baseline had. */
    AUTO_FREE char *nodes = set.baseline ? xstrdup("") : kind_of_node(set);
    json_object *files = field(identity, "files");
    for (size_t i = 0; i < list_length(files); i++) {
        json_object *file = list_item(files, i);
        if (!field_bool(file, "made") &&
            contradicts(store, set, nodes, field_text(file, "path"), field_text(file, "version")))
            return xstrdup(field_text(file, "path"));
    }
    return NULL;
}

void store_inherit_installed(struct store *store, int64_t campaign, int64_t baseline)
{
    execute(store,
            "INSERT INTO pins SELECT ?, 1, nodes, path, role, version, kept, real FROM pins"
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

void store_list_copies(struct store *store, int64_t campaign, bool release, json_object *versions)
{
    {
        AUTO_QUERY struct query query =
            query_start(store, "SELECT DISTINCT version FROM pins WHERE campaign_id = ? AND kept",
                        ARGUMENTS(INT(campaign)));
        while (query_next(&query)) {
            AUTO_FREE char *version = take_text(&query);
            put_int(versions, version, field_int(versions, version, 0) + 1);
        }
    }
    if (release)
        execute(store, "UPDATE pins SET kept = 0 WHERE campaign_id = ?", ARGUMENTS(INT(campaign)));
}

json_object *store_held_copies(struct store *store)
{
    AUTO_QUERY struct query query = query_start(
        store, "SELECT version, count(DISTINCT campaign_id) FROM pins WHERE kept GROUP BY version",
        NULL);
    json_object *versions = json_object_new_object();
    while (query_next(&query)) {
        AUTO_FREE char *version = take_text(&query);
        put_int(versions, version, take_int(&query));
    }
    return versions;
}

/* ---- Identities ---- */

void store_add_identity(struct store *store, int64_t campaign, const char *id,
                        json_object *identity, const char *conflict)
{
    execute(store,
            "INSERT INTO identities VALUES (?, ?, ?, ?)"
            " ON CONFLICT (campaign_id, id) DO UPDATE SET conflict = excluded.conflict",
            ARGUMENTS(INT(campaign), TEXT(id), JSON(identity), TEXT(conflict)));
}

json_object *store_identity(struct store *store, int64_t campaign, const char *id)
{
    return query_json(store, "SELECT description FROM identities WHERE campaign_id = ? AND id = ?",
                      ARGUMENTS(INT(campaign), TEXT(id)));
}

char *store_identity_conflict(struct store *store, int64_t campaign, const char *id)
{
    return query_text(store, "SELECT conflict FROM identities WHERE campaign_id = ? AND id = ?",
                      ARGUMENTS(INT(campaign), TEXT(id)));
}
