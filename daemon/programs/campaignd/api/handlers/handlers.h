/* handlers.h - the functions of this folder that api.c calls. */
#pragma once

#include "api/handlers/routes.h"
#include "api/http/request.h"

#define DECLARE_HANDLER(method, path, handle, scope)                                               \
    int handle(struct request *request, struct error *err);
ROUTES(DECLARE_HANDLER)

/* As the store's watcher, whose listener is the server. */
void events_on_change(void *listener, int64_t campaign);
