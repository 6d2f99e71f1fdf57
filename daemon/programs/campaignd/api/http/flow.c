#include "api/http/flow.h"

#include "api/http/access.h"
#include "api/http/port.h"
#include "campaign/clock.h"
#include "loop/log.h"
#include "store/jobs.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A planner may fill a core and call on a scheduler, on a machine that hundreds share. */
enum { MOST_PLANNERS = 8, MOST_AWAITING_PLANNERS = 64 };
enum { STREAM_BUFFER_BYTES = 64 * 1024 };
/* Well within the 20 ms that a status request may take. */
#define TURN_SECONDS 0.004

struct hold {
    struct hold *next;
    struct request *request;
    uv_timer_t deadline;
};

static void reply_error(struct request *request, const struct error *err)
{
    static const unsigned statuses[] = {
        [ERROR_SYSTEM] = MHD_HTTP_INTERNAL_SERVER_ERROR,
        [ERROR_INVALID] = MHD_HTTP_BAD_REQUEST,
        [ERROR_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
        [ERROR_CONFLICT] = MHD_HTTP_CONFLICT,
        [ERROR_UNAVAILABLE] = MHD_HTTP_SERVICE_UNAVAILABLE,
    };
    if (err->kind == ERROR_SYSTEM)
        log_line(LOG_ERR, "a request failed: %s", err->message);
    request->next = NULL;
    request->work = NULL;
    request->broken = request->streaming;
    if (!request->streaming)
        reply_problem(request, statuses[err->kind], err->message);
}

/* ---- Workers ---- */

static void start_work(struct request *request);

static void do_work(void *data)
{
    struct request *request = data;
    request->work(request->state);
}

static struct request *take_awaiting(struct server *server)
{
    struct request *first = server->awaiting;
    server->awaiting = first->next_awaiting;
    first->next_awaiting = NULL;
    return first;
}

static void worked(void *data)
{
    struct request *request = data;
    struct server *server = request->server;
    if (request->plans) {
        server->planners--;
        if (server->awaiting)
            start_work(take_awaiting(server));
    }
    request->work = NULL;
    flow_proceed(request);
}

static void start_work(struct request *request)
{
    struct server *server = request->server;
    if (request->plans && server->planners == MOST_PLANNERS) {
        struct request **link = &server->awaiting;
        while (*link)
            link = &(*link)->next_awaiting;
        *link = request;
        return;
    }
    server->planners += request->plans;
    workers_run(&server->engine->workers, do_work, worked, request);
}

static int check_planners(const struct server *server, struct error *err)
{
    int awaiting = 0;
    for (const struct request *other = server->awaiting; other; other = other->next_awaiting)
        awaiting++;
    if (awaiting < MOST_AWAITING_PLANNERS)
        return 0;
    return error_set(err, ERROR_UNAVAILABLE,
                     "%d submissions are being planned and %d are waiting, which is the limit; try "
                     "again shortly",
                     MOST_PLANNERS, MOST_AWAITING_PLANNERS);
}

/* ---- Holds ---- */

static void free_hold(uv_handle_t *handle)
{
    free(handle->data);
}

static void release(struct hold *hold)
{
    struct request *request = hold->request;
    struct hold **link = &request->server->holds;
    while (*link != hold)
        link = &(*link)->next;
    *link = hold->next;
    uv_close((uv_handle_t *)&hold->deadline, free_hold);
    request->hold_seconds = 0;
    flow_proceed(request);
}

static void on_deadline(uv_timer_t *timer)
{
    release(timer->data);
}

/* The engine may be in the middle of something, so they are answered on the loop's next turn. */
void flow_on_quiet(void *listener, int64_t campaign)
{
    for (struct hold *hold = ((struct server *)listener)->holds; hold; hold = hold->next)
        if (hold->request->campaign_id == campaign)
            uv_timer_start(&hold->deadline, on_deadline, 0, 0);
}

void flow_hasten(struct server *server, handler next, double seconds)
{
    uint64_t milliseconds = (uint64_t)ceil(seconds * 1000);
    for (struct hold *hold = server->holds; hold; hold = hold->next)
        if (hold->request->next == next && milliseconds < uv_timer_get_due_in(&hold->deadline))
            uv_timer_start(&hold->deadline, on_deadline, milliseconds, 0);
}

static void hold_request(struct request *request)
{
    struct server *server = request->server;
    struct hold *hold = xcalloc(1, sizeof *hold);
    *hold = (struct hold){.next = server->holds, .request = request};
    server->holds = hold;
    uv_timer_init(server->engine->loop, &hold->deadline);
    hold->deadline.data = hold;
    uv_timer_start(&hold->deadline, on_deadline, (uint64_t)(request->hold_seconds * 1000) + 1, 0);
}

void flow_release_all(struct server *server)
{
    while (server->holds)
        release(server->holds);
    while (server->awaiting) {
        struct request *request = take_awaiting(server);
        reply_error(request, &(struct error){ERROR_UNAVAILABLE, "the daemon is stopping"});
        flow_proceed(request);
    }
}

/* ---- Handlers ---- */

static void call_handler(struct request *request)
{
    handler current = request->next;
    request->next = NULL;
    request->plans = false;
    request->hold_seconds = 0;
    if (request->streaming && (request->server->stopping || access_is_revoked(request))) {
        request->broken = true;
        return;
    }
    struct error err;
    int outcome = request_enter_store(request, &err);
    if (outcome == 0)
        outcome = current(request, &err);
    if (request->in_store)
        outcome =
            outcome < 0 ? store_abort(request->store, &err) : store_commit(request->store, &err);
    request->in_store = false;
    /* Nothing waits any more, so a handler that waits for itself would spin. */
    if (request->server->stopping && request->next == current && !request->work)
        outcome = error_set(&err, ERROR_UNAVAILABLE, "the daemon is stopping");
    if (outcome < 0 || (request->plans && check_planners(request->server, &err) < 0))
        reply_error(request, &err);
}

static bool has_output(const struct request *request)
{
    return request->streaming ? request->chunk.length || !request->next : request->response != NULL;
}

static bool must_wait(const struct request *request)
{
    return request->work || (request->hold_seconds > 0 && !request->server->stopping);
}

void flow_proceed(struct request *request)
{
    while (!has_output(request) && !must_wait(request))
        call_handler(request);
    bool waits = !has_output(request);
    if (waits && !request->suspended)
        MHD_suspend_connection(request->connection);
    if (!waits && request->suspended) {
        /* Resuming does not wake the loop by itself. */
        MHD_resume_connection(request->connection);
        port_wake(request->port);
    }
    request->suspended = waits;
    if (waits && request->work)
        start_work(request);
    else if (waits)
        hold_request(request);
}

static ssize_t read_stream(void *context, uint64_t position, char *buffer, size_t room)
{
    (void)position;
    struct request *request = context;
    request->streaming = true;
    if (!request->suspended)
        flow_proceed(request);
    if (request->suspended)
        return 0;
    struct text *chunk = &request->chunk;
    if (!chunk->length)
        return request->broken ? MHD_CONTENT_READER_END_WITH_ERROR
                               : MHD_CONTENT_READER_END_OF_STREAM;
    size_t left = chunk->length - request->chunk_sent;
    size_t count = left < room ? left : room;
    memcpy(buffer, chunk->data + request->chunk_sent, count);
    request->chunk_sent = count == left ? 0 : request->chunk_sent + count;
    if (count == left)
        text_truncate(chunk, 0);
    return (ssize_t)count;
}

/* ---- What handlers ask for ---- */

int reply_stream(struct request *request, const char *type, int64_t size, handler next)
{
    request->next = next;
    return reply_response(
        request, MHD_HTTP_OK, type,
        MHD_create_response_from_callback(size < 0 ? MHD_SIZE_UNKNOWN : (uint64_t)size,
                                          STREAM_BUFFER_BYTES, read_stream, request, NULL));
}

int request_defer(struct request *request, void (*work)(void *state), handler next)
{
    request->work = work;
    request->next = next;
    return 0;
}

int request_defer_planning(struct request *request, void (*work)(void *state), handler next)
{
    request->plans = true;
    return request_defer(request, work, next);
}

int request_wait(struct request *request, double seconds, handler next)
{
    request->hold_seconds = seconds;
    request->next = next;
    return 0;
}

double request_turn_end(void)
{
    return clock_monotonic() + TURN_SECONDS;
}

int request_yield(struct request *request, handler next)
{
    return request_wait(request, DBL_MIN, next);
}

int request_hold(struct request *request, double seconds, handler next)
{
    bool quiet = campaign_has_ended(request->campaign.state) &&
                 !store_next_active_job(request->store, request->campaign.id, 0);
    return request_wait(request, quiet ? 0 : seconds, next);
}
