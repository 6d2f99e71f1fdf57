/* goals.h - where the daemon asks a campaign's goal what to run next. */
#pragma once

#include "loop/engine.h"

/* All that the goal needs to know of the campaign. */
struct goal_terms goals_terms(const struct settings *settings);

/* Within a transaction, once nothing is open or running. Returns whether it has opened any. */
bool goals_open_next_stage(struct engine *engine, const struct campaign *campaign);
/* Whether that stage still waits for its new configurations. */
bool goals_are_growing(const struct engine *engine, int64_t campaign);
