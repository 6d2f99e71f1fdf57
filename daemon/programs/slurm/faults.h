/* faults.h - from libslurm's error codes to the verdicts of backends/fault.h. */
#pragma once

#include "schedulers/fault.h"

/* Leaves a message that names the campaign file's key at fault, with its value in `request`,
 * which may be NULL. */
enum fault fault_from_code(int code, json_object *request, struct error *err);
