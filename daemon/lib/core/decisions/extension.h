/* extension.h - ask for more runs of a configuration. */
#pragma once

#include "core/decisions/progress.h"

/* Checks what was decoded, and makes 0 of what is not given. */
int extension_check(struct extension *extension, struct error *err);

/* The rule after the extension. It never takes away runs that a configuration has. */
struct rule extension_apply(struct extension extension, struct rule rule,
                            const struct progress *progress, enum progress_state state);
