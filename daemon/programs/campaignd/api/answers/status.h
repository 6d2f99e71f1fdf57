/* status.h - how far a campaign has come, and its jobs and runs, as the API tells them.
 * A result points into the arena, and at what it was made from. */
#pragma once

#include "api/http/request.h"
#include "model/run.h"
#include "model/status.h"
#include "store/configurations.h"

/* Any campaign's, as lists and events have it. */
struct campaign_summary campaign_summary(struct request *request, struct arena *arena,
                                         const struct campaign *campaign);

/* The rest are about the request's campaign. */

int reply_status_as(struct request *request, unsigned code);
/* With 200, as a handler. */
int reply_status(struct request *request, struct error *err);

bool describe_job(struct request *request, struct arena *arena, int id, struct job_reply *reply);
struct run_reply run_reply_of(struct request *request, struct arena *arena, const struct run *run);
struct configuration_status configuration_status(struct request *request,
                                                 const struct configuration_row *row);
/* The stored warnings, less those that only explain a submission and say nothing of its figures. */
struct warning_list lasting_warnings(struct request *request, struct arena *arena,
                                     int configuration);
