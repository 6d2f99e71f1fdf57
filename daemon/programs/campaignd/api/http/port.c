#include "api/http/port.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The socket and two TCP ports stay below the usual limit of 1,024 descriptors, with room for
 * the jobs. Raising that limit would raise it for local runs too. */
enum { MOST_SOCKET_CONNECTIONS = 320, MOST_TCP_CONNECTIONS = 256, MOST_STRANGERS = 64 };
/* Beyond its limit libmicrohttpd accepts nothing, so these are for telling a caller of ours. */
enum { SPARE_CONNECTIONS = 16 };
enum { IDLE_SECONDS = 120, STRANGER_IDLE_SECONDS = 15 };

struct visitor {
    struct visitor *next;
    struct MHD_Connection *connection;
};

/* ---- The loop ---- */

static void run(struct port *port);

static void on_timer(uv_timer_t *timer)
{
    run(timer->data);
}

static void on_idle(uv_idle_t *idle)
{
    run(idle->data);
}

static void on_events(uv_poll_t *events, int status, int mask)
{
    (void)status, (void)mask;
    run(events->data);
}

/* Not a timer of 0 ms: libuv runs one that is started from a timer before it polls again, so one
 * busy connection would starve everything else. */
void port_wake(struct port *port)
{
    uv_idle_start(&port->again, on_idle);
}

static void run(struct port *port)
{
    uv_idle_stop(&port->again);
    uv_timer_stop(&port->timer);
    MHD_run(port->daemon);
    MHD_UNSIGNED_LONG_LONG milliseconds = 0;
    if (MHD_get_timeout(port->daemon, &milliseconds) != MHD_YES)
        return;
    if (milliseconds)
        uv_timer_start(&port->timer, on_timer, milliseconds, 0);
    else
        port_wake(port);
}

/* ---- Strangers ---- */

static int descriptor_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool port_peer_has_left(struct MHD_Connection *connection)
{
    return poll(&(struct pollfd){.fd = descriptor_of(connection), .events = POLLRDHUP}, 1, 0) > 0;
}

bool port_peer_is_own_user(struct MHD_Connection *connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(descriptor_of(connection), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}

static void forget_stranger(struct port *port, const struct MHD_Connection *connection)
{
    struct visitor **link = &port->strangers;
    while (*link && (*link)->connection != connection)
        link = &(*link)->next;
    struct visitor *found = *link;
    if (found)
        *link = found->next;
    free(found);
}

/* The oldest makes room, so whoever holds connections open cannot keep a token's holder out. */
static void add_stranger(struct port *port, struct MHD_Connection *connection)
{
    int count = 0;
    struct visitor **link = &port->strangers;
    for (; *link; link = &(*link)->next)
        count++;
    *link = xcalloc(1, sizeof **link);
    (*link)->connection = connection;
    if (count < MOST_STRANGERS)
        return;
    shutdown(descriptor_of(port->strangers->connection), SHUT_RDWR);
    forget_stranger(port, port->strangers->connection);
}

static int most_connections(const struct port *port)
{
    return port->is_tcp ? MOST_TCP_CONNECTIONS : MOST_SOCKET_CONNECTIONS;
}

int port_trust(struct port *port, struct MHD_Connection *connection, struct error *err)
{
    bool *trusted =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (*trusted)
        return 0;
    if (port->trusted == most_connections(port))
        return error_set(err, ERROR_UNAVAILABLE,
                         "%d connections are open, which is the limit; close some, or try again",
                         port->trusted);
    *trusted = true;
    port->trusted++;
    forget_stranger(port, connection);
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, (unsigned)IDLE_SECONDS);
    return 0;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode code)
{
    struct port *port = context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = xcalloc(1, sizeof(bool));
        if (port->is_tcp || !port_peer_is_own_user(connection))
            add_stranger(port, connection);
        return;
    }
    port->trusted -= *(bool *)*slot;
    free(*slot);
    forget_stranger(port, connection);
    /* A port that was full listens again only at the start of its next run. */
    if (!uv_is_closing((uv_handle_t *)&port->again))
        port_wake(port);
}

/* ---- Start and end ---- */

/* A decoded %00 would cut the text short, so that it named something else. */
static size_t unescape(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context, (void)connection;
    return strstr(text, "%00") ? strlen(text) : MHD_http_unescape(text);
}

int port_start(struct port *port, uv_loop_t *loop, int listener, struct error *err)
{
    bool tls = port->certificate.length;
    struct MHD_OptionItem tls_options[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, port->certificate.data},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, port->key.data},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, port->is_tcp ? STRANGER_IDLE_SECONDS : IDLE_SECONDS, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, most_connections(port) + SPARE_CONNECTIONS, NULL},
        {tls ? MHD_OPTION_ARRAY : MHD_OPTION_END, 0, tls_options},
        {MHD_OPTION_END, 0, NULL},
    };
    port->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (tls ? MHD_USE_TLS : 0), 0, NULL, NULL,
        port->on_request, port, MHD_OPTION_NOTIFY_COMPLETED, port->on_completed, NULL,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, port, MHD_OPTION_UNESCAPE_CALLBACK, unescape,
        NULL, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!port->daemon && tls)
        return error_set(err, ERROR_INVALID,
                         "cannot start TLS; the certificate and its key must be PEM and belong "
                         "together, and the key must have no passphrase");
    if (!port->daemon)
        return error_errno(err, "cannot start the HTTP server");
    uv_poll_init(loop, &port->events,
                 MHD_get_daemon_info(port->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_timer_init(loop, &port->timer);
    uv_idle_init(loop, &port->again);
    port->events.data = port->timer.data = port->again.data = port;
    port->open_handles = 3;
    uv_poll_start(&port->events, UV_READABLE, on_events);
    return 0;
}

void port_stop(struct port *port)
{
    /* Stopping would shut the socket down, which is not ours to do if systemd holds it. */
    close(MHD_quiesce_daemon(port->daemon));
}

void port_free(struct port *port)
{
    text_free(&port->certificate);
    text_free(&port->key);
    free(port->url);
    free(port);
}

static void on_closed(uv_handle_t *handle)
{
    struct port *port = handle->data;
    if (--port->open_handles == 0)
        port_free(port);
}

void port_close(struct port *port)
{
    /* The last replies go out first. */
    run(port);
    uv_close((uv_handle_t *)&port->events, on_closed);
    uv_close((uv_handle_t *)&port->timer, on_closed);
    uv_close((uv_handle_t *)&port->again, on_closed);
    MHD_stop_daemon(port->daemon);
}
