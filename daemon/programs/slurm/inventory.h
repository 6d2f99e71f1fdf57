/* inventory.h - Slurm's partitions, nodes and reservations, in the form of backends/cluster.h. */
#pragma once

#include "schedulers/fault.h"

enum fault inventory_load(json_object *call, json_object *reply, struct error *err);
