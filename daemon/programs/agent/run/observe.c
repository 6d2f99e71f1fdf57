#include "agent/run/observe.h"

#include "agent/shells/programs.h"
#include "campaign/process.h"
#include "stats/speedup.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

double observe_round(double seconds)
{
    return round(seconds * 1e9) / 1e9;
}

static json_object *list_of(char *const *items, size_t count)
{
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < count; i++)
        if (items[i])
            list_add(list, json_object_new_string(items[i]));
    return list;
}

static bool is_launched(const struct observation *observation)
{
    return observation->has_launcher || observation->own_launcher;
}

int observe_ranks(const struct observation *observation)
{
    const struct census *census = observation->census;
    struct headcount count = roll_count(&census->roll);
    if (!count.ranks || census->has_unwrapped)
        return observation->own_launcher && !observation->sized ? 0 : observation->planned_ranks;
    /* A launcher that tells no size may have started others, which we could not see. */
    return count.confirmed || count.ranks >= observation->planned_ranks ? count.ranks : 0;
}

static bool all_reported(const struct observation *observation)
{
    const struct census *census = observation->census;
    if (!is_launched(observation))
        return census->ranks > 0;
    return roll_count(&census->roll).complete && !census->has_unwrapped &&
           observe_ranks(observation);
}

bool observe_untimed(const struct observation *observation)
{
    return observation->ending->untimed || observation->census->untimed;
}

static char *describe_hidden_failure(const struct observation *observation, const char *errors)
{
    json_object *failure = observation->census->hidden_failure;
    int status = (int)field_int(failure, "status", 0);
    bool crashed = status > SIGNAL_BASE && status < SIGNAL_BASE + NSIG;
    /* Python and others ignore SIGPIPE, and exit with a complaint instead. */
    if (!failure || (!crashed && field_bool(failure, "cut") && strstr(errors, "Broken pipe")))
        return NULL;
    AUTO_FREE char *how =
        process_describe_status(crashed ? status - SIGNAL_BASE : W_EXITCODE(status, 0));
    AUTO_FREE char *where = xformat(" in rank %d on %s", (int)field_int(failure, "rank", 0),
                                    field_text(failure, "node"));
    const char *script = field_text(failure, "script");
    bool in_pipe = field_bool(failure, "in_pipe");
    const char *advice = !in_pipe  ? "; if that is meant, set " MAY_CRASH_VARIABLE "=1"
                         : crashed ? ""
                                   : "; if that is meant, put `|| true` after the pipeline";
    return xformat("%.200s failed with %s%s%s%.200s%s%s", field_text(failure, "command"), how,
                   in_pipe ? " on the left of a pipe" : "", script ? " in " : "",
                   script ? script : "", observation->has_launcher ? where : "",
                   observation->ending->status ? "" : advice);
}

char *observe_failure(const struct observation *observation, const char *errors)
{
    const struct census *census = observation->census;
    const struct rank_fate *culprit =
        roll_culprit(&census->roll, observation->ending->status ||
                                        (observation->own_launcher && census->hidden_failure));
    return culprit ? roll_describe(&census->roll, culprit)
                   : describe_hidden_failure(observation, errors);
}

void observe_details(const struct observation *observation, json_object *details)
{
    const struct census *census = observation->census;
    int status = observation->ending->status;
    if (WIFSIGNALED(status))
        put_int(details, "signal", WTERMSIG(status));
    else
        put_int(details, "exit_status", WEXITSTATUS(status));
    int ranks = observe_ranks(observation);
    if (ranks != observation->planned_ranks)
        put_int(details, "planned_ranks", observation->planned_ranks);
    /* Without a launcher, any further ranks are of the command's own making. */
    bool counted = is_launched(observation) ? ranks && census->roll.count && !census->has_unwrapped
                                            : census->ranks == ranks;
    if (counted)
        put_int(details, "ranks", ranks);
    if (!census->ranks)
        return;
    put(details, "nodes", list_of(census->nodes.items, census->nodes.count));
    if (counted && census->own_launches <= 1)
        put(details, "cpu_masks", list_of(census->masks, MOST_MASKS_KEPT));
    AUTO_JSON json_object *gpus = list_of(census->gpus, MOST_MASKS_KEPT);
    if (list_length(gpus))
        put(details, "gpus", json_object_get(gpus));
    if (!all_reported(observation))
        return;
    put_int(details, "context_switches", (int64_t)census->usage.context_switches);
    put_int(details, "page_faults", (int64_t)census->usage.page_faults);
}

static void warn_of_count(const struct observation *observation, json_object *warnings)
{
    const struct census *census = observation->census;
    struct headcount count = roll_count(&census->roll);
    if (observation->own_launcher && (!count.ranks || census->has_unwrapped))
        warning_add(warnings, "no-rank-figures",
                    "the command starts ranks that cannot be seen, so their count, CPU time and "
                    "memory are unknown; give its launcher as `launcher`");
    else if (is_launched(observation) && !count.complete)
        warning_add(warnings, "no-rank-figures",
                    "%s cannot reach the work directory, so their CPU time and memory are "
                    "unknown; mount it where they run",
                    count.ranks ? "some ranks" : "the ranks");
    else if (count.ranks && count.ranks != observation->planned_ranks &&
             (observation->has_launcher || observation->sized))
        warning_add(warnings, "rank-count",
                    "%d rank%s ran where %d %s planned; check the launcher and its arguments",
                    count.ranks, count.ranks == 1 ? "" : "s", observation->planned_ranks,
                    observation->planned_ranks == 1 ? "was" : "were");
}

static void warn_of_placement(const struct observation *observation, json_object *warnings)
{
    const struct census *census = observation->census;
    if (census->crowding)
        warning_add(warnings, "shared-cores",
                    "%s, which slows them; use fewer ranks or threads, or check the binding",
                    census->crowding);
    if (census->sharing)
        warning_add(
            warnings, "shared-gpus",
            "%s; use fewer ranks per node, or check the launcher and which devices are visible",
            census->sharing);
    if (observation->ending->stragglers)
        warning_add(warnings, "stragglers",
                    "the command left processes running, which were killed; their work is in no "
                    "figure, so end it with `wait` if it should be");
}

void observe_metrics(const struct observation *observation, const struct findings *findings)
{
    const struct census *census = observation->census;
    double seconds = observation->ending->seconds;
    if (observe_untimed(observation)) {
        warning_add(findings->warnings, "stragglers", UNTIMED_ADVICE);
        return;
    }
    put_number(findings->metrics, "time", observe_round(seconds));
    warn_of_count(observation, findings->warnings);
    warn_of_placement(observation, findings->warnings);
    if (!all_reported(observation))
        return;
    put_number(findings->metrics, "cpu_time", observe_round(census->usage.cpu_time));
    put_number(findings->metrics, "max_rss", census->usage.max_rss);
    /* A command that starts the launcher itself may spend time on other things. */
    if (observation->has_launcher)
        put_number(findings->metrics, "launch_time",
                   observe_round(fmax(seconds - census->longest_time, 0)));
    if (!is_launched(observation) || census->own_launches > 1)
        return;
    double balance =
        load_balance(census->usage.cpu_time, census->longest_cpu_time, (size_t)census->ranks);
    if (isfinite(balance))
        put_number(findings->metrics, "load_balance", observe_round(balance));
}
