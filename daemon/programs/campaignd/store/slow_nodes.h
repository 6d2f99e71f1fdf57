/* slow_nodes.h - the nodes on which a campaign's runs were significantly slower than elsewhere. */
#pragma once

#include "store/campaigns.h"

/* [{node, ratio, runs, p}], judged by the primary metric; `ratio` is above 1 whichever way is
 * better. It reads every sample of the configurations that had several jobs. */
json_object *store_slow_nodes(struct store *store, const struct campaign *campaign);
