/* tokens.h - what is kept of bearer tokens: never the token itself. */
#pragma once

#include "model/rows.h"
#include "store/store.h"

/* What decides whether a token is still good. */
struct token_time {
    double now;
    double daemon; /* when the running one started */
};

/* It is created now. A transient token ends with the daemon. Returns the id. */
int64_t store_add_token(struct store *store, const struct token_row *token, struct token_time time,
                        bool transient);
/* Those that are still good, oldest first; for an `id` other than 0, that one alone. */
struct token_row_list store_tokens(struct store *store, struct arena *arena, int64_t id,
                                   struct token_time time);
void store_delete_token(struct store *store, int64_t id);
void store_delete_tokens(struct store *store);
