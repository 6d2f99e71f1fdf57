/* flow.h - run a request's handlers, with its connection suspended while one of them waits. */
#pragma once

#include "api/http/request.h"

/* Runs handlers until there is something to send, or one has to wait. */
void flow_proceed(struct request *request);
/* As the engine's `on_quiet`, whose listener is the server. */
void flow_on_quiet(void *listener, int64_t campaign);
/* Has every request that waits to call `next` do so in `seconds` at the latest. */
void flow_hasten(struct server *server, handler next, double seconds);
/* For a server that is stopping: ends every wait but those for a worker. */
void flow_release_all(struct server *server);
