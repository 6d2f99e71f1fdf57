/* anchor.h - make a definition mean the same wherever it is saved. */
#pragma once

#include "campaign/json.h"

/* Makes the paths that start at `base` absolute. One that starts with a placeholder earns a
 * warning instead. */
void anchor_definition(json_object *definition, const char *base, json_object *warnings);
