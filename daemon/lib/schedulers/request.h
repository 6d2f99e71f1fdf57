/* request.h - reading a job's request. */
#pragma once

#include "campaign/json.h"

/* Lends the text; NULL if it is absent or empty. Not const, since Slurm's structures are not. */
char *option(json_object *object, const char *key);
/* The time limit, rounded up as Slurm would; 0 for none. */
int request_minutes(json_object *request);
/* Fails if the size does not fit Slurm's fields, where it would wrap around. */
int request_check_size(json_object *request, struct error *err);
/* json-c's reference counts are not safe across threads, so requests are copied, not shared. */
json_object *request_copy(json_object *request);
