#include "api/http/access.h"

#include "api/http/port.h"
#include "campaign/clock.h"
#include "campaign/files.h"
#include "store/tokens.h"

#include <microhttpd.h>
#include <nettle/memops.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static enum scope bearer_scope(const struct request *request, const char *token)
{
    if (!string_starts(token, TOKEN_PREFIX))
        return SCOPE_PUBLIC;
    char *end = NULL;
    int64_t id = strtoll(token + strlen(TOKEN_PREFIX), &end, 10);
    if (id < 1 || *end != '_')
        return SCOPE_PUBLIC;
    char given[SHA256_HEX_SIZE];
    hash_text(end + 1, strlen(end + 1), given);
    AUTO_ARENA struct arena arena = {0};
    struct token_time time = {clock_now(), request->server->started};
    struct token_row_list live = store_tokens(request->store, &arena, id, time);
    const char *known = live.count ? live.items[0].sha256 : NULL;
    if (!known || strlen(known) != sizeof given - 1 || !memeql_sec(known, given, sizeof given))
        return SCOPE_PUBLIC;
    return live.items[0].scope == TOKEN_WRITE ? SCOPE_WRITE : SCOPE_READ;
}

/* Returns -1 if the database cannot tell. */
static int scope_of_token(struct request *request, struct error *err)
{
    static const char scheme[] = "Bearer ";
    const char *header = request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return SCOPE_PUBLIC;
    const char *token = header + strlen(scheme);
    store_begin(request->store, STORE_RECOVERABLE);
    enum scope scope = bearer_scope(request, token + strspn(token, " "));
    return store_commit(request->store, err) < 0 ? -1 : (int)scope;
}

/* A fault of ours must not read as a wrong token, which a client would then throw away. */
static void identify_by_token(struct request *request)
{
    struct error err;
    int scope = scope_of_token(request, &err);
    if (scope < 0)
        reply_problem(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                      "the token cannot be checked, as the database fails; see campaignctl doctor");
    else
        request->scope = scope;
}

/* A proxy in front may speak TLS for us, so the scheme is not compared. */
static bool is_own_origin(struct request *request, const char *origin)
{
    const char *host = request_header(request, MHD_HTTP_HEADER_HOST);
    const char *authority = strstr(origin, "://");
    return host && authority && strcasecmp(authority + strlen("://"), host) == 0;
}

/* The socket asks for no token, so if it were forwarded to a browser, any page could use it. */
static bool allows_origin(struct request *request, const char *origin)
{
    return request->port->is_tcp &&
           (is_own_origin(request, origin) || strings_contain(request->server->origins, origin));
}

static void answer_preflight(struct request *request)
{
    reply_content(request, MHD_HTTP_NO_CONTENT, NULL, &(struct text){0});
    reply_header(request, "Access-Control-Allow-Methods", "GET, HEAD, POST, DELETE");
    reply_header(request, "Access-Control-Allow-Headers",
                 "Authorization, Content-Type, Idempotency-Key, If-None-Match, Last-Event-ID");
    reply_header(request, "Access-Control-Max-Age", "600");
}

void access_identify(struct request *request, const char *method)
{
    const char *origin = request_header(request, "Origin");
    request->scope = SCOPE_PUBLIC;
    if (!request->port->is_tcp && !port_peer_is_own_user(request->connection))
        reply_problem(request, MHD_HTTP_FORBIDDEN,
                      "this daemon serves only the user that it runs as");
    else if (origin && !allows_origin(request, origin))
        reply_problem(request, MHD_HTTP_FORBIDDEN,
                      request->port->is_tcp
                          ? "pages of this origin may not call the daemon; see its --allow-origin"
                          : "pages may not call the socket; use TCP and a token");
    else if (origin && string_equals(method, "OPTIONS"))
        answer_preflight(request);
    else if (request->port->is_tcp)
        identify_by_token(request);
    else
        request->scope = SCOPE_OWNER;
}

bool access_permit(struct request *request, enum scope needed)
{
    if (request->scope <= needed)
        return true;
    if (request->scope != SCOPE_PUBLIC) {
        reply_problem(request, MHD_HTTP_FORBIDDEN,
                      needed == SCOPE_OWNER
                          ? "no token allows this; use the daemon's Unix socket, on its own machine"
                          : "this token may only read; that needs one with the scope write");
        return false;
    }
    reply_problem(request, MHD_HTTP_UNAUTHORIZED,
                  request_header(request, MHD_HTTP_HEADER_AUTHORIZATION)
                      ? "the token is wrong, revoked or expired; make one with campaignctl token "
                        "create"
                      : "this needs a bearer token; make one with campaignctl token create");
    reply_header(request, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer realm=\"campaignd\"");
    return false;
}

bool access_is_revoked(struct request *request)
{
    struct error err;
    return request->port->is_tcp && request->scope != SCOPE_PUBLIC &&
           scope_of_token(request, &err) != (int)request->scope;
}

void access_seal(struct request *request)
{
    static const char *const headers[][2] = {
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "no-referrer"},
        {"Vary", "Origin"},
        {"X-Content-Type-Options", "nosniff"},
        {"X-Frame-Options", "DENY"},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (!MHD_get_response_header(request->response, headers[i][0]))
            reply_header(request, headers[i][0], headers[i][1]);
    const char *origin = request_header(request, "Origin");
    if (origin && allows_origin(request, origin)) {
        reply_header(request, "Access-Control-Allow-Origin", origin);
        reply_header(request, "Access-Control-Expose-Headers",
                     "Content-Disposition, ETag, Retry-After");
    }
}
