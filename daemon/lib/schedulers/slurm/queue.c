#include "schedulers/slurm/queue.h"

#include "campaign/table.h"
#include "schedulers/job_script.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *queue_key(const char *command, const char *comment, struct arena *arena)
{
    /* Some releases show the script's arguments after its path. */
    const char *end = command ? strstr(command, JOB_SCRIPT_SUFFIX) : NULL;
    while (end && end[strlen(JOB_SCRIPT_SUFFIX)] != ' ' && end[strlen(JOB_SCRIPT_SUFFIX)] != '\0')
        end = strstr(end + 1, JOB_SCRIPT_SUFFIX);
    if (!end)
        return arena_text(arena, comment);
    const char *start = end;
    while (start > command && start[-1] != '/')
        start--;
    return arena_format(arena, "%.*s", (int)(end - start), start);
}

/* Slurm itself counts every base state after SUSPENDED as final, so a new one is too. */
static enum job_presence presence_of(const char *state)
{
    static const char pending[] = "PENDING CONFIGURING EXPEDITING POWER_UP_NODE REQUEUED "
                                  "REQUEUE_FED REQUEUE_HOLD RESV_DEL_HOLD SPECIAL_EXIT";
    static const char running[] =
        "RUNNING COMPLETING RESIZING SIGNALING STAGE_OUT STOPPED SUSPENDED";
    if (string_is_listed(state, strlen(state), pending))
        return PRESENCE_PENDING;
    return string_is_listed(state, strlen(state), running) ? PRESENCE_RUNNING : PRESENCE_ENDED;
}

static void adopt(struct job_status *job, const struct slurm_job *listed)
{
    job->presence = listed ? presence_of(listed->state) : PRESENCE_ABSENT;
    bool pending = job->presence == PRESENCE_PENDING;
    job->cancelled = listed && string_equals(listed->state, "CANCELLED");
    job->expected_start = listed && pending ? listed->start : NAN;
    snprintf(job->state, sizeof job->state, "%s", listed ? listed->state : "");
    snprintf(job->reason, sizeof job->reason, "%s",
             listed && pending && listed->reason ? listed->reason : "");
    if (listed)
        snprintf(job->id, sizeof job->id, "%s", listed->id);
}

static int liveliness(const struct slurm_job *listed)
{
    static const int order[] = {
        [PRESENCE_PENDING] = 1, [PRESENCE_RUNNING] = 2, [PRESENCE_ENDED] = 0};
    return order[presence_of(listed->state)];
}

void queue_match(struct slurm_job_list listing, struct job_status *jobs, size_t count)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_TABLE TABLE_OF(jobs_by_key, struct slurm_job_list) by_key = {0};
    FOR_EACH (listed, listing)
        if (listed->key)
            *APPEND(&arena, TABLE_PUT(&by_key, listed->key)) = *listed;
    for (struct job_status *job = jobs; job < jobs + count; job++) {
        const struct slurm_job *best = NULL;
        const struct slurm_job_list *namesakes = TABLE_PUT(&by_key, job->key);
        FOR_EACH (listed, *namesakes)
            if ((!job->id[0] || string_equals(job->id, listed->id)) &&
                (!best || liveliness(listed) > liveliness(best)))
                best = listed;
        adopt(job, best);
    }
}
