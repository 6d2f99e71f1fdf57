/* calls.h - the calls that campaign-slurm answers: see schedulers/slurm/protocol.h. */
#pragma once

#include "schedulers/slurm/fault.h"

slurm_answer inventory_load, jobs_list, jobs_kill, submit_test, submit_job;

/* Judges one of libslurm's error codes, as fault_explain does. */
enum fault fault_from_code(int code, const struct resource_request *request, struct error *err);
