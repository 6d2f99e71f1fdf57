/* runs.h - a run, as the API tells it. */
#pragma once

#include "api/http/request.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/runs.h"

/* Of the request's campaign. */
json_object *run_view(struct request *request, const struct json_run *run);
