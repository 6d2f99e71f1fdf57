#include "core/decisions/progress.h"

#include "stats/allocations.h"
#include "stats/stopping.h"

#include <math.h>

static void record_profiled(struct progress *progress, enum run_outcome outcome)
{
    progress->profiled += outcome == RUN_OK;
    if (outcome != RUN_INTERRUPTED)
        progress->profile_failures = outcome == RUN_OK       ? 0
                                     : outcome == RUN_FAILED ? progress->profile_failures + 1
                                                             : PROFILE_FAILURES_IN_A_ROW;
}

bool progress_owes_profiles(const struct progress *progress)
{
    return progress->profiled < progress->profiles &&
           progress->profile_failures < PROFILE_FAILURES_IN_A_ROW;
}

bool progress_needs_runs(enum progress_state state)
{
    return state == PROGRESS_OPEN || state == PROGRESS_PROFILING;
}

bool progress_has_timings(enum progress_state state)
{
    return state == PROGRESS_PROFILING || state == PROGRESS_DONE;
}

void progress_add_run(struct progress *progress, enum run_kind kind, enum run_outcome outcome,
                      double seconds)
{
    if (kind == RUN_PROFILED) {
        record_profiled(progress, outcome);
        return;
    }
    progress->longest = fmax(progress->longest, seconds);
    if (outcome == RUN_FAILED || outcome == RUN_TIMEOUT)
        progress->failures++;
    if (kind != RUN_TIMED)
        return;
    if (outcome == RUN_OK) {
        progress->done++;
        progress->attempt = 1;
        progress->failures = 0;
    } else {
        progress->attempt++;
    }
}

void progress_give_up(struct progress *progress)
{
    if (progress->failures < FAILURES_IN_A_ROW)
        progress->failures = FAILURES_IN_A_ROW;
}

enum progress_state progress_judge(const struct progress *progress, struct rule rule,
                                   const double *samples, double tick)
{
    int counted = progress->done - rule.raced;
    if (counted >= rule.runs ||
        (rule.precision > 0 && !rule.spread && counted > 0 &&
         stopping_reached(samples + rule.raced, (size_t)counted, tick, rule.precision)))
        return progress_owes_profiles(progress) ? PROGRESS_PROFILING : PROGRESS_DONE;
    return progress->failures >= FAILURES_IN_A_ROW ? PROGRESS_GIVEN_UP : PROGRESS_OPEN;
}

int rule_allocations(struct rule rule)
{
    return rule.spread && rule.runs >= FEWEST_IN_ALLOCATION * rule.spread ? rule.spread : 1;
}

static int divided_up(int runs, int parts)
{
    return (runs + parts - 1) / parts;
}

/* Where an allocation of an adaptive spread ends: the first such number of runs above `counted`.
 * Those that only average out noise grow by a third, since each waits in the queue. */
static int allocation_end(struct rule rule, int counted)
{
    int each = (int)fmax(RUNS_PER_ALLOCATION, divided_up(STOPPING_FIRST_LOOK, rule.spread));
    if (rule.spread >= ENOUGH_ALLOCATIONS || counted < each * rule.spread)
        return each * divided_up(counted + 1, each);
    int end = each * rule.spread;
    while (end <= counted)
        end += divided_up(end, 3);
    return end;
}

int progress_expected(const struct progress *progress, struct rule rule)
{
    int counted = progress->done - rule.raced;
    int look = 0;
    if (rule.precision > 0 && rule.spread)
        look = allocation_end(rule, (int)fmax(counted, allocation_end(rule, 0) * rule.spread - 1));
    else if (rule.precision > 0)
        look = (int)look_ahead((size_t)counted).n;
    return rule.raced + (look && look < rule.runs ? look : rule.runs);
}

/* The runs of a fixed number that go into the next allocation. */
static int fixed_share(struct rule rule, int counted, int jobs)
{
    int most = divided_up(rule.runs, rule.spread);
    if (jobs < rule.spread)
        return (int)fmin(most, divided_up(rule.runs - counted, rule.spread - jobs));
    /* An extension narrows the interval by its allocations, so it gets several as well. */
    return (int)fmin(most, fmax(divided_up(counted, jobs), divided_up(most, 2)));
}

int progress_quota(const struct progress *progress, struct rule rule, int jobs, bool on_budget)
{
    if (rule_allocations(rule) == 1)
        return rule.raced + rule.runs;
    int counted = progress->done - rule.raced;
    int quota = rule.precision > 0 ? allocation_end(rule, counted + FEWEST_IN_ALLOCATION - 1)
                                   : counted + fixed_share(rule, counted, jobs);
    /* A budget can be divided among the allocations only once the cost of a run is known. */
    if (on_budget && !progress->done)
        quota = (int)fmin(quota, RUNS_PER_ALLOCATION);
    int reserved = FEWEST_IN_ALLOCATION * (rule.spread - jobs - 1);
    quota = (int)fmax(fmin(quota, rule.runs - reserved), counted + FEWEST_IN_ALLOCATION);
    return rule.raced + (rule.runs - quota < FEWEST_IN_ALLOCATION ? rule.runs : quota);
}
