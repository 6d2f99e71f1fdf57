/* outcome.c - what the endings of a run's steps make of it. */
#include "agent/run/active_run.h"

#include "agent/job/setup.h"
#include "campaign/clock.h"
#include "campaign/process.h"
#include "campaign/units.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>

/* Seconds. While the controller is away the allocation cannot be given back, so it is kept. */
#define OUTAGE_PATIENCE 600.0
#define OUTAGE_PAUSE 1.0
/* Seconds. A scheduler may itself take a minute to give up on a step. Its controller serves the
 * whole site, so the questions come ever more slowly. */
#define STEP_PATIENCE 90.0
#define FIRST_PAUSE 0.1
#define LONGEST_PAUSE 8.0
/* mpirun follows the scheduler's words with a page of its own. */
enum { OUTAGE_BYTES = 16 * 1024 };

struct task run_task(const struct active_run *run, const char *path, char *const *argv)
{
    const struct launch *launch = &run->recipe->launch;
    int64_t mebibytes = run->recipe->spec->max_output;
    return (struct task){.spawn = {.path = path,
                                   .argv = argv,
                                   .environment = launch->environment,
                                   .directory = launch->directory,
                                   .limits = &run->lease->setup->limits},
                         .output = &run->job->journal.output,
                         .errors = &run->job->journal.errors,
                         .timeout = run->recipe->spec->timeout,
                         .most_output = mebibytes > 0    ? mebibytes << 20
                                        : mebibytes == 0 ? INT64_MAX
                                                         : 0};
}

void run_begin_output(struct active_run *run)
{
    const struct journal *journal = &run->job->journal;
    run->output = log_since(&journal->output, journal->output.size);
    run->errors = log_since(&journal->errors, journal->errors.size);
}

void run_extend_output(struct active_run *run)
{
    run->output = log_since(&run->job->journal.output, run->output.offset);
    run->errors = log_since(&run->job->journal.errors, run->errors.offset);
}

void run_fail(struct active_run *run, enum run_outcome outcome, const struct error *cause)
{
    run->record.sound = false;
    if (run->record.outcome != RUN_OK)
        return;
    run->record.outcome = outcome;
    run->failure = *cause;
    run->failure_output = arena_keep(&run->arena, excerpt_tail(run->errors));
    if (!*run->failure_output)
        run->failure_output = arena_keep(&run->arena, excerpt_tail(run->output));
}

static enum run_outcome explain(const struct active_run *run, const char *what, const char *failure,
                                const struct ending *ending, struct error *err)
{
    AUTO_FREE char *status = process_describe_status(ending->status);
    *err = ending->cause;
    switch (ending->kind) {
    case ENDED_BY_ITSELF:
        if (ending->fatal)
            return RUN_INTERRUPTED;
        if (failure)
            error_set(err, ERROR_INVALID, "%s", failure);
        else
            error_set(err, ERROR_INVALID, "%s failed with %s", what, status);
        return RUN_FAILED;
    case ENDED_UNSTARTED:
        return RUN_FAILED;
    case ENDED_TIMEOUT:
        error_set(err, ERROR_INVALID, "%s timed out after %s; raise `timeout` if it needs longer",
                  what, format_duration(run->recipe->spec->timeout).text);
        return RUN_TIMEOUT;
    case ENDED_FLOOD:
        error_set(err, ERROR_INVALID, "%s was ended, as %s; raise `max_output` if that is meant",
                  what, ending->cause.message);
        return RUN_FAILED;
    case ENDED_DEADLINE:
        error_set(err, ERROR_SYSTEM, "the job's time ran out during %s", what);
        return RUN_INTERRUPTED;
    case ENDED_SIGNAL:
        error_set(err, ERROR_SYSTEM, "the job was ended during %s", what);
        return RUN_INTERRUPTED;
    default:
        return RUN_INTERRUPTED;
    }
}

static bool has_ranks(const struct launch *launch)
{
    return launch->kind != LAUNCHER_NONE || launch->own_launcher;
}

/* Their ranks are children of the scheduler's daemons, and outlive a launcher that is killed. A
 * signal ends the wait with success, since the job's own end then does the rest. */
static int cancel_steps(struct job *job, char *const *environment, struct error *err)
{
    const struct agent_side *side = job->scheduler->agent;
    double end = fmin(clock_monotonic() + STEP_PATIENCE, job->supervisor.deadline);
    double pause = FIRST_PAUSE;
    while (side->cancel_steps && side->cancel_steps(job->scheduler_id, environment, err) < 0) {
        if (err->kind == ERROR_NOT_FOUND || clock_monotonic() + pause > end)
            return error_prefix(err, "cannot confirm that the ranks of an ended run are gone");
        if (supervisor_signalled(&job->supervisor, pause))
            break;
        pause = fmin(pause * 2, LONGEST_PAUSE);
    }
    return 0;
}

/* Any script may have called a launcher, but only where we know it is doubt a reason to end the
 * job. */
void run_end_steps(struct active_run *run, const struct ending *ending)
{
    struct job *job = run->job;
    bool abrupt = ending_is_at_limit(ending) ||
                  (ending->kind == ENDED_BY_ITSELF &&
                   (WIFSIGNALED(ending->status) || (ending->stragglers && !run->keeper)));
    struct error err;
    if (job->scheduler && abrupt && cancel_steps(job, run->recipe->launch.environment, &err) < 0 &&
        has_ranks(&run->recipe->launch))
        job_fail(job, &err);
}

/* The first sign that is found counts. */
static enum outage find_sign(const struct outage_sign *sign, const char *errors,
                             struct error *cause)
{
    for (; sign && sign->start; sign++) {
        for (const char *at = errors; (at = strstr(at, sign->start)); at++) {
            AUTO_FREE char *line = xstrndup(at, strcspn(at, "\n"));
            if (!strstr(line, sign->detail))
                continue;
            error_record(cause, ERROR_UNAVAILABLE, "the cluster could not carry out a run: %.300s",
                         line);
            return sign->outage;
        }
    }
    return OUTAGE_NONE;
}

enum outage outage_find(const struct scheduler *scheduler, const char *errors, struct error *cause)
{
    /* Open MPI 4, and 5 */
    static const struct outage_sign of_mpi[] = {
        {"ORTE has lost communication with a remote daemon", "", OUTAGE_ALLOCATION},
        {"PRTE has lost communication with a remote daemon", "", OUTAGE_ALLOCATION},
        {0},
    };
    enum outage outage = find_sign(scheduler->agent->outages, errors, cause);
    return outage ? outage : find_sign(of_mpi, errors, cause);
}

bool outage_was_suspended(void)
{
    /* While blocked it still wakes us, and then stays pending. */
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCONT);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return sigtimedwait(&set, NULL, &(struct timespec){0}) == SIGCONT;
}

static enum outage find_outage(struct active_run *run, enum run_outcome outcome,
                               struct error *cause)
{
    /* The clock ran on meanwhile, so the run's time and even its time-out mean nothing. */
    if (outage_was_suspended()) {
        error_record(cause, ERROR_UNAVAILABLE, "the job was suspended during a run");
        return OUTAGE_PASSING;
    }
    if (outcome != RUN_FAILED || !run->job->scheduler)
        return OUTAGE_NONE;
    AUTO_FREE char *errors = excerpt_end(run->errors, OUTAGE_BYTES);
    return outage_find(run->job->scheduler, errors, cause);
}

/* Returns whether there was one. */
static bool endure_outage(struct active_run *run, enum run_outcome outcome)
{
    struct job *job = run->job;
    enum outage outage = find_outage(run, outcome, &job->outage);
    if (outage == OUTAGE_NONE)
        return false;
    run->in_outage = true;
    run_fail(run, RUN_INTERRUPTED, &job->outage);
    if (!job->outage_since)
        job->outage_since = clock_monotonic();
    if (outage == OUTAGE_ALLOCATION || clock_monotonic() - job->outage_since > OUTAGE_PATIENCE)
        job_fail(job, &job->outage);
    else
        supervisor_signalled(&job->supervisor, OUTAGE_PAUSE);
    return true;
}

bool run_conclude(struct active_run *run, const char *what, const char *failure,
                  struct ending *ending)
{
    run_extend_output(run);
    bool succeeded =
        ending->kind == ENDED_BY_ITSELF && ending->status == 0 && !ending->fatal && !failure;
    if (ending->fatal)
        job_fail(run->job, &ending->cause);
    if (!succeeded && job_was_signalled(run->job, ending))
        ending->kind = ENDED_SIGNAL;
    run_end_steps(run, ending);
    if (succeeded)
        return !endure_outage(run, RUN_OK);
    struct error cause;
    enum run_outcome outcome = explain(run, what, failure, ending, &cause);
    /* A scheduler may send SIGCONT ahead of the signal that ends a job. */
    if (ending->kind != ENDED_SIGNAL && endure_outage(run, outcome))
        return false;
    if (outcome == RUN_INTERRUPTED)
        run->cut = ending->kind;
    run_fail(run, outcome, &cause);
    return false;
}
