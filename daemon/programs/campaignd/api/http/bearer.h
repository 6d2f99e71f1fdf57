/* bearer.h - what a bearer token looks like, and what one allows.
 * A token is campaign_ID_SECRET. The id finds its row, so no search depends on the secret. */
#pragma once

#include "api/http/request.h"
#include "campaign/files.h"
#include "store/tokens.h"

/* The caller frees it. */
char *bearer_token(int64_t id, const char *secret);
/* What is stored in place of the secret. */
void bearer_hash(const char *secret, char hex[SHA256_HEX_SIZE]);
struct token_time bearer_time(const struct request *request, double now);

/* What the token allows now: SCOPE_PUBLIC unless it is a live one. Within a transaction. */
enum scope bearer_scope(const struct request *request, const char *token);
