#include "loop/workers.h"

#include "campaign/memory.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    STACK_BYTES = 1024 * 1024,
    /* Login nodes limit each user's threads, and others of the user's may soon end. */
    RETRY_MILLISECONDS = 250,
};

struct worker {
    uv_async_t finished;
    uv_timer_t retry;
    pthread_t thread;
    struct workers *workers;
    void (*work)(void *data);
    void (*done)(void *data);
    void *data;
};

static void *run(void *argument)
{
    struct worker *worker = argument;
    worker->work(worker->data);
    uv_async_send(&worker->finished);
    return NULL;
}

static void start(uv_timer_t *timer)
{
    struct worker *worker = timer->data;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&worker->thread, &attributes, run, worker) != 0)
        uv_timer_start(timer, start, RETRY_MILLISECONDS, 0);
    pthread_attr_destroy(&attributes);
}

static void free_worker(uv_handle_t *handle)
{
    free(handle->data);
}

static void close_timer(uv_handle_t *handle)
{
    uv_close((uv_handle_t *)&((struct worker *)handle->data)->retry, free_worker);
}

static void finish(uv_async_t *finished)
{
    struct worker *worker = finished->data;
    pthread_join(worker->thread, NULL);
    worker->workers->busy--;
    worker->done(worker->data);
    uv_close((uv_handle_t *)finished, close_timer);
}

void workers_run(struct workers *workers, void (*work)(void *data), void (*done)(void *data),
                 void *data)
{
    struct worker *worker = xcalloc(1, sizeof *worker);
    *worker = (struct worker){.workers = workers, .work = work, .done = done, .data = data};
    uv_async_init(workers->loop, &worker->finished, finish);
    uv_timer_init(workers->loop, &worker->retry);
    worker->finished.data = worker->retry.data = worker;
    workers->busy++;
    start(&worker->retry);
}
