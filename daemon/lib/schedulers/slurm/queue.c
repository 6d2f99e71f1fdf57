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

static const struct {
    const char *word;
    enum job_presence presence;
} states[] = {
    {"PENDING", PRESENCE_PENDING},      {"CONFIGURING", PRESENCE_PENDING},
    {"EXPEDITING", PRESENCE_PENDING},   {"POWER_UP_NODE", PRESENCE_PENDING},
    {"REQUEUED", PRESENCE_PENDING},     {"REQUEUE_FED", PRESENCE_PENDING},
    {"REQUEUE_HOLD", PRESENCE_PENDING}, {"RESV_DEL_HOLD", PRESENCE_PENDING},
    {"SPECIAL_EXIT", PRESENCE_PENDING}, {"RUNNING", PRESENCE_RUNNING},
    {"COMPLETING", PRESENCE_RUNNING},   {"RESIZING", PRESENCE_RUNNING},
    {"SIGNALING", PRESENCE_RUNNING},    {"STAGE_OUT", PRESENCE_RUNNING},
    {"STOPPED", PRESENCE_RUNNING},      {"SUSPENDED", PRESENCE_RUNNING},
    {"BOOT_FAIL", PRESENCE_ENDED},      {"CANCELLED", PRESENCE_ENDED},
    {"COMPLETED", PRESENCE_ENDED},      {"DEADLINE", PRESENCE_ENDED},
    {"FAILED", PRESENCE_ENDED},         {"NODE_FAIL", PRESENCE_ENDED},
    {"OUT_OF_MEMORY", PRESENCE_ENDED},  {"PREEMPTED", PRESENCE_ENDED},
    {"REVOKED", PRESENCE_ENDED},        {"TIMEOUT", PRESENCE_ENDED},
};

/* Slurm itself counts every base state after SUSPENDED as final, so a new one is too. */
static enum job_presence presence_of(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (string_equals(word, states[i].word))
            return states[i].presence;
    return PRESENCE_ENDED;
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
