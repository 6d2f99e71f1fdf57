/* goals.h - where the daemon asks a campaign's goal what to run next. */
#pragma once

#include "store/campaigns.h"

/* All that the goal needs to know of the campaign. */
struct goal_terms goals_terms(const struct settings *settings);

/* Within a transaction, once nothing is open or running. Returns whether there is a next stage. */
bool goals_open_next_stage(struct store *store, const struct campaign *campaign);
