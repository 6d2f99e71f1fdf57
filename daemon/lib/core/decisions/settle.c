#include "core/decisions/settle.h"

#include "campaign/text.h"

#include <stdio.h>

static const char *state_of(const struct job_facts *facts)
{
    return facts->requeued ? facts->scheduler->daemon->requeued : facts->scheduler_state;
}

static const struct mishap *mishap_of(const struct job_facts *facts)
{
    return scheduler_mishap(facts->scheduler, state_of(facts), facts->log);
}

static struct settlement settled(enum job_state state, enum blame blame, const char *reason)
{
    struct settlement settlement = {.state = state, .blame = blame};
    snprintf(settlement.reason, sizeof settlement.reason, "%s", reason ? reason : "");
    return settlement;
}

static const char *cause_of_loss(const struct job_facts *facts, struct arena *arena)
{
    if (mishap_of(facts))
        return mishap_of(facts)->cause;
    if (facts->end_error)
        return facts->end_error;
    if (facts->storage_fault)
        return facts->storage_fault;
    if (facts->forgotten)
        return arena_format(arena, "%s has no record of it any more, and %s",
                            facts->scheduler->title,
                            facts->started ? "its work was not finished" : "it never started");
    if (facts->started)
        return facts->end_reason ? "it was ended by a signal" : "its agent vanished";
    return facts->unanswered ? facts->unanswered : "it ended before its agent started";
}

static struct settlement lost(const struct job_facts *facts)
{
    AUTO_ARENA struct arena arena = {0};
    const char *cause = cause_of_loss(facts, &arena);
    const char *state = state_of(facts);
    const char *reason = state && *state ? arena_format(&arena, "%s (%s)", cause, state) : cause;
    /* The next job cannot start before the storage works again, so this does not go on for ever. */
    enum blame blame = facts->storage_fault ? BLAME_NONE
                       : facts->cut_a_run   ? BLAME_SUSPECT
                       : facts->achieved    ? BLAME_NONE
                                            : BLAME_ALL;
    struct settlement settlement = settled(JOB_FAILED, blame, reason);
    settlement.warning = "job-lost";
    settlement.forgives =
        facts->storage_fault || (mishap_of(facts) && mishap_of(facts)->fails_runs);
    return settlement;
}

static struct settlement ended_in_order(const struct job_facts *facts, bool finished)
{
    const char *reason = facts->end_error || finished ? facts->end_error : "its time ran out";
    /* Without this guard, jobs that achieve nothing could follow each other for ever. */
    enum blame blame =
        facts->achieved || facts->cut_a_run || facts->end_error ? BLAME_NONE : BLAME_ALL;
    /* The kernel kills the largest process, which the agent outlives. */
    bool starved = mishap_of(facts) && mishap_of(facts)->out_of_memory;
    struct settlement settlement = settled(facts->end_error ? JOB_FAILED : JOB_DONE, blame,
                                           starved ? mishap_of(facts)->cause : reason);
    settlement.warning = starved ? "out-of-memory" : NULL;
    return settlement;
}

struct settlement job_settlement(const struct job_facts *facts)
{
    if (facts->refusal)
        return settled(JOB_FAILED, BLAME_FATAL, facts->refusal);
    bool finished = facts->end_reason == END_FINISHED;
    if (finished || facts->end_reason == END_TIME)
        return ended_in_order(facts, finished);
    if (facts->stop == STOP_NOW)
        return settled(JOB_CANCELLED, BLAME_NONE, "the campaign was cancelled");
    if (facts->end_reason == END_UNMATCHED)
        return settled(JOB_DONE, BLAME_NONE, "a pattern had never matched");
    if (facts->end_reason == END_STOPPED && !facts->forgotten)
        return settled(JOB_DONE, BLAME_NONE,
                       facts->is_paused ? "the campaign was paused" : "the campaign was held up");
    if (facts->withdrawn)
        return settled(JOB_CANCELLED, BLAME_NONE, "it was withdrawn before it started");
    if (facts->cancelled_in_scheduler) {
        struct settlement settlement =
            settled(JOB_CANCELLED, BLAME_NONE, "it was cancelled from outside");
        settlement.pause_campaign = true;
        return settlement;
    }
    return lost(facts);
}
