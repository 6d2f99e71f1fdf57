/* queue.h - ask each back end about all its jobs at once, less often while nothing changes.
 * A query that fails changes nothing. */
#pragma once

#include "loop/driver.h"
#include "store/jobs.h"

/* Has the driver's job included from now on, and asks soon, since something has happened. */
void queue_watch(struct driver *driver, const struct job_row *job);
/* Has the job cancelled before the next query, once the scheduler has it. */
void queue_cancel(struct driver *driver);
/* Lends the reason why the job's state is unknown or it cannot be cancelled, or gives NULL. */
const char *queue_fault(const struct driver *driver);
void queues_close(struct engine *engine);
