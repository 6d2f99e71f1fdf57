/* ending.h - close a job's books, and give its configurations back to the campaign. */
#pragma once

#include "loop/driver.h"

/* Within a transaction, once the job can add nothing that counts. It completes `facts` from the
 * job's row, and saves the job and the campaign. */
void ending_record(const struct engine *engine, struct campaign *campaign, struct job_row *job,
                   struct job_facts facts);
/* After the commit: frees the driver, and lets the next jobs start. */
void ending_finish(struct driver *driver, const struct campaign *campaign,
                   const struct job_row *job);
