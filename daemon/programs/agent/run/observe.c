#include "agent/run/observe.h"

#include "agent/shells/programs.h"
#include "campaign/process.h"
#include "stats/summary.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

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

static bool is_launched(const struct observation *observation)
{
    return observation->has_launcher || observation->own_launcher;
}

int observe_ranks(const struct observation *observation)
{
    const struct rank_records *records = observation->records;
    struct headcount count = ranks_count(records);
    if (!count.ranks || records->has_unwrapped)
        return observation->own_launcher && !observation->sized ? 0 : observation->planned_ranks;
    /* A launcher that tells no size may have started others, which we could not see. */
    return count.confirmed || count.ranks >= observation->planned_ranks ? count.ranks : 0;
}

static bool all_reported(const struct observation *observation)
{
    const struct rank_records *records = observation->records;
    if (!is_launched(observation))
        return records->ranks > 0;
    return ranks_count(records).complete && !records->has_unwrapped && observe_ranks(observation);
}

bool observe_untimed(const struct observation *observation)
{
    return observation->ending->untimed || observation->records->untimed;
}

static const char *describe_hidden_failure(const struct observation *observation,
                                           const char *errors)
{
    const struct rank_records *records = observation->records;
    const struct hidden_failure *failure = records->failure;
    int status = failure->status;
    bool crashed = status > SIGNAL_BASE && status < SIGNAL_BASE + NSIG;
    /* Python and others ignore SIGPIPE, and exit with a complaint instead. */
    if (!crashed && failure->cut && strstr(errors, "Broken pipe"))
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
                        observation->has_launcher ? where : "",
                        observation->ending->status ? "" : advice);
}

const char *observe_failure(const struct observation *observation, const char *errors)
{
    const struct rank_records *records = observation->records;
    const char *blame = ranks_blame(records, observation->ending->status ||
                                                 (observation->own_launcher && records->failure));
    return blame || !records->failure ? blame : describe_hidden_failure(observation, errors);
}

void observe_details(const struct observation *observation, struct run_details *details)
{
    const struct rank_records *records = observation->records;
    int status = observation->ending->status;
    if (WIFSIGNALED(status))
        details->signal = WTERMSIG(status);
    else
        details->exit_status = WEXITSTATUS(status);
    int ranks = observe_ranks(observation);
    if (ranks != observation->planned_ranks)
        details->planned_ranks = observation->planned_ranks;
    /* Without a launcher, any further ranks are of the command's own making. */
    bool counted = is_launched(observation)
                       ? ranks && records->started.count && !records->has_unwrapped
                       : records->ranks == ranks;
    if (counted)
        details->ranks = ranks;
    details->nodes = records->nodes;
    if (counted && records->own_launches <= 1)
        details->cpu_masks = list_of(records->masks, records->arena);
    details->gpus = list_of(records->gpus, records->arena);
    if (!all_reported(observation))
        return;
    details->context_switches = records->usage.context_switches;
    details->page_faults = records->usage.page_faults;
}

static void warn_of_count(const struct observation *observation, struct findings *findings)
{
    const struct rank_records *records = observation->records;
    struct headcount count = ranks_count(records);
    if (observation->own_launcher && (!count.ranks || records->has_unwrapped))
        findings_warn(findings, "no-rank-figures",
                      "the command starts ranks that cannot be seen, so their count, CPU time and "
                      "memory are unknown; give its launcher as `launcher`");
    else if (is_launched(observation) && !count.complete)
        findings_warn(findings, "no-rank-figures",
                      "%s cannot reach the work directory, so their CPU time and memory are "
                      "unknown; mount it where they run",
                      count.ranks ? "some ranks" : "the ranks");
    else if (count.ranks && count.ranks != observation->planned_ranks &&
             (observation->has_launcher || observation->sized))
        findings_warn(findings, "rank-count",
                      "%d rank%s ran where %d %s planned; check the launcher and its arguments",
                      count.ranks, count.ranks == 1 ? "" : "s", observation->planned_ranks,
                      observation->planned_ranks == 1 ? "was" : "were");
}

static void warn_of_placement(const struct observation *observation, struct findings *findings)
{
    const struct rank_records *records = observation->records;
    if (records->crowding)
        findings_warn(findings, "shared-cores",
                      "%s, which slows them; use fewer ranks or threads, or check the binding",
                      records->crowding);
    if (records->sharing)
        findings_warn(
            findings, "shared-gpus",
            "%s; use fewer ranks per node, or check the launcher and which devices are visible",
            records->sharing);
    if (observation->ending->stragglers)
        findings_warn(findings, "stragglers",
                      "the command left processes running, which were killed; their work is in no "
                      "figure, so end it with `wait` if it should be");
}

void observe_metrics(const struct observation *observation, struct findings *findings)
{
    const struct rank_records *records = observation->records;
    double seconds = observation->ending->seconds;
    if (observe_untimed(observation)) {
        findings_warn(findings, "stragglers", UNTIMED_ADVICE);
        return;
    }
    set_number(findings->arena, &findings->metrics, "time", observe_round(seconds));
    warn_of_count(observation, findings);
    warn_of_placement(observation, findings);
    if (!all_reported(observation))
        return;
    set_number(findings->arena, &findings->metrics, "cpu_time",
               observe_round(records->usage.cpu_time));
    set_number(findings->arena, &findings->metrics, "max_rss", records->usage.max_rss);
    /* A command that starts the launcher itself may spend time on other things. */
    if (observation->has_launcher)
        set_number(findings->arena, &findings->metrics, "launch_time",
                   observe_round(fmax(seconds - records->longest_time, 0)));
    if (!is_launched(observation) || records->own_launches > 1)
        return;
    double balance =
        load_balance(records->usage.cpu_time, records->longest_cpu_time, (size_t)records->ranks);
    if (isfinite(balance))
        set_number(findings->arena, &findings->metrics, "load_balance", observe_round(balance));
}
