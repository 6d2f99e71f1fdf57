/* avoid.h - keep a job off slow nodes, and off those that a spread has used already. */
#pragma once

#include "model/scheduler.h"
#include "store/campaigns.h"
#include "store/jobs.h"

/* Within a transaction: lists of nodes, each joined with commas, those first that matter most. */
struct texts avoid_list(struct store *store, struct arena *arena, const struct campaign *campaign,
                        const struct job_row *job);

/* Beside the loop: excludes as many of those lists as leave the job enough working nodes. */
void avoid_nodes(const struct scheduler *scheduler, struct job_row *job, struct texts unwanted);
