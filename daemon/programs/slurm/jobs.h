/* jobs.h - the user's jobs in Slurm's queue. */
#pragma once

#include "schedulers/slurm_call.h"

enum fault jobs_list(json_object *call, json_object *reply, struct error *err);
enum fault jobs_kill(json_object *call, json_object *reply, struct error *err);
