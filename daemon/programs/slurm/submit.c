/* submit.c - hand a job to Slurm, or ask whether it would be taken.
 * A job is `nodes` times `cpus_per_node` tasks of one CPU, which its steps divide as they like. */
#include "slurm/calls.h"

#include "schedulers/job_script.h"
#include "schedulers/slurm/command.h"

#include <errno.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <stdio.h>
#include <unistd.h>

/* The paths come as arguments, so they need no quoting. Bash, because dash would drop exported
 * functions, such as `module`, from the environment. */
static char script[] = "#!/bin/bash\nexec \"$1\" job \"$2\"\n";

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 11, 0)
#define GPU_RESOURCE "gres/gpu"
#else
#define GPU_RESOURCE "gres:gpu"
#endif

static void set_size(job_desc_msg_t *job, const struct resource_request *request)
{
    job->min_nodes = job->max_nodes = (uint32_t)request->nodes;
    job->num_tasks = job->min_cpus = (uint32_t)(request->nodes * request->cpus_per_node);
    job->ntasks_per_node = job->pn_min_cpus = (uint16_t)request->cpus_per_node;
    job->bitflags |= JOB_NTASKS_SET;
    if (request->one_thread_per_core)
        job->threads_per_core = 1;
    if (request->exclusive == SAID_YES)
        job->shared = JOB_SHARED_NONE;
    if (request->memory >= 0)
        job->pn_min_memory = (uint64_t)request->memory;
    static char gpus[48]; /* this process describes one job */
    if (request->gpus_per_node > 0) {
        snprintf(gpus, sizeof gpus, GPU_RESOURCE ":%d", (int)request->gpus_per_node);
        job->tres_per_node = gpus;
    }
}

static void describe_job(job_desc_msg_t *job, const struct resource_request *request)
{
    slurm_init_job_desc_msg(job);
    job->script = script;
    job->user_id = getuid();
    job->group_id = getgid();
    job->requeue = 0; /* retries are the daemon's */
    job->partition = (char *)request->partition;
    job->account = (char *)request->account;
    job->qos = (char *)request->qos;
    job->features = (char *)request->constraint;
    job->reservation = (char *)request->reservation;
    job->exc_nodes = (char *)request->exclude;
    if (request_minutes(request))
        job->time_limit = (uint32_t)request_minutes(request);
    set_size(job, request);
}

enum fault submit_test(struct slurm_exchange *exchange, struct error *err)
{
    const struct resource_request *request = exchange->call.request;
    job_desc_msg_t job;
    describe_job(&job, request);
    job.name = "campaign-check";
    job.work_dir = "/";
    job.environment = (char *[]){"SLURM_JOB_NAME=campaign-check", NULL};
    job.env_size = 1;
    if (slurm_job_will_run(&job) == SLURM_SUCCESS)
        return FAULT_NONE;
    return fault_from_code(errno, request, err);
}

static enum fault send_job(job_desc_msg_t *job, struct slurm_exchange *exchange, struct error *err)
{
    const struct resource_request *request = exchange->call.request;
    submit_response_msg_t *response = NULL;
    if (slurm_submit_batch_job(job, &response) != SLURM_SUCCESS)
        return fault_from_code(errno, request, err);
    if (!response) {
        error_record(err, ERROR_UNAVAILABLE, "Slurm answered a submission with no job id");
        return FAULT_UNCERTAIN;
    }
    uint32_t number = response->RESPONSE_JOB_ID;
    int code = (int)response->error_code;
    slurm_free_submit_response_response_msg(response);
    if (number == 0 || number == NO_VAL)
        return fault_from_code(code, request, err);

    exchange->reply.id = arena_format(exchange->arena, "%u", number);
    exchange->reply.blocked = code != SLURM_SUCCESS;
    return FAULT_NONE;
}

enum fault submit_job(struct slurm_exchange *exchange, struct error *err)
{
    const struct slurm_call *call = &exchange->call;
    if (!call->agent || !call->key || !call->name || !call->directory) {
        error_record(err, ERROR_INVALID, "a job needs a key, a name, a directory and an agent");
        return FAULT_REFUSED;
    }
    job_desc_msg_t job;
    describe_job(&job, call->request);
    job.comment = (char *)call->key;
    job.name = (char *)call->name;
    job.work_dir = (char *)call->directory;

    /* With two variables that sbatch would add; Slurm also refuses an empty environment. */
    AUTO_STRINGS struct strings environment = {0};
    strings_add_all(&environment, (char *const *)call->environment.items);
    environment_set(&environment, "SLURM_JOB_NAME", job.name);
    environment_set(&environment, "SLURM_SUBMIT_DIR", job.work_dir);
    AUTO_FREE char *log = slurm_log_pattern(job.work_dir);
    AUTO_FREE char *command = xformat("%s" JOB_SCRIPT_SUFFIX, call->key);
    job.argv = (char *[]){command, (char *)call->agent, job.work_dir, NULL};
    job.argc = 3;
    job.environment = environment.items;
    job.env_size = (uint32_t)environment.count;
    job.std_in = "/dev/null";
    job.std_out = log;
    job.open_mode = OPEN_MODE_APPEND;
    return send_job(&job, exchange, err);
}
