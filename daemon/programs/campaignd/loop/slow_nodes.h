/* slow_nodes.h - the nodes that a campaign's own runs show to be slow. */
#pragma once

#include "model/figures.h"
#include "store/campaigns.h"

/* Those on which runs were significantly slower than elsewhere, by the primary metric. It reads
 * every sample of the configurations that had several jobs. */
struct slow_node_list find_slow_nodes(struct store *store, struct arena *arena,
                                      const struct campaign *campaign);
