#include "schedulers/slurm_call.h"

#include "schedulers/remarks.h"
#include "schedulers/slurm.h"
#include "schedulers/slurm_conf.h"
#include "campaign/places.h"
#include "campaign/process.h"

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

static enum fault explain_fault(json_object *reply, const char *remarks, struct error *err)
{
    int index = string_index(field_text(reply, "fault"), fault_names, FAULT_COUNT);
    enum fault fault = index > FAULT_NONE ? (enum fault)index : FAULT_UNCERTAIN;
    if (fault == FAULT_LIMIT)
        fault = fault_judge_limit(remarks);
    const char *message = field_text(reply, "message");
    error_record(err, fault_error_kind(fault), "%s", message ? message : "Slurm gave no reason");
    remarks_append(err, remarks);
    return fault;
}

enum fault slurm_call(json_object *call, json_object **reply, struct error *err)
{
    *reply = NULL;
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
                                      .input = json_dump(call),
                                      .deadline = SLURM_DEADLINE_SECONDS};
    AUTO_RESULT struct process_result result = {0};
    if (process_run(&request, &result, err) < 0) {
        err->kind = ERROR_SYSTEM;
        return FAULT_UNREACHABLE;
    }
    /* A whole reply stands, however the helper ended afterwards. */
    AUTO_JSON json_object *answer = json_parse(result.output.data, result.output.length, err);
    if (!answer)
        return explain_silence(helper, &result, err);
    if (field_text(answer, "fault"))
        return explain_fault(answer, text_string(&result.errors), err);
    *reply = json_object_get(answer);
    return FAULT_NONE;
}
