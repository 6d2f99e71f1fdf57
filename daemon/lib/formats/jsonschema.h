/* jsonschema.h - the campaign file's keys as a JSON Schema, for editors. */
#pragma once

#include "campaign/json.h"

/* In draft 7, which editors know best. It covers keys, shapes and types; what depends on other
 * keys or on the machine is left to the planner. Keys and choices are in lower case only. */
json_object *jsonschema_of_campaign(void);
