/* observe.c - judge what a run's command did. */
#include "agent/run/active_run.h"

#include "agent/shells/programs.h"
#include "campaign/files.h"
#include "campaign/process.h"
#include "stats/summary.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>

#define UNTIMED_ADVICE                                                                             \
    "the command left its work running in the background, where it is not timed; end it with "     \
    "`wait`, or start a mere helper in `before_each`"

/* Room for a traceback, and for what other ranks print after it. */
enum { COMPLAINT_BYTES = 16 * 1024 };

struct observation {
    const struct ending *ending;
    const struct rank_records *records;
    struct headcount count;
    int planned_ranks;
    int ranks;         /* those that ran; the planned number if nothing speaks against it; else 0 */
    bool has_launcher; /* ours */
    bool own_launcher; /* the command starts one */
    bool launched;     /* either */
    bool sized;        /* the campaign file gives ranks or nodes */
    bool all_reported;
    bool untimed; /* the command's work went on in the background, after its time was taken */
};

double observe_round(double seconds)
{
    return round(seconds * 1e9) / 1e9;
}

/* Unset if no rank has one. */
static struct texts list_of(const char *const by_rank[MOST_MASKS_KEPT], struct arena *arena)
{
    struct texts list = {0};
    for (size_t i = 0; i < MOST_MASKS_KEPT; i++)
        if (by_rank[i])
            *APPEND(arena, &list) = by_rank[i];
    return list;
}

static struct observation observation_of(const struct active_run *run)
{
    const struct spec *spec = run->recipe->spec;
    const struct launch *launch = &run->recipe->launch;
    const struct rank_records *records = &run->ranks;
    struct observation seen = {&run->ending, records, ranks_count(records), spec->ranks,
                               .untimed = run->ending.untimed || records->untimed};
    seen.has_launcher = launch->kind != LAUNCHER_NONE;
    seen.own_launcher = !seen.has_launcher && (launch->own_launcher || records->own_launches ||
                                               run->lease->wrapper == WRAPPER_UNUSABLE);
    seen.launched = seen.has_launcher || seen.own_launcher;
    seen.sized =
        spec->ranks > 1 || FIND(spec->parameters, "ranks") || FIND(spec->parameters, "nodes");
    if (!seen.count.ranks || records->has_unwrapped)
        seen.ranks = seen.own_launcher && !seen.sized ? 0 : spec->ranks;
    /* A launcher that tells no size may have started others, which we could not see. */
    else if (seen.count.confirmed || seen.count.ranks >= spec->ranks)
        seen.ranks = seen.count.ranks;
    seen.all_reported = seen.launched ? seen.count.complete && !records->has_unwrapped && seen.ranks
                                      : records->ranks > 0;
    return seen;
}

static const char *describe_hidden_failure(const struct observation *seen, struct excerpt errors)
{
    const struct rank_records *records = seen->records;
    const struct hidden_failure *failure = records->failure;
    int status = failure->status;
    bool crashed = status > SIGNAL_BASE && status < SIGNAL_BASE + NSIG;
    AUTO_FREE char *complaint = excerpt_end(errors, COMPLAINT_BYTES);
    /* Python and others ignore SIGPIPE, and exit with a complaint instead. */
    if (!crashed && failure->cut && strstr(complaint, "Broken pipe"))
        return NULL;
    AUTO_FREE char *how =
        process_describe_status(crashed ? status - SIGNAL_BASE : W_EXITCODE(status, 0));
    AUTO_FREE char *where = xformat(" in rank %d on %s", failure->head.rank, records->failure_node);
    const char *advice = !failure->in_pipe ? "; if that is meant, set " MAY_CRASH_VARIABLE "=1"
                         : crashed         ? ""
                                           : "; if that is meant, put `|| true` after the pipeline";
    return arena_format(records->arena, "%.200s failed with %s%s%s%.200s%s%s", failure->command,
                        how, failure->in_pipe ? " on the left of a pipe" : "",
                        failure->script ? " in " : "", failure->script ? failure->script : "",
                        seen->has_launcher ? where : "", seen->ending->status ? "" : advice);
}

/* A sentence on a rank that failed, or on a command on the left of a pipe; else NULL. */
static const char *observe_failure(const struct observation *seen, struct excerpt errors)
{
    const struct rank_records *records = seen->records;
    /* The ranks of a launcher in the background were killed by us. */
    if (seen->ending->untimed && records->started.count)
        return UNTIMED_ADVICE;
    const char *blame =
        ranks_blame(records, seen->ending->status || (seen->own_launcher && records->failure));
    return blame || !records->failure ? blame : describe_hidden_failure(seen, errors);
}

static void observe_details(const struct observation *seen, struct run_details *details)
{
    const struct rank_records *records = seen->records;
    int status = seen->ending->status;
    if (WIFSIGNALED(status))
        details->signal = WTERMSIG(status);
    else
        details->exit_status = WEXITSTATUS(status);
    int ranks = seen->ranks;
    if (ranks != seen->planned_ranks)
        details->planned_ranks = seen->planned_ranks;
    /* Without a launcher, any further ranks are of the command's own making. */
    bool counted = seen->launched ? ranks && records->started.count && !records->has_unwrapped
                                  : records->ranks == ranks;
    if (counted)
        details->ranks = ranks;
    details->nodes = records->nodes;
    if (counted && records->own_launches <= 1)
        details->cpu_masks = list_of(records->masks, records->arena);
    details->gpus = list_of(records->gpus, records->arena);
    if (!seen->all_reported)
        return;
    details->context_switches = records->usage.context_switches;
    details->page_faults = records->usage.page_faults;
}

static void warn_of_count(const struct observation *seen, struct findings *findings)
{
    struct headcount count = seen->count;
    if (seen->own_launcher && (!count.ranks || seen->records->has_unwrapped))
        findings_warn(findings, "no-rank-figures",
                      "the command starts ranks that cannot be seen, so their count, CPU time and "
                      "memory are unknown; give its launcher as `launcher`");
    else if (seen->launched && !count.complete)
        findings_warn(findings, "no-rank-figures",
                      "%s cannot reach the work directory, so their CPU time and memory are "
                      "unknown; mount it where they run",
                      count.ranks ? "some ranks" : "the ranks");
    else if (count.ranks && count.ranks != seen->planned_ranks &&
             (seen->has_launcher || seen->sized))
        findings_warn(findings, "rank-count",
                      "%d rank%s ran where %d %s planned; check the launcher and its arguments",
                      count.ranks, count.ranks == 1 ? "" : "s", seen->planned_ranks,
                      seen->planned_ranks == 1 ? "was" : "were");
}

static void warn_of_placement(const struct observation *seen, struct findings *findings)
{
    const struct rank_records *records = seen->records;
    if (records->crowding)
        findings_warn(findings, "shared-cores",
                      "%s, which slows them; use fewer ranks or threads, or check the binding",
                      records->crowding);
    if (records->sharing)
        findings_warn(
            findings, "shared-gpus",
            "%s; use fewer ranks per node, or check the launcher and which devices are visible",
            records->sharing);
    if (seen->ending->stragglers)
        findings_warn(findings, "stragglers",
                      "the command left processes running, which were killed; their work is in no "
                      "figure, so end it with `wait` if it should be");
}

static void observe_metrics(const struct observation *seen, struct findings *findings)
{
    const struct rank_records *records = seen->records;
    double seconds = seen->ending->seconds;
    if (seen->untimed) {
        findings_warn(findings, "stragglers", UNTIMED_ADVICE);
        return;
    }
    findings_set(findings, "time", observe_round(seconds));
    warn_of_count(seen, findings);
    warn_of_placement(seen, findings);
    if (!seen->all_reported)
        return;
    findings_set(findings, "cpu_time", observe_round(records->usage.cpu_time));
    findings_set(findings, "max_rss", records->usage.max_rss);
    /* A command that starts the launcher itself may spend time on other things. */
    if (seen->has_launcher)
        findings_set(findings, "launch_time",
                     observe_round(fmax(seconds - records->longest_time, 0)));
    if (!seen->launched || records->own_launches > 1)
        return;
    double balance =
        load_balance(records->usage.cpu_time, records->longest_cpu_time, (size_t)records->ranks);
    if (isfinite(balance))
        findings_set(findings, "load_balance", observe_round(balance));
}

static int judge(struct active_run *run, const struct observation *seen, struct error *err)
{
    struct criteria *criteria = &run->recipe->criteria;
    struct run_evidence evidence = {
        run->output, run->errors,
        written_open(criteria, run->files, run->recipe->launch.directory, &run->arena),
        .ranks = seen->ranks};
    observe_metrics(seen, &run->findings);
    run->lease->binding_checked = true;
    criteria_read(criteria, &evidence, &run->findings);
    FOR_EACH (file, evidence.files)
        close_variable(&file->part.fd);
    if (criteria_judge(criteria, &evidence, &run->findings, err) == 0)
        return 0;
    return seen->untimed ? error_set(err, ERROR_INVALID, UNTIMED_ADVICE) : -1;
}

/* A controller that has just come back may keep its launcher waiting for minutes, without a word.
 * Only one run is doubted, as a slow start may also be the usual thing here. */
static bool started_late(struct active_run *run, const struct observation *seen)
{
    const double quick_start = 1;
    const struct rank_records *records = seen->records;
    if (!run->job->outage_since || !seen->has_launcher ||
        (records->ranks && seen->ending->seconds - records->longest_time < quick_start))
        return false;
    run->job->outage_since = 0;
    run->in_outage = true;
    const struct scheduler *scheduler = run->job->scheduler;
    struct error cause;
    error_set(&cause, ERROR_UNAVAILABLE, "its time may include a wait for %s to return",
              scheduler ? scheduler->title : "the scheduler");
    run_fail(run, RUN_INTERRUPTED, &cause);
    return true;
}

void observe_command(struct active_run *run)
{
    struct observation seen = observation_of(run);
    if (run->ending.kind != ENDED_UNSTARTED)
        observe_details(&seen, &run->record.details);
    run_extend_output(run);
    struct error err;
    if (run_conclude(run, "the command", observe_failure(&seen, run->errors), &run->ending) &&
        !started_late(run, &seen) && judge(run, &seen, &err) < 0)
        run_fail(run, RUN_FAILED, &err);
}
