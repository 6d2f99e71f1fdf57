#include "store/tokens.h"

#include "store/query.h"

#include <math.h>

#define IS_LIVE "(expires IS NULL OR expires > ?1) AND (daemon IS NULL OR daemon = ?2)"

int64_t store_add_token(struct store *store, const char *name, const char *scope,
                        const char *sha256, struct token_time time, double expires, bool transient)
{
    execute(store, "DELETE FROM tokens WHERE NOT (" IS_LIVE ")",
            ARGUMENTS(REAL(time.now), REAL(time.daemon)));
    execute(store,
            "INSERT INTO tokens (name, scope, sha256, created, expires, daemon)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            ARGUMENTS(TEXT(name), TEXT(scope), TEXT(sha256), REAL(time.now), REAL(expires),
                      REAL(transient ? time.daemon : NAN)));
    return sqlite3_last_insert_rowid(store->database);
}

json_object *store_live_token(struct store *store, int64_t id, struct token_time time)
{
    AUTO_QUERY struct query query =
        query_start(store, "SELECT scope, sha256 FROM tokens WHERE id = ?3 AND " IS_LIVE,
                    ARGUMENTS(REAL(time.now), REAL(time.daemon), INT(id)));
    return query_next(&query) ? take_object(&query, (const char *const[]){"scope", "sha256", NULL})
                              : NULL;
}

json_object *store_tokens(struct store *store, int64_t id, struct token_time time)
{
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT id, name, scope, created, expires FROM tokens"
                    " WHERE ?3 IN (0, id) AND " IS_LIVE " ORDER BY id",
                    ARGUMENTS(REAL(time.now), REAL(time.daemon), INT(id)));
    json_object *tokens = json_object_new_array();
    while (query_next(&query))
        list_add(tokens, take_object(&query, (const char *const[]){"id", "name", "scope", "created",
                                                                   "expires", NULL}));
    return tokens;
}

void store_delete_token(struct store *store, int64_t id)
{
    execute(store, "DELETE FROM tokens WHERE id = ?", ARGUMENTS(INT(id)));
}

void store_delete_tokens(struct store *store)
{
    execute(store, "DELETE FROM tokens", NULL);
}
