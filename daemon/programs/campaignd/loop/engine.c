#include "loop/engine.h"

#include "campaign/units.h"
#include "loop/driver.h"
#include "loop/goals.h"
#include "loop/misses.h"
#include "store/configurations.h"

#include <math.h>
#include <stdlib.h>

enum { RETRY_SECONDS = 2 };

int64_t engine_occupant(const struct engine *engine, const char *name)
{
    const struct scheduler *scheduler = scheduler_find(name);
    if (!scheduler || scheduler->allocates)
        return 0;
    for (const struct driver *driver = engine->drivers; driver; driver = driver->next)
        if (driver->queue->scheduler == scheduler)
            return driver->campaign;
    return 0;
}

/* Records the jobs that may start now, and returns their number. `workload` follows. */
static int plan_jobs(struct engine *engine, const struct campaign *campaign,
                     struct workload *workload)
{
    struct store *store = engine->store;
    int max_jobs = campaign->settings.max_jobs ? campaign->settings.max_jobs : 1;
    if (!scheduler_allocates(campaign->scheduler))
        max_jobs = !engine_occupant(engine, campaign->scheduler);
    int room = campaign_job_room(campaign->state, *workload, max_jobs);
    /* One that also has to wait for room keeps its place in line. */
    if (room || campaign->state >= CAMPAIGN_PAUSED || workload->stopped)
        locks_stop_waiting(&engine->locks, campaign->id);
    if (room && workload->waiting)
        locks_load(&engine->locks, store, campaign);
    int planned =
        dispatch_jobs(store, &engine->locks, campaign, *workload, room, engine->platform->now());
    if (!planned && !isnan(campaign->settings.budget))
        *workload = store_workload(store, campaign->id);
    return planned;
}

/* What a failed transaction planned does not exist, and what it read may be incomplete. */
static void forget_plans(struct engine *engine, int64_t campaign, int last_job, int planned)
{
    for (int i = 1; i <= planned; i++)
        locks_release(&engine->locks, campaign, last_job + i);
    locks_stop_waiting(&engine->locks, campaign);
    locks_unload(&engine->locks, campaign);
}

static int advance(struct engine *engine, int64_t id, struct error *err)
{
    struct store *store = engine->store;
    AUTO_CAMPAIGN struct campaign campaign = {0};
    engine->platform->begin(store, STORE_DURABLE);
    if (!store_campaign(store, id, &campaign) || !scheduler_find(campaign.scheduler) ||
        goals_are_growing(engine, id))
        return engine->platform->commit(store, err);
    struct workload workload = store_workload(store, id);
    bool between_stages = campaign.settings.goal.kind && !campaign_has_ended(campaign.state) &&
                          !workload.open && !workload.active_jobs && !workload.starved &&
                          !workload.stopped;
    if (between_stages && goals_open_next_stage(engine, &campaign))
        workload = store_workload(store, id);
    if (goals_are_growing(engine, id))
        return engine->platform->commit(store, err);
    enum campaign_state before = campaign.state;
    int last_job = store_last_job(store, id);
    int planned = plan_jobs(engine, &campaign, &workload);
    campaign_conclude(&campaign, workload, engine->platform->now());
    if (workload.stopped && campaign.state != before)
        campaign.reason = arena_keep(&campaign.arena, misses_explain(store, &campaign, true));
    if (planned || campaign.state != before)
        store_save_campaign(store, &campaign);
    if (engine->platform->commit(store, err) < 0) {
        forget_plans(engine, id, last_job, planned);
        return -1;
    }

    for (int i = 1; i <= planned; i++)
        driver_start(engine, &campaign, last_job + i, true);
    if (campaign.state != before)
        engine->platform->log(LOG_INFO, "campaign %lld (%s): %s", (long long)id,
                              campaign.experiment, campaign_state_names[campaign.state]);
    if (!campaign_has_ended(campaign.state) || workload.active_jobs)
        return 0;
    locks_unload(&engine->locks, id);
    if (engine->on_quiet)
        engine->on_quiet(engine->listener, id);
    notify_next(engine);
    return 0;
}

static int advance_all(struct engine *engine, struct error *err)
{
    for (int64_t id = 0;;) {
        engine->platform->begin(engine->store, STORE_RECOVERABLE);
        id = store_next_going_campaign(engine->store, id);
        if (engine->platform->commit(engine->store, err) < 0 ||
            (id && advance(engine, id, err) < 0))
            return -1;
        if (!id)
            break;
    }
    /* What one campaign gave up on the way was only kept from younger ones. */
    engine->locks.freed = false;
    return 0;
}

void engine_advance(struct engine *engine, int64_t campaign)
{
    struct error err;
    if (engine->stopping)
        return;
    int outcome = campaign ? advance(engine, campaign, &err) : 0;
    if (outcome == 0 && (!campaign || engine->locks.freed))
        outcome = advance_all(engine, &err);
    if (outcome == 0 && !campaign && engine->fault) {
        engine->platform->log(LOG_INFO, "jobs can be planned again");
        free(engine->fault);
        engine->fault = NULL;
    }
    if (outcome == 0)
        return;
    if (!engine->fault)
        engine->platform->log(LOG_ERR, "cannot plan jobs, and will try again: %s", err.message);
    free(engine->fault);
    engine->fault = xstrdup(err.message);
    engine->platform->timer_start(engine->retry, RETRY_SECONDS);
}

/* ---- Trouble ---- */

/* Seconds. A visit takes milliseconds, and a submission to a busy controller some seconds. */
enum { STALLED_VISIT = 3, STALLED_LAUNCH = 15 };

static char *describe_stall(const struct driver *driver)
{
    double seconds =
        driver->busy_since ? floor(driver->engine->platform->monotonic() - driver->busy_since) : 0;
    bool submits = job_is_unsubmitted(&driver->life);
    if (seconds < (submits ? STALLED_LAUNCH : STALLED_VISIT))
        return NULL;
    return xformat("%s%s has not answered for %s; work goes on once it does",
                   submits ? "the scheduler or the file system of " : "the file system of ",
                   driver->directory, format_duration(seconds).text);
}

static char *describe_driver(const struct driver *driver)
{
    char *stall = describe_stall(driver);
    if (stall)
        return stall;
    if (driver->life.setback == SETBACK_FAULT)
        return xformat("job %d is held up, and goes on once this is put right: %s", driver->job,
                       driver->complaint);
    return xstrdup(driver->queue->fault);
}

static bool is_in_line(const struct driver *driver)
{
    return driver->lane && !driver->busy_since;
}

char *trouble_describe(const struct engine *engine, int64_t campaign)
{
    if (engine->fault)
        return xformat("no job can be planned until this is put right: %s", engine->fault);
    char *trouble = NULL;
    const struct lane *lane = NULL;
    for (const struct driver *driver = engine->drivers; driver && !trouble; driver = driver->next) {
        if (campaign && driver->campaign != campaign)
            continue;
        trouble = describe_driver(driver);
        lane = is_in_line(driver) ? driver->lane : lane;
    }
    /* Its jobs may be in line behind those of others. */
    for (const struct driver *driver = engine->drivers; driver && !trouble && lane;
         driver = driver->next)
        trouble = driver->lane == lane ? describe_stall(driver) : NULL;
    return trouble;
}
