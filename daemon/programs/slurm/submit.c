#include "slurm/submit.h"

#include "slurm/faults.h"
#include "schedulers/job_script.h"
#include "schedulers/queue.h"
#include "schedulers/request.h"
#include "campaign/files.h"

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

static void set_size(job_desc_msg_t *job, json_object *request)
{
    int64_t nodes = field_int(request, "nodes", 1);
    int64_t cpus = field_int(request, "cpus_per_node", 1);
    job->min_nodes = job->max_nodes = (uint32_t)nodes;
    job->num_tasks = job->min_cpus = (uint32_t)(nodes * cpus);
    job->ntasks_per_node = job->pn_min_cpus = (uint16_t)cpus;
    job->bitflags |= JOB_NTASKS_SET;
    if (field_bool(request, "one_thread_per_core"))
        job->threads_per_core = 1;
    if (field_bool(request, "exclusive"))
        job->shared = JOB_SHARED_NONE;
    if (field_int(request, "memory", -1) >= 0)
        job->pn_min_memory = (uint64_t)field_int(request, "memory", 0);
    static char gpus[48]; /* this process describes one job */
    if (field_int(request, "gpus_per_node", 0) > 0) {
        snprintf(gpus, sizeof gpus, GPU_RESOURCE ":%d",
                 (int)field_int(request, "gpus_per_node", 0));
        job->tres_per_node = gpus;
    }
}

static void describe_job(job_desc_msg_t *job, json_object *request)
{
    slurm_init_job_desc_msg(job);
    job->script = script;
    job->user_id = getuid();
    job->group_id = getgid();
    job->requeue = 0; /* retries are the daemon's */
    job->partition = option(request, "partition");
    job->account = option(request, "account");
    job->qos = option(request, "qos");
    job->features = option(request, "constraint");
    job->reservation = option(request, "reservation");
    job->exc_nodes = option(request, "exclude");
    if (request_minutes(request))
        job->time_limit = (uint32_t)request_minutes(request);
    set_size(job, request);
}

enum fault submit_test(json_object *call, json_object *reply, struct error *err)
{
    (void)reply;
    json_object *request = field(call, "request");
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

/* With two variables that sbatch would add; Slurm also refuses an empty environment. */
static void collect_environment(json_object *call, const job_desc_msg_t *job,
                                struct strings *environment)
{
    json_object *entries = field(call, "environment");
    for (size_t i = 0; i < list_length(entries); i++)
        if (list_text(entries, i))
            strings_add(environment, list_text(entries, i));
    environment_set(environment, "SLURM_JOB_NAME", job->name);
    environment_set(environment, "SLURM_SUBMIT_DIR", job->work_dir);
}

static enum fault send_job(job_desc_msg_t *job, json_object *request, json_object *reply,
                           struct error *err)
{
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

    AUTO_FREE char *id = xformat("%u", number);
    put_text(reply, "id", id);
    put_bool(reply, "blocked", code != SLURM_SUCCESS);
    return FAULT_NONE;
}

enum fault submit_job(json_object *call, json_object *reply, struct error *err)
{
    json_object *request = field(call, "request");
    job_desc_msg_t job;
    describe_job(&job, request);
    char *agent = option(call, "agent");
    job.comment = option(call, "key");
    job.name = option(call, "name");
    job.work_dir = option(call, "directory");
    if (!agent || !job.comment || !job.name || !job.work_dir) {
        error_record(err, ERROR_INVALID, "a job needs a key, a name, a directory and an agent");
        return FAULT_REFUSED;
    }

    AUTO_FREE char *log = job_script_log_pattern(job.work_dir);
    AUTO_FREE char *command = queue_script_name(job.comment);
    AUTO_STRINGS struct strings environment = {0};
    collect_environment(call, &job, &environment);
    job.argv = (char *[]){command, agent, job.work_dir, NULL};
    job.argc = 3;
    job.environment = environment.items;
    job.env_size = (uint32_t)environment.count;
    job.std_in = "/dev/null";
    job.std_out = log;
    job.open_mode = OPEN_MODE_APPEND;
    return send_job(&job, request, reply, err);
}
