/* api.h - the REST API: its routes, on a server.
 * Each folder here includes only those after it: handlers, answers, http. */
#pragma once

#include "api/http/server.h"

/* As server_start and server_close, with the routes and what their handlers share. */
int api_start(struct server *server, int listener, struct error *err);
void api_close(struct server *server);
