/* submit.h - hand a job to Slurm, or ask whether it would be taken.
 * A job is `nodes` times `cpus_per_node` tasks of one CPU, which its steps divide as they like. */
#pragma once

#include "schedulers/slurm_call.h"

enum fault submit_test(json_object *call, json_object *reply, struct error *err);
enum fault submit_job(json_object *call, json_object *reply, struct error *err);
