/* estimate.h - what a planned campaign will cost, going by earlier ones. */
#pragma once

#include "campaign/json.h"

/* Adds `estimate` to a dry run's reply, and a warning if the budget is below it. `configurations`
 * are the lines of planner/answer.h, and `precedents` those of store/precedents.h. */
void estimate_add(json_object *plan, const char *configurations, json_object *precedents);
