/* reread.c - take a campaign through the steps of loop/rereading.h, a few milliseconds at a time.
 */
#include "api/handlers/handlers.h"

#include "campaign/clock.h"
#include "campaign/units.h"
#include "loop/log.h"
#include "loop/rereading.h"
#include "store/editions.h"

#include <microhttpd.h>

/* Seconds, for jobs that have been told to stop. */
#define JOBS_WAIT 20.0
#define JOBS_PAUSE 0.05

struct reread_request {
    struct reread_body body;
    struct rereading rereading;
    struct engine *engine; /* while it has its place in `rereads` */
    struct label id;
    double patience; /* until when it waits for jobs */
    handler after_trimming;
    struct reread_reply reply;
    struct error refusal;
};

static void reread_free(void *state)
{
    struct reread_request *self = state;
    if (self->engine)
        TABLE_REMOVE(&self->engine->rereads, self->id.text);
    rereading_clear(&self->rereading);
}

/* ---- The end ---- */

static int trim(struct request *request, struct error *err)
{
    (void)err;
    const struct reread_request *self = request->state;
    double deadline = request_turn_end();
    while (store_trim_editions(request->store, request->campaign.id))
        if (clock_monotonic() > deadline)
            return request_yield(request, trim);
    return request_defer(request, NULL, self->after_trimming);
}

static int trim_then(struct request *request, handler next)
{
    ((struct reread_request *)request->state)->after_trimming = next;
    request->durability = STORE_RECOVERABLE;
    return request_yield(request, trim);
}

static void leave_place(struct reread_request *self)
{
    TABLE_REMOVE(&self->engine->rereads, self->id.text);
    self->engine = NULL;
}

static int reply_refusal(struct request *request, struct error *err)
{
    struct reread_request *self = request->state;
    leave_place(self);
    *err = self->refusal;
    return error_prefix(err, "campaign %s stays as it is", self->id.text);
}

static int refuse(struct request *request, const struct error *cause)
{
    ((struct reread_request *)request->state)->refusal = *cause;
    return trim_then(request, reply_refusal);
}

static int reply_reread(struct request *request, struct error *err)
{
    (void)err;
    struct reread_request *self = request->state;
    leave_place(self);
    return reply_record(request, MHD_HTTP_OK, reread_reply, &self->reply);
}

static int check_untouched(const struct request *request, struct error *err)
{
    const struct reread_request *self = request->state;
    if (request->campaign.generation == self->rereading.campaign.generation)
        return 0;
    return error_set(err, ERROR_CONFLICT, "another command has changed it meanwhile; try again");
}

/* A dry run does all the same, and undoes it. */
static int adopt(struct request *request, struct error *err)
{
    struct reread_request *self = request->state;
    if (check_untouched(request, err) < 0 ||
        rereading_adopt(&self->rereading, request->store, clock_now(), &self->reply, err) < 0)
        return refuse(request, err);
    self->reply.dry_run = self->body.dry_run;
    if (self->body.dry_run) {
        request->in_store = false;
        return store_undo(request->store, err) < 0 ? -1 : trim_then(request, reply_reread);
    }
    if (request_leave_store(request, err) < 0)
        return -1;
    log_line(LOG_INFO, "campaign %s (%s): reread", self->id.text, self->reply.experiment);
    locks_outdate(&request->engine->locks, request->campaign_id);
    engine_advance(request->engine, request->campaign_id);
    return trim_then(request, reply_reread);
}

static int judge(struct request *request, struct error *err)
{
    (void)err;
    struct reread_request *self = request->state;
    if (!rereading_judge(&self->rereading, request->store, request_turn_end()))
        return request_yield(request, judge);
    request->durability = STORE_DURABLE;
    return request_yield(request, adopt);
}

/* ---- The batches ---- */

static int gather(struct request *request, struct error *err);

static int draft(struct request *request, struct error *err)
{
    struct reread_request *self = request->state;
    int outcome = check_untouched(request, err);
    if (outcome == 0)
        outcome = rereading_draft(&self->rereading, request->store, request_turn_end(), err);
    return outcome < 0 ? refuse(request, err) : request_yield(request, outcome ? gather : draft);
}

static void read_batch(void *state)
{
    rereading_read(&((struct reread_request *)state)->rereading);
}

static int gather(struct request *request, struct error *err)
{
    (void)err;
    struct reread_request *self = request->state;
    if (!rereading_has_runs_left(&self->rereading))
        return request_yield(request, judge);
    return rereading_gather(&self->rereading, request->store, request_turn_end())
               ? request_defer_planning(request, read_batch, draft)
               : request_yield(request, gather);
}

/* ---- The start ---- */

static void plan(void *state)
{
    planning_run(((struct reread_request *)state)->rereading.planning);
}

/* A crash may have left part of an edition. */
static int take_plan(struct request *request, struct error *err)
{
    struct reread_request *self = request->state;
    return rereading_take_plan(&self->rereading, err) < 0 ? -1 : trim_then(request, gather);
}

static int begin(struct request *request, struct error *err)
{
    struct reread_request *self = request->state;
    const struct campaign *campaign = &request->campaign;
    const char *id = self->id.text;
    struct workload workload = store_workload(request->store, campaign->id);
    bool is_going = campaign->state < CAMPAIGN_PAUSED;
    bool is_stopping = is_going ? workload.stopped : workload.active_jobs;
    if (is_stopping && clock_monotonic() < self->patience)
        return request_wait(request, JOBS_PAUSE, begin);
    if (is_going && !is_stopping)
        return error_set(err, ERROR_CONFLICT,
                         "campaign %s is %s; wait for its end, or first: campaignctl pause %s", id,
                         campaign_state_names[campaign->state], id);
    if (is_stopping)
        return error_set(err, ERROR_CONFLICT,
                         "campaign %s has jobs that have not stopped yet; try again when they have",
                         id);
    if (!set_add(&request->engine->rereads, id))
        return error_set(err, ERROR_CONFLICT, "campaign %s is being reread; wait for that", id);
    self->engine = request->engine;
    if (rereading_begin(&self->rereading, request->engine, campaign->id, &self->body, err) < 0)
        return -1;
    return request_defer_planning(request, plan, take_plan);
}

int post_reread(struct request *request, struct error *err)
{
    struct reread_request *self = request->state =
        arena_new(&request->arena, struct reread_request);
    request->free_state = reread_free;
    self->id = format_number((double)request->campaign.id);
    if (request_body(request, reread_body, &self->body, err) < 0)
        return -1;
    if (self->body.directory && *self->body.directory != '/')
        return error_set(err, ERROR_INVALID, "directory must be an absolute path");
    self->patience = clock_monotonic() + JOBS_WAIT;
    return begin(request, err);
}
