/* libslurm.c - the route through libslurm. That library blocks and exits, so every call goes to a
 * campaign-slurm process of its own. */
#include "campaign/places.h"
#include "campaign/process.h"
#include "schedulers/remarks.h"
#include "schedulers/slurm/conf.h"
#include "schedulers/slurm/fault.h"
#include "schedulers/slurm/route.h"

#include <stdio.h>
#include <sys/wait.h>

/* The dynamic loader's, when a library is missing. */
enum { EXIT_NOT_LOADED = 127 };

static enum fault explain_silence(const char *helper, const struct process_result *result,
                                  struct error *err)
{
    AUTO_FREE char *status = process_describe_status(result->status);
    bool not_loaded = WIFEXITED(result->status) && WEXITSTATUS(result->status) == EXIT_NOT_LOADED;
    if (result->timed_out)
        error_record(err, ERROR_UNAVAILABLE,
                     "Slurm did not answer within %d s; see whether `squeue` does",
                     SLURM_DEADLINE_SECONDS);
    else if (not_loaded)
        error_record(err, ERROR_SYSTEM,
                     "%s does not load; use `scheduler: sbatch`, or build campaignd again after an "
                     "upgrade of Slurm",
                     helper);
    else
        error_record(err, ERROR_SYSTEM,
                     "%s ended with %s and no answer; if `squeue` works, use `scheduler: sbatch` "
                     "or build campaignd again "
                     "with this cluster's libslurm",
                     helper, status);
    remarks_append(err, text_string(&result->errors));
    return not_loaded ? FAULT_UNREACHABLE : FAULT_UNCERTAIN;
}

static enum fault explain_fault(const struct slurm_reply *reply, const char *remarks,
                                struct error *err)
{
    enum fault fault = reply->fault == FAULT_LIMIT ? fault_judge_limit(remarks) : reply->fault;
    error_record(err, fault_error_kind(fault), "%s",
                 reply->message ? reply->message : "Slurm gave no reason");
    remarks_append(err, remarks);
    return fault;
}

static enum fault exchange(struct slurm_call call, struct arena *arena, struct slurm_reply *reply,
                           struct error *err)
{
    if (!slurm_conf_find(err))
        return FAULT_UNREACHABLE;
    AUTO_FREE char *helper = helper_path("campaign-slurm");
    if (!helper) {
        error_record(err, ERROR_SYSTEM,
                     "campaign-slurm is not installed; build campaignd with Slurm's development "
                     "files (libslurm-dev or slurm-devel), or use `scheduler: sbatch`");
        return FAULT_UNREACHABLE;
    }

    struct process_request request = {.argv = (char *[]){helper, NULL},
                                      .input = arena_keep(arena, record_dump(slurm_call, &call)),
                                      .deadline = SLURM_DEADLINE_SECONDS};
    AUTO_RESULT struct process_result result = {0};
    if (process_run(&request, &result, err) < 0) {
        err->kind = ERROR_SYSTEM;
        return FAULT_UNREACHABLE;
    }
    /* A whole reply stands, however the helper ended afterwards. */
    if (record_parse(slurm_reply, reply, result.output.data, arena, err) < 0)
        return explain_silence(helper, &result, err);
    return reply->fault ? explain_fault(reply, text_string(&result.errors), err) : FAULT_NONE;
}

static enum fault call_for_effect(struct slurm_call call, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    return exchange(call, &arena, &(struct slurm_reply){0}, err);
}

int libslurm_greet(struct error *err)
{
    return call_for_effect((struct slurm_call){.call = CALL_HELLO}, err) == FAULT_NONE ? 0 : -1;
}

static enum fault take_inventory(bool reservations, struct arena *arena,
                                 struct slurm_inventory *inventory, struct error *err)
{
    struct slurm_call call = {CALL_INVENTORY, .reservations = reservations};
    struct slurm_reply reply = {0};
    enum fault fault = exchange(call, arena, &reply, err);
    *inventory = reply.inventory;
    return fault;
}

static enum fault test_job(const struct resource_request *request, struct error *err)
{
    struct resource_request copy = *request;
    return call_for_effect((struct slurm_call){CALL_TEST, .request = &copy}, err);
}

static enum fault submit_job(const struct job_launch *launch, char id[JOB_ID_SIZE], bool *blocked,
                             struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_STRINGS struct strings environment = {0};
    slurm_conf_impose(launch->environment, &environment);
    struct resource_request request = *launch->request;
    struct slurm_call call = {
        .call = CALL_SUBMIT,
        .request = &request,
        .key = launch->key,
        .name = launch->name,
        .directory = launch->directory,
        .agent = launch->agent,
        .environment = {(const char **)environment.items, .count = environment.count}};
    struct slurm_reply reply = {0};
    enum fault fault = exchange(call, &arena, &reply, err);
    snprintf(id, JOB_ID_SIZE, "%s", reply.id ? reply.id : "");
    *blocked = reply.blocked;
    return fault;
}

static enum fault list_jobs(struct arena *arena, struct slurm_job_list *jobs, struct error *err)
{
    struct slurm_reply reply = {0};
    enum fault fault = exchange((struct slurm_call){.call = CALL_LIST}, arena, &reply, err);
    *jobs = reply.jobs;
    return fault;
}

static enum fault kill_job(const char *id, struct error *err)
{
    return call_for_effect((struct slurm_call){CALL_KILL, .id = id}, err);
}

const struct slurm_route libslurm_route = {take_inventory, test_job, submit_job, list_jobs,
                                           kill_job};
