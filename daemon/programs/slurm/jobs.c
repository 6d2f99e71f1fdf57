#include "slurm/jobs.h"

#include "slurm/faults.h"
#include "schedulers/queue.h"
#include "campaign/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

static const char *const base_states[] = {
    [JOB_PENDING] = "PENDING",     [JOB_RUNNING] = "RUNNING",     [JOB_SUSPENDED] = "SUSPENDED",
    [JOB_COMPLETE] = "COMPLETED",  [JOB_CANCELLED] = "CANCELLED", [JOB_FAILED] = "FAILED",
    [JOB_TIMEOUT] = "TIMEOUT",     [JOB_NODE_FAIL] = "NODE_FAIL", [JOB_PREEMPTED] = "PREEMPTED",
    [JOB_BOOT_FAIL] = "BOOT_FAIL", [JOB_DEADLINE] = "DEADLINE",   [JOB_OOM] = "OUT_OF_MEMORY",
};

static char *state_word(uint32_t state)
{
    uint32_t base = state & JOB_STATE_BASE;
    if (state & JOB_COMPLETING)
        return xstrdup("COMPLETING");
    if (base == JOB_RUNNING && (state & JOB_CONFIGURING))
        return xstrdup("CONFIGURING");
    return base < COUNT_OF(base_states) ? xstrdup(base_states[base]) : xformat("STATE_%u", base);
}

/* The function that names reasons is in no header of 22.05, and has been renamed since. */
static const char *reason_word(const slurm_job_info_t *job)
{
    if (job->state_desc)
        return job->state_desc;
    if (job->state_reason == WAIT_NO_REASON)
        return NULL;
    void *symbol = dlsym(RTLD_DEFAULT, "slurm_job_state_reason_string");
    if (!symbol)
        symbol = dlsym(RTLD_DEFAULT, "slurm_job_reason_string");
    return symbol ? ((const char *(*)(unsigned))symbol)(job->state_reason) : NULL;
}

static json_object *record_of(const slurm_job_info_t *job)
{
    AUTO_FREE char *id = xformat("%u", job->RECORD_JOB_ID);
    AUTO_FREE char *key = queue_key(job->command, job->comment);
    AUTO_FREE char *state = state_word(job->job_state);
    json_object *record = json_object_new_object();
    put_text(record, "key", key);
    put_text(record, "id", id);
    put_text(record, "state", state);
    put_text(record, "reason", reason_word(job));
    put_number(record, "start", job->start_time > 0 ? (double)job->start_time : NAN);
    return record;
}

/* SHOW_ALL takes in hidden partitions; SHOW_LOCAL saves a question about federations. */
enum fault jobs_list(json_object *call, json_object *reply, struct error *err)
{
    (void)call;
    job_info_msg_t *jobs = NULL;
    if (slurm_load_job_user(&jobs, getuid(), SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS || !jobs)
        return fault_from_code(errno, NULL, err);
    json_object *listing = put(reply, "jobs", json_object_new_array());
    for (uint32_t i = 0; i < jobs->record_count; i++)
        list_add(listing, record_of(&jobs->job_array[i]));
    slurm_free_job_info_msg(jobs);
    return FAULT_NONE;
}

/* SIGKILL asks for the usual end: SIGTERM, and SIGKILL after the site's KillWait. Unlike
 * slurm_kill_job, this function has one signature in all releases. */
enum fault jobs_kill(json_object *call, json_object *reply, struct error *err)
{
    (void)reply;
    if (slurm_kill_job2(field_text(call, "id"), SIGKILL, 0, NULL) == SLURM_SUCCESS ||
        errno == ESLURM_ALREADY_DONE || errno == ESLURM_INVALID_JOB_ID)
        return FAULT_NONE;
    return fault_from_code(errno, NULL, err);
}
