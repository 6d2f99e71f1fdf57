/* goals.h - where the daemon asks a campaign's goal what to run next. */
#pragma once

#include "loop/engine.h"
#include "store/configurations.h"

/* All that the goal needs to know of the campaign. */
struct goal_terms goals_terms(const struct settings *settings);

/* Within a transaction, once nothing is open or running. Returns whether it has opened any. */
bool goals_open_next_stage(struct engine *engine, const struct campaign *campaign);
/* Whether that stage still waits for its new configurations. */
bool goals_are_growing(const struct engine *engine, int64_t campaign);

/* After the runs have got other values or outcomes: gives the rows, which are all of the campaign's
 * and judged, the rules that the goal has for them now. It saves none. */
void goals_reconsider(struct store *store, const struct campaign *campaign,
                      struct configuration_rows rows);
