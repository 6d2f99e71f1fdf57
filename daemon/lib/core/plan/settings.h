/* settings.h - what holds for a whole campaign, as one map that is stored with it: primary,
 * scaling, over, reference_rule, metrics, max_jobs, retries, requests, trim, bins, description and
 * past_result; and from strategy.h, spread, pack, avoid_slow_nodes, budget, notify, goal,
 * threshold, challengers, contest_in_job and against; and from planner/sharing.h, the number of
 * result_files. */
#pragma once

#include "core/plan/plan.h"

/* Those that the definition alone decides. */
int settings_read(struct plan *plan, json_object *definition, struct error *err);
/* `metrics`, once the configurations have their specs. */
int settings_list_metrics(struct plan *plan, struct error *err);
