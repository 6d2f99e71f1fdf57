/* submit.h - submissions that other routes make. */
#pragma once

#include "api/http/request.h"

/* Takes the body of a submission on to its reply. */
int submit_body(struct request *request, json_object *body, bool import, struct error *err);
/* Checks the body's `environment`, or gives it the daemon's. */
int submit_settle_environment(json_object *body, struct error *err);

/* Blocks. `lines`, unless NULL, gets those that follow the answer. */
json_object *submit_ask_planner(const char *planner, json_object *question, char **lines,
                                struct error *err);
