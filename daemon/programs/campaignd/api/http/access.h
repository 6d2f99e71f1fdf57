/* access.h - who is calling, and what a browser may do with the reply: see docs/access.md. */
#pragma once

#include "api/http/request.h"

/* A token is campaign_ID_SECRET. The id finds its row, so no search depends on the secret, of which
 * only the SHA-256 is stored. */
#define TOKEN_PREFIX "campaign_"

/* Sets the request's scope from its user or its token. Replies if the request is a preflight, or
 * comes from an origin that is not allowed. */
void access_identify(struct request *request, const char *method);
/* Whether the request's scope covers `needed`. If not, it has been refused. */
bool access_permit(struct request *request, enum scope needed);
/* For a request that has been long under way. Outside any transaction. */
bool access_is_revoked(struct request *request);
/* Adds the headers that every reply carries, unless its handler has set its own. */
void access_seal(struct request *request);
