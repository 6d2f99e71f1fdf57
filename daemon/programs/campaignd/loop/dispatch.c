/* dispatch.c - decide a campaign's next jobs, within a transaction. */
#include "loop/engine.h"

#include "campaign/text.h"
#include "core/decisions/allotment.h"
#include "core/results/figures.h"
#include "loop/updates.h"
#include "stats/allocations.h"
#include "stats/stopping.h"
#include "store/builds.h"
#include "store/jobs.h"
#include "store/runs.h"

#include <math.h>

static struct demand demand_of(const struct configuration_rows *rows, bool on_budget)
{
    struct demand demand = {0};
    FOR_EACH (row, *rows) {
        int quota = progress_quota(&row->progress, row->rule, row->jobs, on_budget);
        bool ends_timings =
            row->state != PROGRESS_OPEN || quota == row->rule.raced + row->rule.runs;
        demand_add(&demand,
                   (struct need){.progress = row->progress,
                                 .quota = quota,
                                 .warmups = row->warmups,
                                 .surprised = row->goes_first || row->lost_jobs,
                                 .profiles = ends_timings && progress_owes_profiles(&row->progress),
                                 .spread = rule_allocations(row->rule) > 1,
                                 .later_jobs = ends_timings
                                                   ? 0
                                                   : rule_allocations(row->rule) - row->jobs - 1});
    }
    return demand;
}

static struct resource_request request_for(const struct settings *settings,
                                           const struct job_row *job, struct demand demand)
{
    struct resource_request request = settings->requests.items[job->group];
    if (!request.time)
        return request;
    /* A goal that is pursued within the job needs more than its present stage. */
    double limit = settings->goal.in_job ? request.time : allot_time(demand, request.time);
    request.time = fmin(limit, ceil(job->allowance / job->cores / 60) * 60);
    return request;
}

static bool dispatch_group(struct store *store, const struct campaign *campaign, int group,
                           struct budget_left *left, double now)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_waiting_configurations(store, campaign->id, group);
    if (!rows.count)
        return false;
    struct demand demand = demand_of(&rows, !isnan(left->core_seconds));
    AUTO_JOB struct job_row job = {.campaign = campaign->id,
                                   .group = group,
                                   .cores = rows.items[0].cores,
                                   .allowance = NAN,
                                   .created = now};
    if (!isnan(left->core_seconds)) {
        job.allowance = allot_budget(demand, job.cores, *left);
        left->core_seconds -= job.allowance;
        left->configurations -= demand.configurations;
    }
    if (job.allowance == 0)
        return false;
    AUTO_FREE char *token = random_token(24);
    job.key = arena_format(&job.arena, "campaignd-%s", token);
    job.request = request_for(&campaign->settings, &job, demand);
    store_add_job(store, &job);
    store_lease_group(store, campaign->id, group, job.id, campaign->settings.goal.in_job);
    store_lease_builds(store, campaign->id, job.id);
    return true;
}

static char *shortfall_of(struct store *store, const struct campaign *campaign,
                          const struct configuration_row *row)
{
    AUTO_SAMPLES struct samples samples =
        store_samples(store, campaign->id, row->position, campaign->settings.primary);
    int runs = row->progress.done - row->rule.raced;
    if (!runs)
        return xstrdup("the budget ran out before it could be measured afresh");
    samples_keep_after(&samples, row->rule.raced);
    struct side side = side_of(samples_measured(&samples),
                               figures_sampling(campaign->settings.goal.kind, row->rule));
    allocations_free(&side.allocations);
    if (isnan(side.median.low) && !isnan(side.summary.median.low))
        return xformat(
            "the budget ran out after %d runs in one allocation, too few for an interval", runs);
    if (isnan(side.median.low))
        return xformat("the budget ran out after %d run%s, too few for an interval", runs,
                       runs == 1 ? "" : "s");
    return xformat("the budget ran out after %d runs, at a precision of %.2g%%", runs,
                   100 * stopping_precision(side.median, samples.tick));
}

static void starve(struct store *store, const struct campaign *campaign)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    FOR_EACH (row, rows) {
        if (!progress_needs_runs(row->state))
            continue;
        bool timed = row->state == PROGRESS_PROFILING;
        row->starved = true;
        row->state = row->progress.done ? PROGRESS_DONE : PROGRESS_GIVEN_UP;
        if (timed) {
            store_add_warning(store, campaign->id, row->position, "budget",
                              "the budget ran out before its profiled runs were done");
        } else if (row->state == PROGRESS_DONE) {
            AUTO_FREE char *message = shortfall_of(store, campaign, row);
            store_add_warning(store, campaign->id, row->position, "budget", message);
        } else {
            configuration_blame(
                row, "the budget does not reach to a run of it; raise it with extend --core-hours",
                NULL, 0);
        }
        save_configuration(store, campaign->id, row);
    }
}

/* The first group after `group` that has work, and whose result files are free; or -1. */
static int next_group(struct store *store, struct locks *locks, int64_t campaign, int group)
{
    while ((group = store_waiting_group(store, campaign, group)) >= 0 &&
           locks_hold_back(locks, campaign, group)) {
        /* Usually all share the file, and each question to the store reads many rows. */
        while (locks_hold_back(locks, campaign, group + 1))
            group++;
    }
    return group;
}

int dispatch_jobs(struct store *store, struct locks *locks, const struct campaign *campaign,
                  struct workload workload, int room, double now)
{
    struct budget_left left = {campaign->settings.budget * 3600, workload.waiting,
                               workload.open - workload.waiting};
    if (!isnan(left.core_seconds))
        left.core_seconds -= store_spending(store, campaign->id, now).committed;
    int planned = 0;
    for (int group = -1;
         planned < room && (group = next_group(store, locks, campaign->id, group)) >= 0;) {
        if (!dispatch_group(store, campaign, group, &left, now))
            continue;
        locks_take(locks, campaign->id, store_last_job(store, campaign->id), group);
        planned++;
    }
    if (room && !planned && workload.waiting && !workload.active_jobs &&
        !isnan(left.core_seconds) && !locks_is_waiting(locks, campaign->id))
        starve(store, campaign);
    return planned;
}
