/* dispatch.h - decide a campaign's next jobs, within a transaction. */
#pragma once

#include "loop/locks.h"

/* Records up to `room` jobs with their leases and locks, and returns their number. If the budget
 * reaches to none, and none is running that could leave some over, it ends what is still open. */
int dispatch_jobs(struct store *store, struct locks *locks, const struct campaign *campaign,
                  struct workload workload, int room, double now);
