/* misses.h - stop a campaign while something that it requires of a run's output has never been
 * there, and warn while something optional has not. Each is called within a transaction. */
#pragma once

#include "store/campaigns.h"

/* Takes note of what a stored run of `job` has had and missed. Returns whether jobs have to hear of
 * it. It saves neither the campaign nor that job. */
bool misses_note(struct store *store, struct campaign *campaign, struct job_row *job,
                 const struct run_event *event);

/* Why it is stopped, or NULL. The caller frees it. */
char *misses_explain(struct store *store, const struct campaign *campaign, bool has_ended);

/* After its specs and the outcomes of its runs have changed. */
void misses_review(struct store *store, const struct campaign *campaign);
