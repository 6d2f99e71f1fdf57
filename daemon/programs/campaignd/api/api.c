#include "api/api.h"

#include "api/answers/cache.h"
#include "api/answers/feed.h"
#include "api/answers/naming.h"
#include "api/handlers/handlers.h"
#include "api/http/access.h"
#include "api/http/query.h"

#include <microhttpd.h>
#include <string.h>

#define AS_ROUTE(method, path, handle, scope) {#method, path, handle, SCOPE_##scope},
static const struct route {
    const char *method, *path;
    handler handle;
    enum scope scope;
} routes[] = {ROUTES(AS_ROUTE)};

static bool matches(const char *pattern, const char *path, struct strings *arguments)
{
    while (*pattern == '/' && *path == '/') {
        size_t wanted = strcspn(++pattern, "/");
        size_t length = strcspn(++path, "/");
        if (*pattern == '{' ? length == 0 : length != wanted || memcmp(path, pattern, length) != 0)
            return false;
        if (*pattern == '{')
            strings_add_owned(arguments, xstrndup(path, length));
        pattern += wanted;
        path += length;
    }
    return !*pattern && !*path;
}

/* A name such as `last` is resolved once, and then stays with its campaign. */
static int find_campaign(struct request *request, struct error *err)
{
    request->next = request->after_naming;
    return campaign_named(request->store, request->arguments.items[0], &request->campaign_id, err);
}

static void route_request(struct request *request, const char *method, const char *path)
{
    AUTO_STRINGS struct strings allowed = {0};
    for (const struct route *route = routes; route < routes + COUNT_OF(routes); route++) {
        strings_free(&request->arguments);
        if (!matches(route->path, path, &request->arguments))
            continue;
        bool reads = string_equals(route->method, "GET");
        if (string_equals(route->method, method) || (reads && string_equals(method, "HEAD"))) {
            if (!access_permit(request, route->scope))
                return;
            struct error err;
            if (query_check(request, route->method, route->path, &err) < 0) {
                reply_problem(request, MHD_HTTP_BAD_REQUEST, err.message);
                return;
            }
            request->action = strrchr(route->path, '/') + 1;
            request->reads = reads;
            request->durability = reads ? STORE_RECOVERABLE : STORE_DURABLE;
            request->after_naming = route->handle;
            request->next = strstr(route->path, "{id}") ? find_campaign : route->handle;
            return;
        }
        strings_add(&allowed, route->method);
    }
    if (!access_permit(request, SCOPE_READ))
        return;
    AUTO_FREE char *methods = strings_join(&allowed, ", ");
    AUTO_FREE char *detail = allowed.count ? xformat("%.200s takes %s", path, methods)
                                           : xformat("there is no route %.200s", path);
    reply_problem(request, allowed.count ? MHD_HTTP_METHOD_NOT_ALLOWED : MHD_HTTP_NOT_FOUND,
                  detail);
    if (allowed.count)
        reply_header(request, MHD_HTTP_HEADER_ALLOW, methods);
}

int api_start(struct server *server, int listener, struct error *err)
{
    server->route = route_request;
    server->feed = feed_create();
    server->cache = cache_create();
    store_watch(server->engine->store, events_on_change, server);
    return server_start(server, listener, err);
}

void api_close(struct server *server)
{
    server_close(server);
    store_watch(server->engine->store, NULL, NULL);
    feed_free(server->feed);
    cache_free(server->cache);
}
