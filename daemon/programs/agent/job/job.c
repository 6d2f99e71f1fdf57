#include "agent/job/job.h"

#include "agent/identity/watch.h"
#include "campaign/units.h"

#include <signal.h>
#include <sys/wait.h>

/* Seconds by which a scheduler's signal to the agent may trail that to the ranks: after a process
 * that was evidently killed, and after one that may have caught the signal. */
#define SIGNAL_LAG_IF_KILLED 2.0
#define SIGNAL_LAG_OTHERWISE 0.25

void job_fail(struct job *job, const struct error *cause)
{
    if (!job->failed)
        job->trouble = arena_text(&job->arena, cause->message);
    job->failed = true;
}

void job_abandon(struct job *job, struct lease *lease, const char *error, const char *output)
{
    const struct watch *watch = lease->watch;
    lease->abandoned = true;
    if (!job->trouble)
        job->trouble = arena_text(&job->arena, error);
    journal_write(&job->journal, abandon, .configuration = lease->position, .error = error,
                  .output = output, .changed = watch ? watch->changed : NULL,
                  .mixed = watch && watch->is_mixed);
}

void job_warn_of_campaign(struct job *job, const char *code, const char *message)
{
    if (set_add(&job->ledgers.announced, message))
        journal_write(&job->journal, warning, .configuration = -1, .code = code,
                      .message = message);
}

void job_warn(struct job *job, struct lease *lease, const char *code, const char *message)
{
    /* These name a metric, a pattern or a file, and each has its own remedy. */
    static const char *const specific[] = {"several-matches", "unsaid-rate", "nothing-to-keep",
                                           "no-fingerprint"};
    const char *key = string_index(code, specific, COUNT_OF(specific)) >= 0 ? message : code;
    if (FIND(lease->warned, key))
        return;
    *APPEND(&job->arena, &lease->warned) = arena_text(&job->arena, key);
    journal_write(&job->journal, warning, .configuration = lease->position, .code = code,
                  .message = message);
}

enum end_reason job_reason_to_end(struct job *job)
{
    if (job->failed || job->journal.failed)
        return END_ERROR;
    if (supervisor_signalled(&job->supervisor, 0))
        return END_SIGNAL;
    if (job->is_unmatched)
        return END_UNMATCHED;
    leases_follow_control(&job->leases, false);
    return job->leases.stop ? END_STOPPED : END_NONE;
}

char *job_explain_misfit(const struct job *job, const char *what)
{
    return xformat("%s does not fit into a whole job of %s; raise `slurm.time`", what,
                   format_duration(job->plan.duration).text);
}

char *job_explain_change(const struct job *job, const char *sentence)
{
    return xformat("%s, or count afresh with: campaignctl retry %lld --accept-changes", sentence,
                   (long long)job->plan.campaign);
}

bool job_was_signalled(struct job *job, const struct ending *ending)
{
    if (ending->kind != ENDED_BY_ITSELF)
        return ending->kind == ENDED_SIGNAL;
    int status = ending->status;
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
    bool killed = number == SIGTERM || number == SIGKILL;
    double lag = killed ? SIGNAL_LAG_IF_KILLED : SIGNAL_LAG_OTHERWISE;
    return supervisor_signalled(&job->supervisor, job->scheduler ? lag : 0);
}
