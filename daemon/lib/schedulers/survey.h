/* survey.h - the nodes that a request may use, whatever their present state.
 * Slurm's own test cannot say what will never run: it gives one answer for too many nodes and for
 * nodes that are down, and passes a time above the partition's limit. */
#pragma once

#include "campaign/json.h"
#include "core/definition/site.h"

/* `inventory` is as in cluster.h. Both fail with ERROR_INVALID. */
int survey_describe(json_object *inventory, json_object *request, struct site *site,
                    struct error *err);
/* Fails unless the request fits one of its partitions. */
int survey_check(json_object *inventory, json_object *request, struct error *err);
