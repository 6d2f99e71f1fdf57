#include "api/answers/cache.h"

#include "api/http/port.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

/* Room for the results of some 4,000 configurations, in a daemon that stays under 20 MB. */
enum { MOST_ENTRIES = 128, MOST_BYTES = 8 * 1024 * 1024 };

struct cache_entry {
    int64_t campaign, generation;
    char *key;
    struct text bytes;
    struct etag etag; /* of a reply: hashing it anew would cost more than all the rest */
};

struct cache {
    struct cache_entry entries[MOST_ENTRIES]; /* the last used first */
    size_t count, bytes;
};

struct cache *cache_create(void)
{
    return xcalloc(1, sizeof(struct cache));
}

static void drop(struct cache *cache, size_t index)
{
    struct cache_entry *entry = &cache->entries[index];
    cache->bytes -= entry->bytes.length;
    free(entry->key);
    text_free(&entry->bytes);
    memmove(entry, entry + 1, (--cache->count - index) * sizeof *entry);
}

void cache_free(struct cache *cache)
{
    while (cache && cache->count)
        drop(cache, cache->count - 1);
    free(cache);
}

static void put_first(struct cache *cache, struct cache_entry entry, size_t displaced)
{
    memmove(cache->entries + 1, cache->entries, displaced * sizeof entry);
    cache->entries[0] = entry;
}

const struct text *cache_find(struct cache *cache, const struct campaign *campaign, const char *key)
{
    for (size_t i = 0; i < cache->count; i++) {
        const struct cache_entry *entry = &cache->entries[i];
        if (entry->campaign == campaign->id && entry->generation == campaign->generation &&
            string_equals(entry->key, key)) {
            put_first(cache, *entry, i);
            return &cache->entries[0].bytes;
        }
    }
    return NULL;
}

void cache_keep(struct cache *cache, const struct campaign *campaign, const char *key,
                const struct text *bytes)
{
    for (size_t i = cache->count; i-- > 0;)
        if (cache->entries[i].campaign == campaign->id &&
            cache->entries[i].generation != campaign->generation)
            drop(cache, i);
    if (bytes->length > MOST_BYTES)
        return;
    while (cache->count == MOST_ENTRIES || cache->bytes + bytes->length > MOST_BYTES)
        drop(cache, cache->count - 1);
    struct cache_entry entry = {campaign->id, campaign->generation, .key = xstrdup(key)};
    text_append_bytes(&entry.bytes, text_string(bytes), bytes->length);
    cache->bytes += bytes->length;
    put_first(cache, entry, cache->count++);
}

/* With their lengths, no two lists of parts give the same key. */
static void add_part(struct text *key, const char *part)
{
    text_printf(key, " %zd:%s", part ? (ssize_t)strlen(part) : -1, part ? part : "");
}

static http_verdict add_parameter(void *key, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    (void)kind;
    add_part(key, name);
    add_part(key, value);
    return MHD_YES;
}

int cache_reply(struct request *request, const char *name, handler view, struct error *err)
{
    if (request->inner_query)
        return view(request, err);
    struct cache *cache = request->server->cache;
    AUTO_TEXT struct text key = {0};
    text_append(&key, name);
    for (size_t i = 1; i < request->arguments.count; i++)
        add_part(&key, request->arguments.items[i]);
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, add_parameter, &key);
    const struct text *found = cache_find(cache, &request->campaign, key.data);
    AUTO_TEXT struct text body = {0};
    if (found) {
        text_append_bytes(&body, found->data, found->length);
        return reply_tagged(request, "application/json", &body, cache->entries->etag);
    }

    request->keeps_reply = true;
    int outcome = view(request, err);
    request->keeps_reply = false;
    if (outcome < 0)
        return -1;
    body = request->chunk;
    request->chunk = (struct text){0};
    /* Only the commit tells whether the database has given all that was asked. */
    if (request_leave_store(request, err) < 0)
        return -1;
    struct etag etag = etag_of(body.data, body.length);
    cache_keep(cache, &request->campaign, key.data, &body);
    if (cache_find(cache, &request->campaign, key.data))
        cache->entries->etag = etag;
    return reply_tagged(request, "application/json", &body, etag);
}
