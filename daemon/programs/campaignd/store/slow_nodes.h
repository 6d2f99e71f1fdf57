/* slow_nodes.h - the nodes on which a campaign's runs were significantly slower than elsewhere. */
#pragma once

#include "model/figures.h"
#include "store/campaigns.h"

/* Judged by the primary metric. It reads every sample of the configurations that had several jobs.
 */
struct slow_node_list store_slow_nodes(struct store *store, struct arena *arena,
                                       const struct campaign *campaign);
