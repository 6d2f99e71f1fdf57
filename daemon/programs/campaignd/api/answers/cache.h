/* cache.h - what has been computed of campaigns, for as long as their generation lasts.
 * It is bounded in entries and in bytes; what was used longest ago makes room. */
#pragma once

#include "api/http/request.h"

struct cache;

struct cache *cache_create(void);
void cache_free(struct cache *cache);

/* Lends what was kept under this key, until the next cache_keep; or NULL. */
const struct text *cache_find(struct cache *cache, const struct campaign *campaign,
                              const char *key);
void cache_keep(struct cache *cache, const struct campaign *campaign, const char *key,
                const struct text *bytes);

/* Replies as `view` does, which must reply with a record or fail, and depend on nothing but the
 * request's campaign, path and query. */
int cache_reply(struct request *request, const char *name, handler view, struct error *err);
