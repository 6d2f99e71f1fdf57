#include "store/tokens.h"

#include "store/query.h"

#include <math.h>

#define IS_LIVE "(expires IS NULL OR expires > ?1) AND (daemon IS NULL OR daemon = ?2)"

int64_t store_add_token(struct store *store, const struct token_row *token, struct token_time time,
                        bool transient)
{
    execute(store, "DELETE FROM tokens WHERE NOT (" IS_LIVE ")",
            ARGUMENTS(REAL(time.now), REAL(time.daemon)));
    execute(store,
            "INSERT INTO tokens (name, scope, sha256, created, expires, daemon)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            ARGUMENTS(TEXT(token->name), TEXT(token_scope_names[token->scope]), TEXT(token->sha256),
                      REAL(time.now), REAL(token->expires), REAL(transient ? time.daemon : NAN)));
    return sqlite3_last_insert_rowid(store->database);
}

struct token_row_list store_tokens(struct store *store, struct arena *arena, int64_t id,
                                   struct token_time time)
{
    return query_records(
        token_row, arena, store,
        "SELECT id, name, scope, created, expires, sha256 FROM tokens"
        " WHERE id BETWEEN ?3 AND ?4 AND " IS_LIVE " ORDER BY id",
        ARGUMENTS(REAL(time.now), REAL(time.daemon), INT(id), INT(id ? id : INT64_MAX)));
}

void store_delete_token(struct store *store, int64_t id)
{
    execute(store, "DELETE FROM tokens WHERE id = ?", ARGUMENTS(INT(id)));
}

void store_delete_tokens(struct store *store)
{
    execute(store, "DELETE FROM tokens", NULL);
}
