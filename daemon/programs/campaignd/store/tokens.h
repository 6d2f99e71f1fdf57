/* tokens.h - what is kept of bearer tokens: never the token itself. */
#pragma once

#include "campaign/json.h"
#include "store/store.h"

/* What decides whether a token is still good. */
struct token_time {
    double now;
    double daemon; /* when the running one started */
};

/* `expires` is NAN for never. A transient token ends with the daemon. Returns the id. */
int64_t store_add_token(struct store *store, const char *name, const char *scope,
                        const char *sha256, struct token_time time, double expires, bool transient);
/* {"scope", "sha256"}, or NULL if it is revoked or has ended. */
json_object *store_live_token(struct store *store, int64_t id, struct token_time time);
/* As the API serves them, oldest first; for an `id` other than 0, that one alone. */
json_object *store_tokens(struct store *store, int64_t id, struct token_time time);
void store_delete_token(struct store *store, int64_t id);
void store_delete_tokens(struct store *store);
