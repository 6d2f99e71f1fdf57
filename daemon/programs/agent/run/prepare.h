/* prepare.h - make a configuration ready for its first run in this job, and keep it so. */
#pragma once

#include "agent/job/job.h"

/* Runs its `setup`, checks what it needs, and journals `prepared` or `abandon`. If the setup is
 * cut short it journals neither, and returns how that ended. */
enum ending_kind prepare_lease(struct job *job, struct lease *lease);

/* Before each run: if any of its files has changed, turns to the copies or abandons it. */
void prepare_refresh(struct job *job, struct lease *lease);
/* After each run: fails if that may not have measured what was submitted. */
int prepare_review(struct job *job, struct lease *lease, bool succeeded, struct error *err);
