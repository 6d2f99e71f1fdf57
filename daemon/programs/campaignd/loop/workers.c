#include "loop/workers.h"

#include "campaign/memory.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    STACK_BYTES = 1024 * 1024,
    /* Login nodes limit each user's threads, and others of the user's may soon end. */
    RETRY_MILLISECONDS = 250,
};

struct task {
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
    struct task *task = argument;
    task->work(task->data);
    uv_async_send(&task->finished);
    return NULL;
}

static void start(uv_timer_t *timer)
{
    struct task *task = timer->data;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&task->thread, &attributes, run, task) != 0)
        uv_timer_start(timer, start, RETRY_MILLISECONDS, 0);
    pthread_attr_destroy(&attributes);
}

static void free_task(uv_handle_t *handle)
{
    free(handle->data);
}

static void close_timer(uv_handle_t *handle)
{
    uv_close((uv_handle_t *)&((struct task *)handle->data)->retry, free_task);
}

static void finish(uv_async_t *finished)
{
    struct task *task = finished->data;
    pthread_join(task->thread, NULL);
    task->workers->busy--;
    task->done(task->data);
    uv_close((uv_handle_t *)finished, close_timer);
}

void workers_run(struct workers *workers, void (*work)(void *data), void (*done)(void *data),
                 void *data)
{
    struct task *task = xcalloc(1, sizeof *task);
    *task = (struct task){.workers = workers, .work = work, .done = done, .data = data};
    uv_async_init(workers->loop, &task->finished, finish);
    uv_timer_init(workers->loop, &task->retry);
    task->finished.data = task->retry.data = task;
    workers->busy++;
    start(&task->retry);
}
