#include "api/api.h"

#include "api/answers/cache.h"
#include "api/answers/feed.h"
#include "api/answers/naming.h"
#include "api/handlers/handlers.h"
#include "api/http/access.h"
#include "campaign/places.h"
#include "loop/trouble.h"

#include <microhttpd.h>
#include <string.h>
#include <unistd.h>

static int get_health(struct request *request, struct error *err)
{
    (void)err;
    AUTO_FREE char *host = host_name();
    json_object *health = json_object_new_object();
    AUTO_FREE char *trouble = trouble_describe(request->engine, 0);
    put_text(health, "status", trouble ? "degraded" : "ok");
    put_text(health, "reason", trouble);
    put_text(health, "version", CAMPAIGN_VERSION);
    put_text(health, "host", host);
    put_int(health, "pid", getpid());
    put_text(health, "scope",
             request->scope == SCOPE_OWNER   ? "owner"
             : request->scope == SCOPE_WRITE ? "write"
                                             : "read");
    return reply_json(request, MHD_HTTP_OK, health);
}

/* A part in braces matches anything, and one with | any of its words. Both become arguments.
 * A row without a scope would be the owner's alone. */
static const struct route {
    const char *method, *path;
    handler handle;
    enum scope scope;
} routes[] = {
    {"GET", "/", get_dashboard, SCOPE_PUBLIC},
    {"GET", "/assets/{file}", get_asset, SCOPE_PUBLIC},
    {"GET", "/v1/health", get_health, SCOPE_READ},
    {"GET", "/v1/openapi.json", get_description, SCOPE_READ},
    {"GET", "/metrics", get_metrics, SCOPE_READ},
    {"GET", "/v1/tokens", get_tokens, SCOPE_OWNER},
    {"POST", "/v1/tokens", post_token, SCOPE_OWNER},
    {"DELETE", "/v1/tokens/{token}", delete_token, SCOPE_OWNER},
    {"GET", "/v1/listeners", get_listeners, SCOPE_OWNER},
    {"POST", "/v1/listeners", post_listener, SCOPE_OWNER},
    {"POST", "/v1/backups", post_backup, SCOPE_OWNER},
    {"POST", "/v1/doctor", post_doctor, SCOPE_WRITE},
    {"POST", "/v1/doctor/probes", post_probe, SCOPE_WRITE},
    {"GET", "/v1/doctor/probes/{id}", get_probe, SCOPE_READ},
    {"POST", "/v1/prune", post_prune, SCOPE_WRITE},
    {"GET", "/v1/campaigns", get_campaigns, SCOPE_READ},
    {"POST", "/v1/campaigns", post_campaign, SCOPE_WRITE},
    {"GET", "/v1/campaigns/{id}", get_campaign, SCOPE_READ},
    {"DELETE", "/v1/campaigns/{id}", delete_campaign, SCOPE_WRITE},
    {"POST", "/v1/campaigns/{id}/cancel|pause|resume|extend", post_command, SCOPE_WRITE},
    {"POST", "/v1/campaigns/{id}/retry", post_retry, SCOPE_WRITE},
    {"POST", "/v1/campaigns/{id}/tags", post_tags, SCOPE_WRITE},
    {"GET", "/v1/campaigns/{id}/results", get_results, SCOPE_READ},
    {"GET", "/v1/campaigns/{id}/samples", get_samples, SCOPE_READ},
    {"GET", "/v1/campaigns/{id}/report", get_report, SCOPE_READ},
    {"GET", "/v1/campaigns/{id}/runs", get_runs, SCOPE_READ},
    {"GET", "/v1/campaigns/{id}/runs/{run}", get_run, SCOPE_READ},
    {"GET", "/v1/campaigns/{id}/runs/{run}/identity", get_identity, SCOPE_READ},
    {"GET", "/v1/campaigns/{id}/runs/{run}/stdout|stderr", get_stream, SCOPE_READ},
    {"POST", "/v1/campaigns/{id}/runs/{run}/exclude|include", post_exclusion, SCOPE_WRITE},
    {"GET", "/v1/campaigns/{id}/logs", get_logs, SCOPE_READ},
    {"GET", "/v1/campaigns/{id}/outliers", get_outliers, SCOPE_READ},
    {"GET", "/v1/campaigns/{id}/comparison", get_comparison, SCOPE_READ},
    {"GET", "/v1/campaigns/{id}/profile", get_profile, SCOPE_READ},
    {"GET", "/v1/campaigns/{id}/artifacts", get_artifacts, SCOPE_READ},
    /* A profiler's copies of the stack hold the program's environment. */
    {"GET", "/v1/campaigns/{id}/artifacts/{run}", get_artifact, SCOPE_WRITE},
    {"GET", "/v1/campaigns/{id}/jobs", get_jobs, SCOPE_READ},
    {"GET", "/v1/campaigns/{id}/export", get_export, SCOPE_READ},
    {"GET", "/v1/campaigns/{id}/events", get_events, SCOPE_READ},
    {"GET", "/v1/events", get_events, SCOPE_READ},
    {"POST", "/v1/imports", post_import, SCOPE_WRITE},
    {"GET", "/v1/experiments", get_experiments, SCOPE_READ},
    {"GET", "/v1/experiments/{name}", get_experiment, SCOPE_READ},
    {"GET", "/v1/experiments/{name}/history", get_history, SCOPE_READ},
};

static bool is_among(const char *word, size_t length, const char *words)
{
    for (;; words += strcspn(words, "|/") + 1) {
        size_t candidate = strcspn(words, "|/");
        if (candidate == length && strncmp(words, word, length) == 0)
            return true;
        if (words[candidate] != '|')
            return false;
    }
}

static bool matches(const char *pattern, const char *path, struct strings *arguments)
{
    while (*pattern == '/' && *path == '/') {
        size_t wanted = strcspn(++pattern, "/");
        size_t length = strcspn(++path, "/");
        if (*pattern == '{' ? length == 0 : !is_among(path, length, pattern))
            return false;
        if (*pattern == '{' || memchr(pattern, '|', wanted))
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
