/* precedents.h - what earlier campaigns have to say to a new one. */
#pragma once

#include "campaign/json.h"
#include "store/store.h"

/* By a configuration's key, from the latest of the experiment's recent campaigns that ran it:
 * `campaign`, `seconds` for a run, and `runs` if those reached an adaptive rule's end. */
json_object *store_precedents(struct store *store, const char *experiment);

/* As core/plan/baseline.h describes it. */
json_object *store_baseline(struct store *store, int64_t campaign);
