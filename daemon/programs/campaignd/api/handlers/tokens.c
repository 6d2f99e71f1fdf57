/* tokens.c - make, list and revoke bearer tokens. */
#include "api/handlers/handlers.h"

#include "api/http/access.h"
#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/units.h"
#include "loop/log.h"
#include "store/tokens.h"

#include <microhttpd.h>
#include <string.h>

enum { SECRET_DIGITS = 64, LONGEST_NAME = 128, MOST_TOKENS = 1000 };

int post_token(struct request *request, struct error *err)
{
    struct token_body body;
    if (request_body(request, token_body, &body, err) < 0)
        return -1;
    int scope = string_index(body.scope, token_scope_names, TOKEN_SCOPE_COUNT);
    if (scope < 0)
        return error_set(err, ERROR_INVALID, "a token's scope is read or write");
    if (body.name && strlen(body.name) > LONGEST_NAME)
        return error_set(err, ERROR_INVALID, "a token's name is text of at most %d bytes",
                         LONGEST_NAME);
    if (body.lifetime <= 0)
        return error_set(err, ERROR_INVALID, "a token's lifetime is a number of seconds above 0");
    struct token_time time = {clock_now(), request->server->started};
    if (store_tokens(request->store, &request->arena, 0, time).count >= MOST_TOKENS)
        return error_set(err, ERROR_CONFLICT,
                         "there are %d tokens, which is the limit; revoke some", MOST_TOKENS);
    AUTO_FREE char *secret = random_token(SECRET_DIGITS);
    char hash[SHA256_HEX_SIZE];
    hash_text(secret, strlen(secret), hash);
    struct new_token made = {.row = {.name = body.name,
                                     .scope = scope,
                                     .created = time.now,
                                     .expires = time.now + body.lifetime,
                                     .sha256 = hash}};
    made.row.id = store_add_token(request->store, &made.row, time, body.transient);
    if (request_leave_store(request, err) < 0)
        return -1;
    log_line(LOG_INFO, "token %lld: created, to %s", (long long)made.row.id, body.scope);
    made.token =
        arena_format(&request->arena, TOKEN_PREFIX "%lld_%s", (long long)made.row.id, secret);
    return reply_record(request, MHD_HTTP_CREATED, new_token, &made);
}

int get_tokens(struct request *request, struct error *err)
{
    (void)err;
    struct token_time time = {clock_now(), request->server->started};
    struct tokens_reply reply = {store_tokens(request->store, &request->arena, 0, time)};
    return reply_record(request, MHD_HTTP_OK, tokens_reply, &reply);
}

int delete_token(struct request *request, struct error *err)
{
    int64_t id = 0;
    if (!parse_integer(request->arguments.items[0], &id) || id < 1)
        return error_set(err, ERROR_INVALID,
                         "name a token by its id, which campaignctl token list shows");
    struct token_time even_expired = {0, request->server->started};
    if (!store_tokens(request->store, &request->arena, id, even_expired).count)
        return error_set(err, ERROR_NOT_FOUND, "there is no token %lld", (long long)id);
    store_delete_token(request->store, id);
    if (request_leave_store(request, err) < 0)
        return -1;
    log_line(LOG_INFO, "token %lld: revoked", (long long)id);
    struct revocation revocation = {.id = id, .revoked = true};
    return reply_record(request, MHD_HTTP_OK, revocation, &revocation);
}
