#include "loop/queue.h"

#include "campaign/clock.h"
#include "campaign/text.h"
#include "loop/log.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* After a change, queries start at this fraction of the back end's slowest pace, and each then
 * waits twice as long: for Slurm, nine queries in the first minute. */
static const double quickest_fraction = 1.0 / 256;

/* A controller that wakes up takes a submission and our query in any order. */
static const double arrival_seconds = 1;

struct queue {
    struct queue *next;
    struct engine *engine;
    const struct scheduler *scheduler;
    uv_timer_t timer;
    double interval;
    bool busy;
    char *fault; /* of the last query */

    /* The query under way. */
    struct job_status *jobs;
    size_t count;
    struct strings texts;
    bool cancels, cancelled, answered;
    struct error error;
};

static void query(uv_timer_t *timer);

static void hurry(struct queue *queue)
{
    queue->interval = queue->scheduler->daemon->slowest_query * quickest_fraction;
    uint64_t soon = (uint64_t)(queue->interval * 1000);
    if (!uv_is_active((uv_handle_t *)&queue->timer) || uv_timer_get_due_in(&queue->timer) > soon)
        uv_timer_start(&queue->timer, query, soon, 0);
}

static void ask(void *data)
{
    struct queue *queue = data;
    struct error err;
    queue->cancelled =
        !queue->cancels || queue->scheduler->daemon->cancel(queue->scheduler, queue->jobs,
                                                            queue->count, &queue->error) == 0;
    queue->answered =
        queue->scheduler->daemon->query(queue->scheduler, queue->jobs, queue->count, &err) == 0;
    if (!queue->answered)
        queue->error = err;
}

static bool is_gone(struct driver *driver)
{
    const struct job_status *status = &driver->status;
    if (status->presence != PRESENCE_ABSENT || *status->id || !driver->scheduler->allocates)
        return status->presence == PRESENCE_ABSENT || status->presence == PRESENCE_ENDED;
    if (!driver->missing_since)
        driver->missing_since = clock_monotonic();
    return clock_monotonic() - driver->missing_since >= arrival_seconds;
}

static bool reads_the_same(const struct job_status *a, const struct job_status *b)
{
    return string_equals(a->reason, b->reason) &&
           (a->expected_start == b->expected_start ||
            (isnan(a->expected_start) && isnan(b->expected_start)));
}

static void tell_driver(struct queue *queue, struct driver *driver, const struct job_status *status)
{
    bool pending = status->presence == PRESENCE_PENDING;
    bool changed = status->presence != driver->status.presence ||
                   !string_equals(status->id, driver->status.id);
    bool news = changed || !reads_the_same(status, &driver->status);
    driver->status = *status;
    driver->status.key = driver->status.directory = NULL;
    /* A controller that crashes may forget a cancellation. */
    driver->cancel_sent =
        !pending && (driver->cancel_sent || (status->unwanted && queue->cancelled));
    /* Its claim is taken, so a second start would do nothing. */
    driver->requeued = driver->requeued || (pending && driver->had_started);
    driver->unwanted = driver->unwanted || driver->requeued;
    if (is_gone(driver)) {
        driver->gone_since = clock_monotonic();
        changed = true;
    } else if (driver->unwanted && !driver->cancel_sent && *status->id && !status->unwanted) {
        hurry(queue);
    } else if (news && !driver->complaint) {
        driver_explain(driver, *status->reason ? status->reason : NULL, status->expected_start);
    }
    if (changed) {
        driver->since = clock_monotonic();
        driver_wake(driver, 0);
    }
}

static void note_fault(struct queue *queue)
{
    const char *fault = queue->answered && queue->cancelled ? NULL : queue->error.message;
    if (!fault != !queue->fault)
        log_line(fault ? LOG_WARNING : LOG_INFO, "%s: %s", queue->scheduler->name,
                 fault ? fault : "it answers again");
    free(queue->fault);
    queue->fault = xstrdup(fault);
}

static void hear(void *data)
{
    struct queue *queue = data;
    note_fault(queue);
    store_begin(queue->engine->store, STORE_RECOVERABLE);
    for (struct driver *driver = queue->engine->drivers; driver; driver = driver->next) {
        if (driver->scheduler != queue->scheduler || driver->query_slot < 0)
            continue;
        if (queue->answered)
            tell_driver(queue, driver, &queue->jobs[driver->query_slot]);
        driver->query_failed = !queue->answered && driver->journal_ended;
        driver->query_slot = -1;
    }
    /* Only reasons were written, which are for show. */
    struct error ignored;
    store_commit(queue->engine->store, &ignored);
    free(queue->jobs);
    strings_free(&queue->texts);
    queue->busy = false;
    uv_timer_start(&queue->timer, query, (uint64_t)(queue->interval * 1000), 0);
}

static const char *keep_text(struct queue *queue, const char *text)
{
    strings_add(&queue->texts, text);
    return queue->texts.items[queue->texts.count - 1];
}

static void query(uv_timer_t *timer)
{
    struct queue *queue = timer->data;
    if (queue->busy || queue->engine->stopping)
        return;
    queue->jobs = NULL;
    queue->count = 0;
    queue->cancels = false;
    for (struct driver *driver = queue->engine->drivers; driver; driver = driver->next) {
        if (driver->scheduler != queue->scheduler || !driver->key || driver->gone_since)
            continue;
        queue->jobs = xgrow(queue->jobs, queue->count, sizeof *queue->jobs);
        struct job_status *status = &queue->jobs[queue->count];
        status->key = keep_text(queue, driver->key);
        status->directory = keep_text(queue, driver->directory);
        snprintf(status->id, sizeof status->id, "%s", driver->status.id);
        status->unwanted = driver->unwanted && !driver->cancel_sent && *status->id;
        queue->cancels = queue->cancels || status->unwanted;
        driver->had_started = driver->claimant == CLAIMANT_AGENT;
        driver->query_slot = (int)queue->count++;
    }
    if (queue->count == 0) {
        free(queue->fault);
        queue->fault = NULL;
        return;
    }
    queue->busy = true;
    queue->interval = fmin(queue->interval * 2, queue->scheduler->daemon->slowest_query);
    workers_run(&queue->engine->workers, ask, hear, queue);
}

static struct queue *find_queue(const struct driver *driver)
{
    struct queue *queue = driver->engine->queues;
    while (queue && queue->scheduler != driver->scheduler)
        queue = queue->next;
    return queue;
}

static struct queue *queue_of(const struct driver *driver)
{
    struct engine *engine = driver->engine;
    struct queue *queue = find_queue(driver);
    if (queue)
        return queue;
    queue = xcalloc(1, sizeof *queue);
    *queue =
        (struct queue){.next = engine->queues, .engine = engine, .scheduler = driver->scheduler};
    uv_timer_init(engine->loop, &queue->timer);
    queue->timer.data = engine->queues = queue;
    return queue;
}

void queue_watch(struct driver *driver, const struct job_row *job)
{
    if (!driver->key)
        driver->key = xstrdup(job->key);
    if (*job->scheduler_id)
        snprintf(driver->status.id, sizeof driver->status.id, "%s", job->scheduler_id);
    hurry(queue_of(driver));
}

void queue_cancel(struct driver *driver)
{
    if (!driver->unwanted)
        hurry(queue_of(driver));
    driver->unwanted = true;
}

const char *queue_fault(const struct driver *driver)
{
    const struct queue *queue = find_queue(driver);
    return queue ? queue->fault : NULL;
}

static void free_queue(uv_handle_t *handle)
{
    struct queue *queue = handle->data;
    free(queue->fault);
    free(queue);
}

void queues_close(struct engine *engine)
{
    for (; engine->queues; engine->queues = engine->queues->next)
        uv_close((uv_handle_t *)&engine->queues->timer, free_queue);
}
