#include "loop/startup.h"

#include "loop/commands.h"
#include "loop/driver.h"
#include "loop/engine.h"

#include <stdlib.h>

/* Enough that a few stuck files leave room for the rest; few enough to be kind to a controller. */
enum { VISITS_AT_ONCE = 16, LAUNCHES_AT_ONCE = 4 };

static void lane_open(struct lane *lane, int width, void (*begin)(struct driver *driver))
{
    *lane = (struct lane){.room = width, .begin = begin};
    TAILQ_INIT(&lane->waiting);
}

static int adopt_jobs(struct engine *engine, struct error *err)
{
    struct store *store = engine->store;
    engine->platform->begin(store, STORE_RECOVERABLE);
    for (int64_t id = 0; (id = store_next_campaign_with_jobs(store, id));) {
        AUTO_CAMPAIGN struct campaign campaign = {0};
        if (!store_campaign(store, id, &campaign) || !scheduler_find(campaign.scheduler))
            continue;
        locks_load(&engine->locks, store, &campaign);
        for (int job = 0; (job = store_next_active_job(store, id, job));) {
            engine->platform->log(LOG_INFO, "campaign %lld: taking up job %d again", (long long)id,
                                  job);
            AUTO_JOB struct job_row row = {0};
            if (store_job(store, id, job, &row))
                locks_take(&engine->locks, id, job, row.group);
            driver_start(engine, &campaign, job, false);
        }
    }
    return engine->platform->commit(store, err);
}

static void retry(void *engine)
{
    engine_advance(engine, 0);
}

int engine_start(struct engine *engine, struct error *err)
{
    engine->workers.loop = engine->loop;
    engine->retry = engine->platform->timer_open(engine->loop, retry, engine);
    engine->on_growth = commands_grow;
    queues_open(engine);
    lane_open(&engine->visits, VISITS_AT_ONCE, visit_begin);
    lane_open(&engine->launches, LAUNCHES_AT_ONCE, launch_begin);
    lane_open(&engine->local_launches, 1, launch_begin);
    if (adopt_jobs(engine, err) < 0)
        return -1;
    engine_advance(engine, 0);
    notify_next(engine);
    return 0;
}

void engine_stop(struct engine *engine)
{
    engine->stopping = true;
}

void engine_close(struct engine *engine)
{
    while (engine->drivers)
        driver_close(engine->drivers);
    queues_close(engine);
    locks_close(&engine->locks);
    table_free(&engine->growing);
    table_free(&engine->rereads);
    free(engine->fault);
    engine->platform->timer_close(engine->retry);
}
