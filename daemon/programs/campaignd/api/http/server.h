/* server.h - HTTP on the daemon's loop. */
#pragma once

#include "api/http/request.h"
#include "api/http/sockets.h"

/* Takes over a listening Unix socket. */
int server_start(struct server *server, int listener, struct error *err);
/* Listens on TCP as well, and lends the URL. Blocks on files and names, if it is given any. */
const char *server_listen(struct server *server, const struct tcp_settings *settings,
                          struct error *err);
/* Answers the requests that are waiting for a campaign, ends streams, and refuses new requests. */
void server_stop(struct server *server);
/* Once it is stopped and no worker is busy. */
void server_close(struct server *server);
