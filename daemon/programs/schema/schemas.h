/* schemas.h - the descriptions that the build writes. */
#pragma once

#include "campaign/json.h"

/* JSON with ' for ". */
json_object *json_literal(const char *quoted);
/* In draft 7, which editors know best. It covers keys, shapes and types; what depends on other
 * keys or on the machine is left to the planner. Keys and choices are in lower case only. */
json_object *jsonschema_of_campaign(void);
/* `prose` is openapi.yaml, which it uses up. */
json_object *openapi_describe(json_object *prose);
/* From what that gives. */
void queries_print(json_object *description);
