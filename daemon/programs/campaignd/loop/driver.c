#include "loop/driver.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* After a change, queries start at this fraction of the scheduler's slowest pace, and each then
 * waits twice as long: at a slowest pace of 30 s, nine queries in the first minute. */
static const double quickest_fraction = 1.0 / 256;

/* ---- Lanes ---- */

static struct lane *lane_for(const struct driver *driver)
{
    struct engine *engine = driver->engine;
    if (!job_is_unsubmitted(&driver->life))
        return &engine->visits;
    return driver->queue->scheduler->allocates ? &engine->launches : &engine->local_launches;
}

static void admit(struct lane *lane)
{
    for (struct driver *driver;
         lane->room && (driver = TAILQ_FIRST(&lane->waiting)) && !driver->engine->stopping;) {
        TAILQ_REMOVE(&lane->waiting, driver, place);
        driver->lane = NULL;
        lane->begin(driver);
    }
}

void driver_occupy_lane(struct driver *driver, void (*work)(void *data), void (*done)(void *data),
                        void *data)
{
    struct engine *engine = driver->engine;
    driver->lane = lane_for(driver);
    assert(driver->lane->room > 0);
    driver->lane->room--;
    driver->busy_since = engine->platform->monotonic();
    engine->platform->run(&engine->workers, work, done, data);
}

void driver_leave_lane(struct driver *driver)
{
    struct lane *lane = driver->lane;
    driver->lane = NULL;
    driver->busy_since = 0;
    lane->room++;
    admit(lane);
}

/* ---- Effects ---- */

void queue_ask_in(struct queue *queue, double seconds)
{
    queue->due = queue->engine->platform->monotonic() + seconds;
    queue->engine->platform->timer_start(queue->timer, seconds);
}

static void hurry(struct queue *queue, double now)
{
    queue->interval = queue->scheduler->daemon->slowest_query * quickest_fraction;
    if (queue->due > now + queue->interval)
        queue_ask_in(queue, queue->interval);
}

static void explain(const struct driver *driver, const char *reason, double expected_start)
{
    struct store *store = driver->engine->store;
    AUTO_JOB struct job_row job = {0};
    if (!store_job(store, driver->campaign, driver->job, &job))
        return;
    job.reason = reason && *reason ? reason : NULL;
    job.expected_start = expected_start;
    store_save_job(store, &job);
    store_touch_campaign(store, driver->campaign);
}

static void complain(struct driver *driver, const char *message)
{
    const struct platform *platform = driver->engine->platform;
    if (string_equals(driver->complaint, message))
        return;
    platform->log(LOG_WARNING, "campaign %lld, job %d: %s; will try again",
                  (long long)driver->campaign, driver->job, message);
    free(driver->complaint);
    driver->complaint = xstrdup(message);
    /* A reason is only for show. */
    struct error ignored;
    platform->begin(driver->engine->store, STORE_RECOVERABLE);
    explain(driver, message, NAN);
    platform->commit(driver->engine->store, &ignored);
}

/* It goes round, so that a job which its partition keeps out does not keep out the others. */
static void pass_turn(const struct driver *driver)
{
    struct driver *first = NULL;
    struct driver *next = NULL;
    /* The list has the newest first. */
    for (struct driver *other = driver->engine->drivers; other; other = other->next) {
        if (other->campaign == driver->campaign && job_is_unsubmitted(&other->life)) {
            first = other;
            next = other->job > driver->job ? other : next;
        }
    }
    if (first)
        driver_feed(next ? next : first,
                    (struct job_event){EVENT_TURN, .retry_wait = driver->life.retry_wait});
}

struct job_effects driver_feed(struct driver *driver, struct job_event event)
{
    const struct platform *platform = driver->engine->platform;
    event.now = platform->monotonic();
    event.followed = driver->engine->driver_count;
    struct job_effects effects = job_step(&driver->life, &event, &driver->arena);
    if (driver->life.setback == SETBACK_NONE) {
        free(driver->complaint);
        driver->complaint = NULL;
    }
    if (effects.actions & DO_COMPLAIN)
        complain(driver, event.error);
    if (effects.actions & DO_SHOW_STATUS)
        explain(driver, driver->life.status.reason, driver->life.status.expected_start);
    if (effects.actions & DO_QUERY)
        hurry(driver->queue, event.now);
    if (effects.actions & DO_PASS_TURN)
        pass_turn(driver);
    if (!isnan(effects.wake))
        platform->timer_start(driver->timer, effects.wake);
    return effects;
}

void drivers_disturb(struct engine *engine, const struct campaign *campaign)
{
    struct job_event order = {EVENT_ORDER, .cancels = campaign->state == CAMPAIGN_CANCELLED};
    for (struct driver *driver = engine->drivers; driver; driver = driver->next)
        if (driver->campaign == campaign->id)
            driver_feed(driver, order);
}

/* ---- Transactions ---- */

bool driver_begin(struct driver *driver, enum durability durability, struct job_row *job)
{
    struct store *store = driver->engine->store;
    driver->engine->platform->begin(store, durability);
    if (store_job(store, driver->campaign, driver->job, job)) {
        driver->key = driver->key ? driver->key : arena_text(&driver->arena, job->key);
        return true;
    }
    struct error err = {ERROR_SYSTEM, "the job is missing from the database"};
    store_abort(store, &err);
    driver_feed(driver, (struct job_event){EVENT_FAILURE, .error = err.message});
    return false;
}

bool driver_commit(struct driver *driver)
{
    struct error err;
    if (driver->engine->platform->commit(driver->engine->store, &err) == 0)
        return true;
    driver_feed(driver, (struct job_event){EVENT_FAILURE, .error = err.message});
    return false;
}

/* ---- Drivers ---- */

/* A driver that is in a lane has its timer set again when it leaves. */
static void wake(void *data)
{
    struct driver *driver = data;
    if (driver->lane || driver->engine->stopping ||
        !(driver_feed(driver, (struct job_event){.kind = EVENT_TIMER}).actions &
          (DO_LAUNCH | DO_VISIT)))
        return;
    driver->lane = lane_for(driver);
    TAILQ_INSERT_TAIL(&driver->lane->waiting, driver, place);
    admit(driver->lane);
}

static struct driver *turn_holder(const struct engine *engine, int64_t campaign)
{
    struct driver *driver = engine->drivers;
    while (driver && !(driver->campaign == campaign && driver->life.phase == PHASE_SUBMITTING))
        driver = driver->next;
    return driver;
}

void driver_start(struct engine *engine, const struct campaign *campaign, int job, bool fresh)
{
    struct queue *queue = engine->queues;
    while (!string_equals(queue->scheduler->name, campaign->scheduler))
        queue = queue->next;
    enum job_phase phase = !fresh                              ? PHASE_ADOPTED
                           : turn_holder(engine, campaign->id) ? PHASE_WAITING
                                                               : PHASE_SUBMITTING;
    struct driver *driver = xcalloc(1, sizeof *driver);
    *driver = (struct driver){
        .next = engine->drivers,
        .engine = engine,
        .queue = queue,
        .campaign = campaign->id,
        .job = job,
        .life = job_begin(queue->scheduler, phase, engine->platform->monotonic()),
        .timer = engine->platform->timer_open(engine->loop, wake, driver),
        .query_slot = -1,
    };
    driver->directory = arena_keep(&driver->arena, job_directory(campaign->directory, job));
    engine->drivers = driver;
    engine->driver_count++;
    engine->platform->timer_start(driver->timer, 0);
}

void driver_close(struct driver *driver)
{
    struct engine *engine = driver->engine;
    struct driver **link = &engine->drivers;
    while (*link != driver)
        link = &(*link)->next;
    *link = driver->next;
    engine->driver_count--;
    struct driver *waiting = engine->stopping ? NULL : turn_holder(engine, driver->campaign);
    if (waiting)
        engine->platform->timer_start(waiting->timer, 0);
    engine->platform->timer_close(driver->timer);
    arena_free(&driver->arena);
    free(driver->complaint);
    free(driver);
}
