/* listeners.c - tell where the daemon listens on TCP, and open a loopback port for a browser. */
#include "api/handlers/handlers.h"

#include "api/http/port.h"
#include "api/http/server.h"
#include "campaign/units.h"

#include <string.h>

#define LOOPBACK "127.0.0.1"

static json_object *describe(const char *url)
{
    json_object *listener = json_object_new_object();
    put_text(listener, "url", url);
    return listener;
}

int get_listeners(struct request *request, struct error *err)
{
    (void)err;
    json_object *reply = json_object_new_object();
    json_object *listeners = put(reply, "listeners", json_object_new_array());
    for (const struct port *port = request->server->ports; port; port = port->next)
        if (port->is_tcp)
            list_add(listeners, describe(port->url));
    return reply_json(request, MHD_HTTP_OK, reply);
}

int post_listener(struct request *request, struct error *err)
{
    AUTO_JSON json_object *body = request_object(request, (const char *const[]){"port", NULL}, err);
    if (!body)
        return -1;
    int64_t number = field(body, "port") ? field_int(body, "port", -1) : 0;
    if (number < 0 || number > UINT16_MAX)
        return error_set(err, ERROR_INVALID, "port is a number up to %d, or 0 for any", UINT16_MAX);
    AUTO_FREE char *address = xformat(LOOPBACK ":%d", (int)number);
    for (const struct port *port = request->server->ports; port; port = port->next) {
        if (!port->is_tcp || !string_starts(port->url, "http://" LOOPBACK ":"))
            continue;
        if (number && !string_equals(port->url + strlen("http://"), address))
            return error_set(err, ERROR_CONFLICT,
                             "the daemon listens on %s already; use that, or restart it",
                             port->url);
        return reply_json(request, MHD_HTTP_OK, describe(port->url));
    }
    const char *url =
        server_listen(request->server, &(struct tcp_settings){.address = address}, err);
    if (url)
        return reply_json(request, MHD_HTTP_CREATED, describe(url));
    err->kind = ERROR_CONFLICT;
    return -1;
}
