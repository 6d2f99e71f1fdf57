/* survey.h - the nodes that a request may use, whatever their present state. No I/O.
 * Slurm's own test cannot say what will never run: it gives one answer for too many nodes and for
 * nodes that are down, and passes a time above the partition's limit. */
#pragma once

#include "schedulers/slurm/protocol.h"

/* Both fail with ERROR_INVALID. The site borrows from the inventory and the request. */
int survey_describe(const struct slurm_inventory *inventory, const struct resource_request *request,
                    struct site *site, struct error *err);
int survey_check(const struct slurm_inventory *inventory, const struct resource_request *request,
                 struct error *err);
