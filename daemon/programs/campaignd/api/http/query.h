/* query.h - a request's query as a whole. Its parameters are those of openapi.yaml, from which the
 * build writes their table. */
#pragma once

#include "api/http/request.h"

/* Fails if a parameter is unknown to the route, has no value, or has two where one counts. */
int query_check(struct request *request, const char *method, const char *route, struct error *err);
/* Adds each parameter to a request's JSON, as the record's field of that name. */
int query_add_fields(struct request *request, const struct record *record, json_object *body,
                     struct error *err);
