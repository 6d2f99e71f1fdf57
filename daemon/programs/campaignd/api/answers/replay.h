/* replay.h - the campaign file that repeats a campaign, wherever it is saved. */
#pragma once

#include "api/http/request.h"

/* Of the request's campaign. The caller frees it. NULL on failure. */
char *replay_file(struct request *request, struct error *err);
