/* calls.h - the calls that campaign-slurm answers: see schedulers/slurm/protocol.h. */
#pragma once

#include "schedulers/slurm/fault.h"

struct slurm_exchange {
    struct slurm_call call;
    struct slurm_reply reply;
    struct arena arena;
};

enum fault inventory_load(struct slurm_exchange *exchange, struct error *err);
enum fault jobs_list(struct slurm_exchange *exchange, struct error *err);
enum fault jobs_kill(struct slurm_exchange *exchange, struct error *err);
enum fault submit_test(struct slurm_exchange *exchange, struct error *err);
enum fault submit_job(struct slurm_exchange *exchange, struct error *err);

/* Judges one of libslurm's error codes, as fault_explain does. */
enum fault fault_from_code(int code, const struct resource_request *request, struct error *err);
