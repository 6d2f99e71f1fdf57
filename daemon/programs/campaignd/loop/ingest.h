/* ingest.h - turn a journal's events into rows. Call these within a transaction. They change the
 * campaign and the job in memory, for the caller to save in that same transaction. */
#pragma once

#include "store/campaigns.h"
#include "store/jobs.h"

/* The job then points into the events. Returns whether the control files of the campaign's jobs are
 * out of date now. */
bool ingest_events(struct store *store, struct campaign *campaign, struct job_row *job,
                   struct journal_events events);

/* Records the run that the job had begun as interrupted, since its end will never be told. */
void ingest_unfinished_run(struct store *store, struct campaign *campaign, struct job_row *job);
