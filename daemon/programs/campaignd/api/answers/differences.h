/* differences.h - what differed between two configurations, apart from their results.
 * Of the environment it knows only what their definitions set. */
#pragma once

#include "api/answers/lineage.h"

struct configuration_id {
    int64_t campaign;
    int position;
};

/* The list is set, even if it is empty. The lineage need not be loaded. */
struct difference_list differences_between(struct lineage *lineage, struct arena *arena,
                                           struct configuration_id base,
                                           struct configuration_id new);
