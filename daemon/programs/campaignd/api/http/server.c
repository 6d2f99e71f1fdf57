#include "api/http/server.h"

#include "api/http/access.h"
#include "api/http/flow.h"
#include "api/http/port.h"
#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/units.h"
#include "loop/log.h"

#include <stdlib.h>
#include <sys/stat.h>

enum {
    LARGEST_BODY = 4 * 1024 * 1024,
    /* Many clients look for the reply only once they have sent the body, and would see a broken
     * pipe instead. So a refused body is read to its end up to these sizes, and cut off beyond. */
    LARGEST_DISCARDED_BODY = 4 * LARGEST_BODY,
    LARGEST_BODY_OF_STRANGER = 64 * 1024,
    LARGEST_PEM = 1024 * 1024,
};

/* ---- Requests ---- */

static void refuse_size(struct request *request)
{
    reply_problem(request, 413, "the request is larger than the limit of 4 MiB");
}

static http_verdict send_reply(struct request *request)
{
    if (!request->response)
        return MHD_YES;
    access_seal(request);
    return MHD_queue_response(request->connection, request->status, request->response);
}

static size_t most_to_receive(const struct request *request)
{
    return request->scope == SCOPE_PUBLIC ? LARGEST_BODY_OF_STRANGER : LARGEST_DISCARDED_BODY;
}

/* `length` is that of the body, or 0 if it is not declared. */
static http_verdict reply_and_close(struct request *request, int64_t length)
{
    bool asks_first = request_header(request, MHD_HTTP_HEADER_EXPECT) != NULL;
    if (!request->response || asks_first || length <= 0 ||
        (size_t)length > most_to_receive(request))
        return send_reply(request);
    reply_header(request, MHD_HTTP_HEADER_CONNECTION, "close");
    return MHD_YES;
}

static http_verdict admit(struct request *request, const char *method, const char *path)
{
    int64_t length = 0;
    if (!parse_integer(request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH), &length))
        length = 0;
    access_identify(request, method);
    if (!request->response)
        request->server->route(request, method, path);
    if (request->scope == SCOPE_PUBLIC)
        return reply_and_close(request, length);
    struct error err;
    if (port_trust(request->port, request->connection, &err) < 0) {
        reply_problem(request, MHD_HTTP_SERVICE_UNAVAILABLE, err.message);
        reply_header(request, MHD_HTTP_HEADER_RETRY_AFTER, "1");
        return reply_and_close(request, length);
    }
    if (length <= LARGEST_BODY)
        return MHD_YES;
    refuse_size(request);
    return reply_and_close(request, length);
}

static http_verdict receive(struct request *request, const char *upload, size_t *size)
{
    request->received += *size;
    if (request->received > most_to_receive(request))
        return MHD_NO;
    if (request->received > LARGEST_BODY && !request->response)
        refuse_size(request);
    if (!request->response)
        text_append_bytes(&request->body, upload, *size);
    *size = 0;
    return MHD_YES;
}

static http_verdict on_request(void *context, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version, const char *upload,
                               size_t *upload_size, void **slot)
{
    (void)version;
    struct port *port = context;
    struct server *server = port->server;
    struct request *request = *slot;
    if (!request) {
        *slot = request = xcalloc(1, sizeof *request);
        *request = (struct request){.server = server,
                                    .engine = server->engine,
                                    .store = server->engine->store,
                                    .port = port,
                                    .connection = connection};
        return admit(request, method, path);
    }
    if (*upload_size)
        return receive(request, upload, upload_size);
    if (!request->response && !request->suspended) {
        /* A slow body must not outlast its token. */
        if (server->stopping || (request->received && access_is_revoked(request)))
            return MHD_NO;
        flow_proceed(request);
    }
    return send_reply(request);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **slot,
                         enum MHD_RequestTerminationCode code)
{
    (void)context, (void)connection, (void)code;
    struct request *request = *slot;
    if (request)
        request_clear(request);
    free(request);
}

/* ---- Ports ---- */

static int add_port(struct server *server, struct port *port, int listener, struct error *err)
{
    port->server = server;
    port->on_request = on_request;
    port->on_completed = on_completed;
    if (listener < 0 || port_start(port, server->engine->loop, listener, err) < 0) {
        port_free(port);
        return -1;
    }
    port->next = server->ports;
    server->ports = port;
    return 0;
}

int server_start(struct server *server, int listener, struct error *err)
{
    server->engine->on_quiet = flow_on_quiet;
    server->engine->listener = server;
    server->started = clock_now();
    return add_port(server, xcalloc(1, sizeof(struct port)), listener, err);
}

static int read_identity(struct port *port, const struct tcp_settings *settings, struct error *err)
{
    if (!settings->certificate)
        return 0;
    if (file_read(settings->certificate, 0, LARGEST_PEM, &port->certificate, err) < 0 ||
        file_read(settings->key, 0, LARGEST_PEM, &port->key, err) < 0)
        return -1;
    if (!port->certificate.length || !port->key.length)
        return error_set(err, ERROR_INVALID, "%s is empty; it must hold PEM",
                         port->key.length ? settings->certificate : settings->key);
    struct stat status;
    if (stat(settings->key, &status) == 0 && (status.st_mode & S_IROTH))
        return error_set(err, ERROR_INVALID, "others can read the key %s; run chmod 600 on it",
                         settings->key);
    return 0;
}

const char *server_listen(struct server *server, const struct tcp_settings *settings,
                          struct error *err)
{
    struct port *port = xcalloc(1, sizeof *port);
    port->is_tcp = true;
    int listener =
        read_identity(port, settings, err) < 0 ? -1 : tcp_listen(settings, &port->url, err);
    if (add_port(server, port, listener, err) < 0)
        return NULL;
    log_line(LOG_INFO, "listening on %s, for those with a token", port->url);
    return port->url;
}

void server_stop(struct server *server)
{
    server->stopping = true;
    for (struct port *port = server->ports; port; port = port->next)
        port_stop(port);
    flow_release_all(server);
}

void server_close(struct server *server)
{
    server->engine->on_quiet = NULL;
    for (struct port *port = server->ports; port; port = port->next)
        port_close(port);
    server->ports = NULL;
}
