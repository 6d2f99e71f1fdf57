/* daemon.c - tell how the daemon is and where it listens, and open a loopback port for a browser.
 */
#include "api/handlers/handlers.h"

#include "api/http/port.h"
#include "api/http/server.h"
#include "campaign/places.h"
#include "loop/engine.h"

#include <string.h>
#include <unistd.h>

#define LOOPBACK "127.0.0.1"

int get_health(struct request *request, struct error *err)
{
    (void)err;
    AUTO_FREE char *host = host_name();
    AUTO_FREE char *trouble = trouble_describe(request->engine, 0);
    struct health health = {.status = trouble ? HEALTH_DEGRADED : HEALTH_OK,
                            .reason = trouble,
                            .version = CAMPAIGN_VERSION,
                            .host = host,
                            .pid = getpid(),
                            .scope = request->scope};
    return reply_record(request, MHD_HTTP_OK, health, &health);
}

int get_listeners(struct request *request, struct error *err)
{
    (void)err;
    struct listeners_reply reply = {0};
    for (const struct port *port = request->server->ports; port; port = port->next)
        if (port->is_tcp)
            APPEND(&request->arena, &reply.listeners)->url = port->url;
    return reply_record(request, MHD_HTTP_OK, listeners_reply, &reply);
}

int post_listener(struct request *request, struct error *err)
{
    struct listener_body body;
    if (request_body(request, listener_body, &body, err) < 0)
        return -1;
    if (body.port < 0 || body.port > UINT16_MAX)
        return error_set(err, ERROR_INVALID, "port is a number up to %d, or 0 for any", UINT16_MAX);
    AUTO_FREE char *address = xformat(LOOPBACK ":%d", (int)body.port);
    for (const struct port *port = request->server->ports; port; port = port->next) {
        if (!port->is_tcp || !string_starts(port->url, "http://" LOOPBACK ":"))
            continue;
        if (body.port && !string_equals(port->url + strlen("http://"), address))
            return error_set(err, ERROR_CONFLICT,
                             "the daemon listens on %s already; use that, or restart it",
                             port->url);
        return reply_record(request, MHD_HTTP_OK, listener, &(struct listener){port->url});
    }
    const char *url =
        server_listen(request->server, &(struct tcp_settings){.address = address}, err);
    if (url)
        return reply_record(request, MHD_HTTP_CREATED, listener, &(struct listener){url});
    err->kind = ERROR_CONFLICT;
    return -1;
}
