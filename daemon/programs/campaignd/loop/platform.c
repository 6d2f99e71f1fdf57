#include "loop/platform.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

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

struct timer {
    uv_timer_t handle;
    void (*fire)(void *data);
};

static void *timer_open(uv_loop_t *loop, void (*fire)(void *data), void *data)
{
    struct timer *timer = xcalloc(1, sizeof *timer);
    uv_timer_init(loop, &timer->handle);
    timer->handle.data = data;
    timer->fire = fire;
    return timer;
}

static void expire(uv_timer_t *handle)
{
    ((struct timer *)handle)->fire(handle->data);
}

static void timer_start(void *timer, double seconds)
{
    uv_timer_start(timer, expire, (uint64_t)ceil(seconds * 1000), 0);
}

static void free_timer(uv_handle_t *handle)
{
    free(handle);
}

static void timer_close(void *timer)
{
    uv_close(timer, free_timer);
}

static void read_tail(const char *path, size_t limit, struct text *contents)
{
    struct stat status;
    struct error ignored;
    if (stat(path, &status) == 0)
        file_read(path, MAX(status.st_size - (off_t)limit, 0), limit, contents, &ignored);
}

/* It is named after its contents. */
static char *copy_agent(const char *agent, const char *work_directory, struct error *err)
{
    char hash[SHA256_HEX_SIZE];
    if (file_sha256(agent, hash, err) < 0)
        return NULL;
    AUTO_FREE char *folder = path_join(work_directory, "agents");
    AUTO_FREE char *path = xformat("%s/campaign-agent-%.16s", folder, hash);
    AUTO_TEXT struct text program = {0};
    if (access(path, X_OK) < 0 &&
        (directory_create(folder, err) < 0 || file_read(agent, 0, SIZE_MAX, &program, err) < 0 ||
         file_replace(path, program.data, program.length, 0700, err) < 0))
        return NULL;
    return xstrdup(path);
}

const struct platform system_platform = {clock_now,    clock_monotonic,  log_line,     timer_open,
                                         timer_start,  timer_close,      workers_run,  store_begin,
                                         store_commit, directory_create, file_replace, file_read,
                                         claim_take,   claim_read,       read_tail,    copy_agent};

char *random_token(size_t digits)
{
    char *token = xcalloc(digits + 1, 1);
    if (uv_random(NULL, NULL, token, digits, 0, NULL) < 0)
        abort();
    for (size_t i = 0; i < digits; i++)
        token[i] = "0123456789abcdef"[token[i] & 15];
    return token;
}
