/* jobplan.h - the texts of a job's plan and control file: see docs/job-files.md.
 * Call these within a transaction. The caller frees the results. */
#pragma once

#include "loop/engine.h"
#include "store/campaigns.h"
#include "store/jobs.h"

char *job_plan_text(const struct engine *engine, const struct campaign *campaign,
                    const struct job_row *job, const struct inheritance *inheritance);
char *job_control_text(struct store *store, const struct job_row *job, enum control_action action);
