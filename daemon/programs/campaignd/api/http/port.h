/* port.h - one listening socket and its connections: libmicrohttpd on libuv.
 * Each port has its own quota of connections, so a crowd on one leaves the others free. */
#pragma once

#include "campaign/error.h"
#include "campaign/text.h"

#include <microhttpd.h>
#include <uv.h>

/* MHD_YES or MHD_NO. Their type changed in libmicrohttpd 0.9.71, after RHEL 8's. */
#if MHD_VERSION < 0x00097002
typedef int http_verdict;
#else
typedef enum MHD_Result http_verdict;
#endif

struct port {
    /* Set by the caller, in a zeroed port from the heap. */
    struct port *next;
    struct server *server;
    bool is_tcp;
    char *url;                            /* NULL unless TCP */
    struct text certificate, key;         /* PEM; empty without TLS */
    MHD_AccessHandlerCallback on_request; /* its context is the port */
    MHD_RequestCompletedCallback on_completed;

    struct MHD_Daemon *daemon;
    uv_poll_t events;
    uv_timer_t timer;
    uv_idle_t again;
    int open_handles, trusted;
    struct visitor *strangers; /* oldest first */
};

/* Takes over the socket. After a failure, the port is the caller's to free. */
int port_start(struct port *port, uv_loop_t *loop, int listener, struct error *err);
/* Has it look at its connections on the loop's next turn. */
void port_wake(struct port *port);
/* Accepts no more connections. */
void port_stop(struct port *port);
/* Once it is stopped and no connection is suspended. Frees it. */
void port_close(struct port *port);
void port_free(struct port *port);

/* A suspended connection does not notice by itself. */
bool port_peer_has_left(struct MHD_Connection *connection);
/* Only for the Unix socket. */
bool port_peer_is_own_user(struct MHD_Connection *connection);
/* The connection has shown a token, so it is never dropped to make room. Fails if the port has
 * its fill of those. */
int port_trust(struct port *port, struct MHD_Connection *connection, struct error *err);
