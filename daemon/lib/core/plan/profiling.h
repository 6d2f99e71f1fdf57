/* profiling.h - plan a configuration's profiled runs, from the keys under `profile`. */
#pragma once

#include "core/plan/plan.h"

/* Resolves the definition's `profile` into the configuration's spec, with `tool` and `runs` filled
 * in. With `tool: none` the spec gets none. */
int profile_resolve(struct configuration *configuration, struct error *err);
/* Adds the events that a configuration counts to the campaign's `metrics`. */
int profile_add_metrics(const struct configuration *configuration, json_object *metrics,
                        struct error *err);
