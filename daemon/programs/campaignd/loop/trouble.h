/* trouble.h - what keeps the job loop from its work at this moment.
 * It is kept in memory, as the database may be the very thing that cannot be written. */
#pragma once

#include "loop/engine.h"

/* A sentence on a fault of the storage or the scheduler that holds up this campaign, or for 0 any
 * campaign; NULL if there is none. The caller frees it. */
char *trouble_describe(const struct engine *engine, int64_t campaign);
