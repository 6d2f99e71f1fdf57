#include "loop/driver.h"

#include "campaign/clock.h"
#include "campaign/text.h"
#include "loop/log.h"
#include "loop/queue.h"
#include "store/jobs.h"

#include <math.h>
#include <stdlib.h>

enum { FIRST_RETRY_SECONDS = 1, LONGEST_RETRY_SECONDS = 60 };

static void step(uv_timer_t *timer)
{
    struct driver *driver = timer->data;
    struct engine *engine = driver->engine;
    if (driver->lane || engine->stopping)
        return;
    if (!driver->unsubmitted)
        lane_join(&engine->visits, driver);
    else if (driver->has_turn || driver->control_stale)
        lane_join(!driver->scheduler->allocates ? &engine->local_launches : &engine->launches,
                  driver);
}

void driver_wake(struct driver *driver, double seconds)
{
    uv_timer_start(&driver->timer, step, (uint64_t)ceil(seconds * 1000), 0);
}

static struct driver *turn_holder(const struct engine *engine, int64_t campaign)
{
    struct driver *driver = engine->drivers;
    while (driver && !(driver->campaign == campaign && driver->has_turn))
        driver = driver->next;
    return driver;
}

/* It goes round, so that a job which its partition keeps out does not keep out the others. */
static void pass_turn(struct driver *driver)
{
    if (!driver->has_turn)
        return;
    struct driver *first = NULL;
    struct driver *next = NULL;
    /* The list has the newest first. */
    for (struct driver *other = driver->engine->drivers; other; other = other->next) {
        if (other->campaign == driver->campaign && other->unsubmitted) {
            first = other;
            next = other->job > driver->job ? other : next;
        }
    }
    driver->has_turn = false;
    next = next ? next : first;
    if (!next)
        return;
    next->has_turn = true;
    next->retry_wait = driver->retry_wait;
    driver_wake(next, next->control_stale ? 0 : next->retry_wait);
}

void driver_start(struct engine *engine, const struct campaign *campaign, int job, bool fresh)
{
    struct driver *driver = xcalloc(1, sizeof *driver);
    *driver = (struct driver){
        .next = engine->drivers,
        .engine = engine,
        .scheduler = scheduler_find(campaign->scheduler),
        .campaign = campaign->id,
        .job = job,
        .directory = job_directory(campaign->directory, job),
        .since = clock_monotonic(),
        .unsubmitted = fresh,
        .has_turn = fresh && !turn_holder(engine, campaign->id),
        .control_stale = !fresh,
        .query_slot = -1,
    };
    engine->drivers = driver;
    engine->driver_count++;
    uv_timer_init(engine->loop, &driver->timer);
    driver->timer.data = driver;
    driver_wake(driver, 0);
}

static void free_driver(uv_handle_t *handle)
{
    struct driver *driver = handle->data;
    free(driver->directory);
    free(driver->complaint);
    free(driver->unanswered);
    free(driver->storage_fault);
    free(driver->key);
    free(driver);
}

void driver_close(struct driver *driver)
{
    struct driver **link = &driver->engine->drivers;
    while (*link != driver)
        link = &(*link)->next;
    *link = driver->next;
    driver->engine->driver_count--;
    uv_close((uv_handle_t *)&driver->timer, free_driver);
}

void driver_finish(struct driver *driver)
{
    locks_release(&driver->engine->locks, driver->campaign, driver->job);
    driver_close(driver);
    driver_recover(driver);
    pass_turn(driver);
    /* It may have made room under a submit limit. */
    struct driver *waiting = turn_holder(driver->engine, driver->campaign);
    if (waiting)
        driver_wake(waiting, 0);
    /* Older campaigns have first call on a back end that runs one job at a time. */
    if (!driver->scheduler->allocates)
        engine_advance(driver->engine, 0);
    engine_advance(driver->engine, driver->campaign);
}

void drivers_disturb(struct engine *engine, const struct campaign *campaign)
{
    for (struct driver *driver = engine->drivers; driver; driver = driver->next) {
        if (driver->campaign != campaign->id)
            continue;
        driver->control_stale = true;
        driver->since = clock_monotonic();
        driver_wake(driver, 0);
        /* Without waiting for a visit, which a stalled file system would hold up. */
        if (campaign->state == CAMPAIGN_CANCELLED)
            queue_cancel(driver);
    }
}

void driver_explain(const struct driver *driver, const char *reason, double expected_start)
{
    struct store *store = driver->engine->store;
    AUTO_JOB struct job_row job = {0};
    if (!store_job(store, driver->campaign, driver->job, &job))
        return;
    job.reason = reason;
    job.expected_start = expected_start;
    store_save_job(store, &job);
    store_touch_campaign(store, driver->campaign);
}

static void complain(struct driver *driver, const struct error *err, bool deferred)
{
    driver->deferred = deferred;
    driver->retry_wait =
        fmin(fmax(driver->retry_wait * 2, FIRST_RETRY_SECONDS), LONGEST_RETRY_SECONDS);
    if (string_equals(driver->complaint, err->message))
        return;
    log_line(LOG_WARNING, "campaign %lld, job %d: %s; will try again", (long long)driver->campaign,
             driver->job, err->message);
    free(driver->complaint);
    driver->complaint = xstrdup(err->message);
    /* A reason is only for show. */
    struct error ignored;
    store_begin(driver->engine->store, STORE_RECOVERABLE);
    driver_explain(driver, err->message, NAN);
    store_commit(driver->engine->store, &ignored);
}

void driver_stumble(struct driver *driver, const struct error *err)
{
    complain(driver, err, false);
    driver_wake(driver, driver->retry_wait);
}

void driver_defer(struct driver *driver, const struct error *err)
{
    complain(driver, err, true);
    pass_turn(driver);
}

void driver_recover(struct driver *driver)
{
    free(driver->complaint);
    driver->complaint = NULL;
    driver->retry_wait = 0;
}

void driver_submitted(struct driver *driver)
{
    driver->unsubmitted = false;
    driver->since = clock_monotonic();
    driver_recover(driver);
    pass_turn(driver);
    driver_wake(driver, 0);
}
