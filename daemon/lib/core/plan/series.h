/* series.h - which configurations are compared with which. */
#pragma once

#include "core/plan/plan.h"

/* Sets each configuration's series, scale, reference and ranking. `reference` is the node of
 * scaling.reference, or NULL. */
int series_assign(struct plan *plan, json_object *reference, struct error *err);
