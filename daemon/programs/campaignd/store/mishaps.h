/* mishaps.h - failures that were the cluster's and not the program's. */
#pragma once

#include "store/store.h"

/* How many of a configuration's failed runs came at the end of a job that was then lost. A node
 * that dies makes runs fail before anything says that it has. */
int store_failures_of_lost_jobs(struct store *store, int64_t campaign, int configuration);
