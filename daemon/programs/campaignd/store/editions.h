/* editions.h - a campaign's runs and samples exist in editions, of which one counts. `reread`
 * writes the next one in many short transactions, and then makes it count in a single one. */
#pragma once

#include "store/store.h"

#include <stdbool.h>

int64_t store_edition(struct store *store, int64_t campaign);
void store_set_edition(struct store *store, int64_t campaign, int64_t edition);
/* Removes a few rows of the editions that do not count. Returns whether there were any. */
bool store_trim_editions(struct store *store, int64_t campaign);
