/* reread.h - plan only how a stored campaign is read. What it runs comes from its specs, so nothing
 * of that has to exist any more. */
#pragma once

#include "core/plan/plan.h"
#include "model/reread.h"

/* Gives the plan, which has an arena, warnings and surroundings, the primary and the metrics of
 * the definition, and a configuration for each stored spec. */
int plan_reread(struct plan *plan, json_object *definition, struct keyed_spec_list stored,
                struct error *err);

/* Without its configuration and hash. */
struct reading_plan reading_compare(const struct spec *before, const struct spec *after,
                                    struct arena *arena);
