#include "api/http/bearer.h"

#include "campaign/clock.h"

#include <nettle/base16.h>
#include <nettle/memops.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>

#define TOKEN_PREFIX "campaign_"

char *bearer_token(int64_t id, const char *secret)
{
    return xformat(TOKEN_PREFIX "%lld_%s", (long long)id, secret);
}

void bearer_hash(const char *secret, char hex[SHA256_HEX_SIZE])
{
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, strlen(secret), (const uint8_t *)secret);
    sha256_digest(&hash, sizeof digest, digest);
    base16_encode_update(hex, sizeof digest, digest);
    hex[SHA256_HEX_SIZE - 1] = '\0';
}

struct token_time bearer_time(const struct request *request, double now)
{
    return (struct token_time){now, request->server->started};
}

enum scope bearer_scope(const struct request *request, const char *token)
{
    if (!string_starts(token, TOKEN_PREFIX))
        return SCOPE_PUBLIC;
    char *end = NULL;
    int64_t id = strtoll(token + strlen(TOKEN_PREFIX), &end, 10);
    if (id < 1 || *end != '_')
        return SCOPE_PUBLIC;
    char given[SHA256_HEX_SIZE];
    bearer_hash(end + 1, given);
    AUTO_ARENA struct arena arena = {0};
    struct token_row_list live =
        store_tokens(request->store, &arena, id, bearer_time(request, clock_now()));
    const char *known = live.count ? live.items[0].sha256 : NULL;
    if (!known || strlen(known) != sizeof given - 1 || !memeql_sec(known, given, sizeof given))
        return SCOPE_PUBLIC;
    return live.items[0].scope == TOKEN_WRITE ? SCOPE_WRITE : SCOPE_READ;
}
