/* server.h - HTTP on the daemon's loop. */
#pragma once

#include "api/http/tcp.h"
#include "campaign/text.h"
#include "loop/engine.h"

struct server {
    /* Set by the caller, in a zeroed server. */
    struct engine *engine;
    const char *planner; /* the path of campaign-plan */
    const char *state_directory;
    const struct strings *origins; /* whose pages may call us, beside our own */

    double started;
    struct port *ports;
    struct hold *holds;
    struct feed *feed;
    struct cache *cache;
    int planners;
    struct request *awaiting; /* a planner; oldest first */
    bool stopping;
};

/* Takes over a listening Unix socket. */
int server_start(struct server *server, int listener, struct error *err);
/* Listens on TCP as well, and lends the URL. Blocks on files and names, if it is given any. */
const char *server_listen(struct server *server, const struct tcp_settings *settings,
                          struct error *err);
/* Answers the requests that are waiting for a campaign, ends streams, and refuses new requests. */
void server_stop(struct server *server);
/* Once it is stopped and no worker is busy. */
void server_close(struct server *server);
