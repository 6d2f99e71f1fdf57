/* ending.h - close a job's books, and give its configurations back to the campaign. */
#pragma once

#include "core/decisions/settle.h"
#include "store/campaigns.h"
#include "store/jobs.h"

/* Within a transaction, once the job can add nothing that counts. It completes `facts` from the
 * job's row, and saves the job and the campaign. `log` is the end of the job's own output. */
void ending_record(struct store *store, struct campaign *campaign, struct job_row *job,
                   struct job_facts facts, const char *log);
/* After the commit. */
void ending_log(const struct job_row *job);
