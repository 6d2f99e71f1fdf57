/* status.c - hold the exit statuses of a run's command, its ranks and its pipes against
 * `expect.status`. Where a rank's wrapper or a pipe has put a 0 in place of a program's status, it
 * is the program's that counts. */
#include "agent/run/active_run.h"

#include "agent/ranks/rank.h"
#include "agent/shells/programs.h"
#include "campaign/clock.h"
#include "campaign/process.h"
#include "campaign/units.h"

#include <math.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/wait.h>

/* Room for a traceback, and for what other ranks print after it. */
enum { COMPLAINT_BYTES = 16 * 1024 };
/* Seconds that a launcher takes to end after its ranks, unless it sets about killing them. */
#define USUAL_WIND_DOWN 0.25

struct tallying {
    struct active_run *run;
    const struct expect *expect;
    struct exit_report report;
    bool rank_has_failed;
    const struct hidden_failure *gravest; /* of those that are not accepted */
    const char *gravest_node;
};

static void count_status(struct tallying *tallying, int status)
{
    FOR_EACH (known, tallying->report.statuses)
        if (*known == status)
            return;
    *APPEND(&tallying->run->arena, &tallying->report.statuses) = status;
}

/* A crash has a higher status than the failures that it causes. Of two records of one failure, that
 * from the pipe says more. */
static int gravity(const struct hidden_failure *failure)
{
    return failure ? failure->status * 2 + failure->in_pipe : 0;
}

/* Adds the ranks whose pipes had a status to `piped`. */
static void count_hidden_failures(struct tallying *tallying, struct text_set *piped)
{
    const struct active_run *run = tallying->run;
    AUTO_FREE char *complaint =
        run->ranks.failures.count ? excerpt_end(run->errors, COMPLAINT_BYTES) : NULL;
    FOR_EACH (each, run->ranks.failures) {
        const struct hidden_failure *failure = each->failure;
        bool crashed = status_tells_of_signal(failure->status);
        /* Python and others ignore SIGPIPE, and exit with a complaint instead. */
        if (!crashed && failure->cut && complaint && strstr(complaint, "Broken pipe"))
            continue;
        tallying->report.ended_freely &= !crashed;
        if (!crashed)
            count_status(tallying, failure->status);
        set_add(piped, format_number(failure->head.rank).text);
        if ((crashed || !expect_accepts(tallying->expect, failure->status)) &&
            gravity(failure) > gravity(tallying->gravest)) {
            tallying->gravest = failure;
            tallying->gravest_node = each->node;
        }
    }
}

static void count_ranks(struct tallying *tallying, struct text_set piped)
{
    const struct rank_records *records = &tallying->run->ranks;
    FOR_EACH (rank, records->started) {
        const struct rank_end *end = rank->end;
        if (end && WIFSIGNALED(end->status) && WTERMSIG(end->status) == SIGPIPE)
            continue;
        if (!end || !WIFEXITED(end->status) || (end->signalled && end->status) ||
            status_tells_of_signal(WEXITSTATUS(end->status))) {
            tallying->report.ended_freely = false;
            continue;
        }
        if (end->status || !TABLE_GET(piped, format_number(end->head.rank).text))
            count_status(tallying, WEXITSTATUS(end->status));
        tallying->rank_has_failed |= end->status && !rank_is_spared(tallying->expect->status, end);
    }
    /* The launcher may have given up before all had started. */
    if (tallying->rank_has_failed && !ranks_count(records).complete)
        tallying->report.ended_freely = false;
}

/* Returns whether it is acceptable. */
static bool count_command(struct tallying *tallying)
{
    const struct active_run *run = tallying->run;
    const struct rank_records *records = &run->ranks;
    struct exit_report *report = &tallying->report;
    bool is_launcher = run->recipe->launch.kind != LAUNCHER_NONE && !run->profiler_starts_ranks;
    bool awaits_ranks = is_launcher ? run->recipe->launch.kind != LAUNCHER_TEXT
                                    : records->own_launches && !records->has_unwrapped;
    int status = WEXITSTATUS(run->ending.status);
    if (!WIFEXITED(run->ending.status) || status_tells_of_signal(status)) {
        report->ended_freely = false;
        return false;
    }
    if (!status) {
        if (!report->statuses.count)
            count_status(tallying, 0);
        return true;
    }
    /* The launcher has failed, for a rank or by itself. A script may have left out the rest. */
    if (records->started.count ? is_launcher || tallying->rank_has_failed : awaits_ranks) {
        report->ended_freely &=
            tallying->rank_has_failed && (is_launcher || !run->recipe->launch.command.compound);
        return false;
    }
    count_status(tallying, status);
    return expect_accepts(tallying->expect, status);
}

static const char *describe_hidden_failure(const struct tallying *tallying)
{
    const struct active_run *run = tallying->run;
    const struct hidden_failure *failure = tallying->gravest;
    int status = failure->status;
    bool crashed = status_tells_of_signal(status);
    AUTO_FREE char *how =
        process_describe_status(crashed ? status - SIGNAL_BASE : W_EXITCODE(status, 0));
    AUTO_FREE char *where =
        xformat(" in rank %d on %s", failure->head.rank, tallying->gravest_node);
    /* Unlike `|| true`, this accepts no other status. */
    AUTO_FREE char *acceptance = xformat("; if that is meant, add %d to `expect.status`%s", status,
                                         tallying->expect->status.count ? "" : ", beside 0");
    const char *advice = !failure->in_pipe ? "; if that is meant, set " MAY_CRASH_VARIABLE "=1"
                         : crashed         ? ""
                                           : acceptance;
    return arena_format(run->ranks.arena, "%.200s failed with %s%s%s%.200s%s%s", failure->command,
                        how, failure->in_pipe ? " on the left of a pipe" : "",
                        failure->script ? " in " : "", failure->script ? failure->script : "",
                        run->recipe->launch.kind != LAUNCHER_NONE ? where : "",
                        run->ending.status ? "" : advice);
}

/* NULL if nothing has failed, or only the command itself. */
static const char *describe_failure(const struct tallying *tallying)
{
    const struct active_run *run = tallying->run;
    const struct rank_records *records = &run->ranks;
    bool own_launcher = run->recipe->launch.kind == LAUNCHER_NONE;
    const char *blame = ranks_blame(records, tallying->expect->status,
                                    tallying->report.status || (own_launcher && tallying->gravest));
    if (blame || tallying->gravest)
        return blame ? blame : describe_hidden_failure(tallying);
    /* A tool may hide the program's status. */
    if (tallying->report.status || run->profiled_command)
        return NULL;
    FOR_EACH (status, tallying->report.statuses)
        if (!expect_accepts(tallying->expect, (int)*status))
            return arena_format(records->arena,
                                "%s ended with exit status %d, which is not under `expect.status`",
                                records->started.count ? "a rank" : "the command", (int)*status);
    return NULL;
}

static bool launcher_has_lingered(const struct rank_records *records)
{
    double last = 0;
    FOR_EACH (rank, records->started)
        last = fmax(last, rank->end ? rank->end->at : 0);
    return clock_now() - last > USUAL_WIND_DOWN;
}

struct exit_report status_review(struct active_run *run)
{
    const struct ending *ending = &run->ending;
    struct tallying tallying = {run, &run->recipe->spec->expect,
                                .report.ended_freely =
                                    ending->kind == ENDED_BY_ITSELF && !ending->fatal};
    struct exit_report *report = &tallying.report;
    AUTO_TABLE struct text_set piped = {0};
    count_hidden_failures(&tallying, &piped);
    count_ranks(&tallying, piped);
    report->status = count_command(&tallying) ? 0 : ending->status;
    report->failure = describe_failure(&tallying);
    report->was_aborted = tallying.rank_has_failed && launcher_has_lingered(&run->ranks);
    return *report;
}

void status_record(const struct active_run *run, const struct exit_report *report,
                   struct run_details *details)
{
    int status = run->ending.status;
    if (WIFSIGNALED(status)) {
        details->signal = WTERMSIG(status);
        return;
    }
    details->exit_status = WEXITSTATUS(status);
    if (!report->ended_freely || !report->statuses.count)
        return;
    /* The launcher's 0 is then the wrappers' doing. */
    FOR_EACH (rank, run->ranks.started)
        if (!status && rank->end && rank_is_spared(run->recipe->spec->expect.status, rank->end))
            details->exit_status = MAX(details->exit_status, WEXITSTATUS(rank->end->status));
    if (report->statuses.count > 1 || report->statuses.items[0] != details->exit_status)
        details->statuses = report->statuses;
}
