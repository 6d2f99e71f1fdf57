/* tokens.c - make, list and revoke bearer tokens. */
#include "api/handlers/handlers.h"

#include "api/http/bearer.h"
#include "campaign/clock.h"
#include "campaign/units.h"
#include "loop/log.h"
#include "store/bridge.h" /* BRIDGE */

#include <microhttpd.h>
#include <string.h>

enum { SECRET_DIGITS = 64, LONGEST_NAME = 128, MOST_TOKENS = 1000 };

static int check_order(json_object *body, struct error *err)
{
    const char *scope = field_text(body, "scope");
    const char *name = field_text(body, "name");
    if (!string_equals(scope, "read") && !string_equals(scope, "write"))
        return error_set(err, ERROR_INVALID, "a token's scope is read or write");
    if (field(body, "name") && (!name || strlen(name) > LONGEST_NAME))
        return error_set(err, ERROR_INVALID, "a token's name is text of at most %d bytes",
                         LONGEST_NAME);
    if (field(body, "lifetime") && !(field_number(body, "lifetime") > 0))
        return error_set(err, ERROR_INVALID, "a token's lifetime is a number of seconds above 0");
    if (field(body, "transient") &&
        !json_object_is_type(field(body, "transient"), json_type_boolean))
        return error_set(err, ERROR_INVALID, "transient is true or false");
    return 0;
}

int post_token(struct request *request, struct error *err)
{
    AUTO_JSON json_object *body = request_object(
        request, (const char *const[]){"scope", "name", "lifetime", "transient", NULL}, err);
    if (!body || check_order(body, err) < 0)
        return -1;
    double now = clock_now();
    AUTO_JSON json_object *all = json_store_tokens(request->store, 0, bearer_time(request, now));
    if (list_length(all) >= MOST_TOKENS)
        return error_set(err, ERROR_CONFLICT,
                         "there are %d tokens, which is the limit; revoke some", MOST_TOKENS);
    AUTO_FREE char *secret = random_token(SECRET_DIGITS);
    char hash[SHA256_HEX_SIZE];
    bearer_hash(secret, hash);
    const char *scope = field_text(body, "scope");
    long long id = json_store_add_token(
        request->store, field_text(body, "name"), scope, hash, bearer_time(request, now),
        now + field_number(body, "lifetime"), field_bool(body, "transient"));
    AUTO_JSON json_object *made = json_store_tokens(request->store, id, bearer_time(request, 0));
    if (!list_length(made) || request_leave_store(request, err) < 0)
        return -1;
    log_line(LOG_INFO, "token %lld: created, to %s", id, scope);
    AUTO_FREE char *token = bearer_token(id, secret);
    put_text(list_item(made, 0), "token", token);
    return reply_json(request, MHD_HTTP_CREATED, json_object_get(list_item(made, 0)));
}

int get_tokens(struct request *request, struct error *err)
{
    (void)err;
    json_object *reply = json_object_new_object();
    put(reply, "tokens", json_store_tokens(request->store, 0, bearer_time(request, clock_now())));
    return reply_json(request, MHD_HTTP_OK, reply);
}

int delete_token(struct request *request, struct error *err)
{
    int64_t id = 0;
    if (!parse_integer(request->arguments.items[0], &id) || id < 1)
        return error_set(err, ERROR_INVALID,
                         "name a token by its id, which campaignctl token list shows");
    AUTO_JSON json_object *found = json_store_tokens(request->store, id, bearer_time(request, 0));
    if (!list_length(found))
        return error_set(err, ERROR_NOT_FOUND, "there is no token %lld", (long long)id);
    store_delete_token(request->store, id);
    if (request_leave_store(request, err) < 0)
        return -1;
    log_line(LOG_INFO, "token %lld: revoked", (long long)id);
    json_object *reply = json_object_new_object();
    put_int(reply, "id", id);
    put_bool(reply, "revoked", true);
    return reply_json(request, MHD_HTTP_OK, reply);
}
