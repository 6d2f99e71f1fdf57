/* status.h - how far a campaign has come, as the API tells it. */
#pragma once

#include "api/http/request.h"
#include "store/configurations.h"

/* Any campaign's, as lists and events have it: without warnings, configurations and jobs. */
json_object *summary_of(struct request *request, const struct campaign *campaign);
/* Of the request's campaign. Its configurations can only be dumped. */
json_object *status_of(struct request *request);
/* NULL if the campaign has no such job. */
json_object *job_view(struct store *store, const struct campaign *campaign, int id);
/* Adds `state`, `runs` and `error`. */
void put_configuration_state(json_object *entry, struct request *request,
                             const struct configuration_row *row);

/* The stored warnings, less those that only explain a submission and say nothing of its figures. */
json_object *lasting_warnings(struct request *request, int configuration);
int reply_status(struct request *request, struct error *err);
