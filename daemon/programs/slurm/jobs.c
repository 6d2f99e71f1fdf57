/* jobs.c - the user's jobs in Slurm's queue. */
#include "slurm/calls.h"

#include "schedulers/slurm/queue.h"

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

static const char *state_word(uint32_t state, struct arena *arena)
{
    uint32_t base = state & JOB_STATE_BASE;
    if (state & JOB_COMPLETING)
        return "COMPLETING";
    if (base == JOB_RUNNING && (state & JOB_CONFIGURING))
        return "CONFIGURING";
    return base < COUNT_OF(base_states) ? base_states[base] : arena_format(arena, "STATE_%u", base);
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

static struct slurm_job record_of(const slurm_job_info_t *job, struct arena *arena)
{
    return (struct slurm_job){.key = queue_key(job->command, job->comment, arena),
                              .id = arena_format(arena, "%u", job->RECORD_JOB_ID),
                              .state = state_word(job->job_state, arena),
                              .reason = arena_text(arena, reason_word(job)),
                              .start = job->start_time > 0 ? (double)job->start_time : NAN};
}

/* SHOW_ALL takes in hidden partitions; SHOW_LOCAL saves a question about federations. */
enum fault jobs_list(struct slurm_exchange *exchange, struct error *err)
{
    job_info_msg_t *jobs = NULL;
    if (slurm_load_job_user(&jobs, getuid(), SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS || !jobs)
        return fault_from_code(errno, NULL, err);
    for (uint32_t i = 0; i < jobs->record_count; i++)
        *APPEND(exchange->arena, &exchange->reply.jobs) =
            record_of(&jobs->job_array[i], exchange->arena);
    slurm_free_job_info_msg(jobs);
    return FAULT_NONE;
}

/* SIGKILL asks for the usual end: SIGTERM, and SIGKILL after the site's KillWait. Unlike
 * slurm_kill_job, this function has one signature in all releases. */
enum fault jobs_kill(struct slurm_exchange *exchange, struct error *err)
{
    if (slurm_kill_job2(exchange->call.id, SIGKILL, 0, NULL) == SLURM_SUCCESS ||
        errno == ESLURM_ALREADY_DONE || errno == ESLURM_INVALID_JOB_ID)
        return FAULT_NONE;
    return fault_from_code(errno, NULL, err);
}
