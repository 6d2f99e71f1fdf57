/* libslurm.c - the route through libslurm. That library blocks and exits, so every call goes to a
 * campaign-slurm process of its own. */
#include "campaign/places.h"
#include "campaign/process.h"
#include "schedulers/remarks.h"
#include "schedulers/slurm/protocol.h"
#include "schedulers/slurm/slurm.h"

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

enum fault through_libslurm(struct slurm_exchange *exchange, struct error *err)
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

    AUTO_FREE char *call = record_dump(slurm_call, &exchange->call);
    struct process_request request = {
        .argv = (char *[]){helper, NULL}, .input = call, .deadline = SLURM_DEADLINE_SECONDS};
    AUTO_RESULT struct process_result result = {0};
    if (process_run(&request, &result, err) < 0) {
        err->kind = ERROR_SYSTEM;
        return FAULT_UNREACHABLE;
    }
    struct slurm_reply *reply = &exchange->reply;
    /* A whole reply stands, however the helper ended afterwards. */
    if (record_parse(slurm_reply, reply, result.output.data, exchange->arena, err) < 0)
        return explain_silence(helper, &result, err);
    return reply->fault ? explain_fault(reply, text_string(&result.errors), err) : FAULT_NONE;
}
