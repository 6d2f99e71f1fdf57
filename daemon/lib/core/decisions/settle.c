#include "core/decisions/settle.h"

#include "campaign/text.h"

#include <stdio.h>
#include <string.h>

static const struct mishap {
    const char *state; /* the scheduler's word */
    const char *cause;
    bool fails_runs; /* that are not at fault */
} mishaps[] = {
    {"NODE_FAIL", "one of its nodes failed", true},
    {"BOOT_FAIL", "one of its nodes did not boot", false},
    {"PREEMPTED", "it was pre-empted by another job", true},
    {"REQUEUED", "Slurm put it back into the queue", true},
    {"TIMEOUT", "Slurm ended it at its time limit", false},
    {"DEADLINE", "it could not have ended by its deadline", false},
    {"OUT_OF_MEMORY", "it ran out of memory; raise slurm.memory, or use more nodes", false},
    {"REBOOTED", "the machine was restarted", false},
};

/* A site that polls for memory, without cgroups, calls the job FAILED, and tells only its log. */
static const char *state_of(const struct job_facts *facts)
{
    return facts->log && strstr(facts->log, "Exceeded job memory limit") ? "OUT_OF_MEMORY"
                                                                         : facts->scheduler_state;
}

static const struct mishap *mishap_of(const struct job_facts *facts)
{
    for (size_t i = 0; i < COUNT_OF(mishaps); i++)
        if (string_equals(state_of(facts), mishaps[i].state))
            return &mishaps[i];
    return NULL;
}

static struct settlement verdict_of(enum job_state state, enum blame blame, const char *reason)
{
    struct settlement verdict = {.state = state, .blame = blame};
    snprintf(verdict.reason, sizeof verdict.reason, "%s", reason ? reason : "");
    return verdict;
}

static const char *cause_of_loss(const struct job_facts *facts)
{
    if (mishap_of(facts))
        return mishap_of(facts)->cause;
    if (facts->end_error)
        return facts->end_error;
    if (facts->storage_fault)
        return facts->storage_fault;
    if (facts->forgotten)
        return facts->started ? "Slurm has no record of it any more, and its work was not finished"
                              : "Slurm has no record of it any more, and it never started";
    if (facts->started)
        return facts->end_reason ? "it was ended by a signal" : "its agent vanished";
    return facts->unanswered ? facts->unanswered : "it ended before its agent started";
}

static struct settlement lost(const struct job_facts *facts)
{
    const char *cause = cause_of_loss(facts);
    const char *state = facts->scheduler_state;
    AUTO_FREE char *reason = state && *state ? xformat("%s (%s)", cause, state) : xstrdup(cause);
    /* The next job cannot start before the storage works again, so this does not go on for ever. */
    enum blame blame = facts->storage_fault ? BLAME_NONE
                       : facts->cut_a_run   ? BLAME_SUSPECT
                       : facts->achieved    ? BLAME_NONE
                                            : BLAME_ALL;
    struct settlement verdict = verdict_of(JOB_FAILED, blame, reason);
    verdict.warning = "job-lost";
    verdict.forgives = facts->storage_fault || (mishap_of(facts) && mishap_of(facts)->fails_runs);
    return verdict;
}

static struct settlement ended_in_order(const struct job_facts *facts, bool finished)
{
    const char *reason = facts->end_error || finished ? facts->end_error : "its time ran out";
    /* Without this guard, jobs that achieve nothing could follow each other for ever. */
    enum blame blame =
        facts->achieved || facts->cut_a_run || facts->end_error ? BLAME_NONE : BLAME_ALL;
    /* The kernel kills the largest process, which the agent outlives. */
    bool starved = string_equals(state_of(facts), "OUT_OF_MEMORY");
    struct settlement verdict = verdict_of(facts->end_error ? JOB_FAILED : JOB_DONE, blame,
                                           starved ? mishap_of(facts)->cause : reason);
    verdict.warning = starved ? "out-of-memory" : NULL;
    return verdict;
}

struct settlement job_verdict(const struct job_facts *facts)
{
    if (facts->refusal)
        return verdict_of(JOB_FAILED, BLAME_FATAL, facts->refusal);
    bool finished = string_equals(facts->end_reason, "finished");
    if (finished || string_equals(facts->end_reason, "time"))
        return ended_in_order(facts, finished);
    if (facts->stop == STOP_NOW)
        return verdict_of(JOB_CANCELLED, BLAME_NONE, "the campaign was cancelled");
    if (string_equals(facts->end_reason, "stopped") && !facts->forgotten)
        return verdict_of(JOB_DONE, BLAME_NONE, "the campaign was paused");
    if (facts->withdrawn)
        return verdict_of(JOB_CANCELLED, BLAME_NONE, "it was withdrawn before it started");
    if (facts->cancelled_in_scheduler) {
        struct settlement verdict =
            verdict_of(JOB_CANCELLED, BLAME_NONE, "it was cancelled from outside");
        verdict.pause_campaign = true;
        return verdict;
    }
    return lost(facts);
}
