/* observe.c - judge what a run's command did. */
#include "agent/run/active_run.h"

#include "reading/kept.h"
#include "stats/summary.h"

#include <math.h>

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

static void observe_details(const struct observation *seen, struct run_details *details)
{
    const struct rank_records *records = seen->records;
    int ranks = seen->ranks;
    if (ranks != seen->planned_ranks)
        details->planned_ranks = seen->planned_ranks;
    /* Without a launcher, any further ranks are of the command's own making. */
    bool counted = seen->launched ? ranks && records->started.count && !records->has_unwrapped
                                  : records->ranks == ranks;
    if (counted)
        details->ranks = ranks;
    if (seen->own_launcher && seen->count.fewest < ranks)
        details->smallest_launch = seen->count.fewest;
    details->nodes = records->nodes;
    if (counted && records->own_launches <= 1)
        details->cpu_masks = list_of(records->masks, records->arena);
    details->gpus = list_of(records->gpus, records->arena);
    if (!seen->all_reported)
        return;
    details->context_switches = records->usage.context_switches;
    details->preemptions = records->usage.preemptions;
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

/* Unless `is_timely`, the command took longer than if its ranks' statuses had been accepted. */
static void observe_metrics(const struct observation *seen, bool is_timely,
                            struct findings *findings)
{
    const struct rank_records *records = seen->records;
    double seconds = seen->ending->seconds;
    if (seen->untimed) {
        findings_warn(findings, "stragglers", UNTIMED_ADVICE);
        return;
    }
    if (is_timely)
        findings_set(findings, "time", observe_round(seconds));
    warn_of_count(seen, findings);
    warn_of_placement(seen, findings);
    if (!seen->all_reported)
        return;
    findings_set(findings, "cpu_time", observe_round(records->usage.cpu_time));
    findings_set(findings, "max_rss", records->usage.max_rss);
    /* A command that starts the launcher itself may spend time on other things. */
    if (seen->has_launcher && is_timely)
        findings_set(findings, "launch_time",
                     observe_round(fmax(seconds - records->longest_time, 0)));
    if (!seen->launched || records->own_launches > 1)
        return;
    double balance =
        load_balance(records->usage.cpu_time, records->longest_cpu_time, (size_t)records->ranks);
    if (isfinite(balance))
        findings_set(findings, "load_balance", observe_round(balance));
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
    struct run *record = &run->record;
    run_extend_output(run);
    struct exit_report report = status_review(run);
    if (run->ending.kind != ENDED_UNSTARTED) {
        status_record(run, &report, &record->details);
        observe_details(&seen, &record->details);
    }
    /* The ranks of a launcher in the background were killed by us. */
    bool lost_ranks = run->ending.untimed && run->ranks.started.count;
    struct ending ending = run->ending;
    ending.status = report.status;
    if (run_conclude(run, "the command", lost_ranks ? UNTIMED_ADVICE : report.failure, &ending))
        record->sound = !started_late(run, &seen);
    else
        record->sound = record->outcome == RUN_FAILED && report.ended_freely && !seen.untimed &&
                        !run->job->outage_since;
    if (ending.kind == ENDED_BY_ITSELF && !record->details.signal &&
        record->outcome != RUN_INTERRUPTED)
        observe_metrics(&seen, !(record->sound && report.was_aborted), &run->findings);
    run->lease->binding_checked |= record->outcome == RUN_OK;
    run->is_untimed = seen.untimed;
    run->evidence = (struct run_evidence){
        run->output, run->errors, .ranks = seen.ranks,
        .launched = kept_launched(run->recipe->spec, &record->details),
        .exit_status = kept_status(&run->recipe->spec->expect, &record->details)};
    /* Its status has been judged, as far as a profiler lets it be seen. */
    if (run->profiled_command && run->recipe->spec->expect.status.count)
        run->evidence.exit_status = (int)run->recipe->spec->expect.status.items[0];
}
