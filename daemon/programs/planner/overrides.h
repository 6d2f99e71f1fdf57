/* overrides.h - what --set does to a definition, and to the warnings about it. */
#pragma once

#include "formats/import.h"

/* Applies a list of KEY=VALUE, but for those that the format's reader has taken. The definition is
 * replaced, and may be NULL after a failure. */
int overrides_apply(json_object *overrides, enum import_format format, json_object **definition,
                    json_object *warnings, struct error *err);
