/* queue.c - ask each scheduler about all its jobs at once, less often while nothing changes. */
#include "loop/driver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct queue_query {
    struct queue *queue;
    struct arena arena; /* a driver may end before the answer comes */
    LIST_OF(job_status_list, struct job_status) jobs;
    LIST_OF(start_list, bool) started; /* by job */
    bool cancels, cancelled, answered;
    struct error error;
};

static void ask(void *data)
{
    struct queue_query *query = data;
    const struct scheduler *scheduler = query->queue->scheduler;
    struct job_status_list jobs = query->jobs;
    struct error err;
    query->cancelled = !query->cancels || scheduler->daemon->cancel(scheduler, jobs.items,
                                                                    jobs.count, &query->error) == 0;
    query->answered = scheduler->daemon->query(scheduler, jobs.items, jobs.count, &err) == 0;
    if (!query->answered)
        query->error = err;
}

static void note_fault(struct queue *queue, const char *fault)
{
    if (!fault != !queue->fault)
        queue->engine->platform->log(fault ? LOG_WARNING : LOG_INFO, "%s: %s",
                                     queue->scheduler->name, fault ? fault : "it answers again");
    free(queue->fault);
    queue->fault = xstrdup(fault);
}

static void hear(void *data)
{
    AUTO_FREE struct queue_query *query = data;
    struct queue *queue = query->queue;
    struct engine *engine = queue->engine;
    note_fault(queue, query->answered && query->cancelled ? NULL : query->error.message);
    engine->platform->begin(engine->store, STORE_RECOVERABLE);
    for (struct driver *driver = engine->drivers; driver; driver = driver->next) {
        int slot = driver->query_slot;
        if (driver->queue != queue || slot < 0)
            continue;
        driver->query_slot = -1;
        driver_feed(driver,
                    (struct job_event){query->answered ? EVENT_ANSWER : EVENT_SILENCE,
                                       .answer = {&query->jobs.items[slot],
                                                  query->started.items[slot], query->cancelled}});
    }
    /* Only reasons were written, which are for show. */
    struct error ignored;
    engine->platform->commit(engine->store, &ignored);
    arena_free(&query->arena);
    queue->busy = false;
    queue_ask_in(queue, queue->interval);
}

static void include_job(struct queue_query *query, struct driver *driver)
{
    driver->query_slot = (int)query->jobs.count;
    struct job_status *status = APPEND(&query->arena, &query->jobs);
    status->key = arena_text(&query->arena, driver->key);
    status->directory = arena_text(&query->arena, driver->directory);
    memcpy(status->id, driver->life.status.id, sizeof status->id);
    status->unwanted = job_is_unwanted(&driver->life);
    query->cancels = query->cancels || status->unwanted;
    *APPEND(&query->arena, &query->started) = driver->life.claim == CLAIM_OF_AGENT;
}

static void begin_query(void *data)
{
    struct queue *queue = data;
    struct engine *engine = queue->engine;
    queue->due = INFINITY;
    if (queue->busy || engine->stopping)
        return;
    struct queue_query *query = xcalloc(1, sizeof *query);
    query->queue = queue;
    for (struct driver *driver = engine->drivers; driver; driver = driver->next)
        if (driver->queue == queue && job_is_watched(&driver->life))
            include_job(query, driver);
    if (!query->jobs.count) {
        free(query);
        free(queue->fault);
        queue->fault = NULL;
        return;
    }
    queue->busy = true;
    queue->interval = fmin(queue->interval * 2, queue->scheduler->daemon->slowest_query);
    engine->platform->run(&engine->workers, ask, hear, query);
}

void queues_open(struct engine *engine)
{
    FOR_EACH_SCHEDULER (each) {
        struct queue *queue = xcalloc(1, sizeof *queue);
        *queue = (struct queue){engine->queues, engine, *each,
                                engine->platform->timer_open(engine->loop, begin_query, queue),
                                .due = INFINITY};
        engine->queues = queue;
    }
}

void queues_close(struct engine *engine)
{
    for (struct queue *queue; (queue = engine->queues); free(queue)) {
        engine->queues = queue->next;
        engine->platform->timer_close(queue->timer);
        free(queue->fault);
    }
}
