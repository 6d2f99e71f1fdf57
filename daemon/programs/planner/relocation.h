/* relocation.h - a baseline whose directory is gone, as when CI has a new checkout for each job. */
#pragma once

#include "campaign/json.h"

/* Has the baseline of core/plan/baseline.h start in `base` instead, where its files then count as
 * changed or not like any others. */
void relocate_baseline(json_object *baseline, const char *base);
