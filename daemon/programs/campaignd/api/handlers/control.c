/* control.c - requests that change a campaign. */
#include "api/handlers/handlers.h"

#include "api/answers/copies.h"
#include "api/answers/lineage.h"
#include "api/answers/naming.h"
#include "api/answers/status.h"
#include "campaign/files.h"
#include "core/definition/definition.h"
#include "core/definition/schema.h"
#include "core/goals/goal.h"
#include "loop/commands.h"
#include "loop/log.h"
#include "store/experiments.h"
#include "store/jobs.h"
#include "store/pins.h"

#include <microhttpd.h>

/* Most jobs stop within this, so that what follows a cancellation finds them gone. */
enum { CANCEL_WAIT_SECONDS = 5, DELETE_WAIT_SECONDS = 20 };

static int obey(struct request *request, const struct order *order, struct error *err)
{
    if (request_leave_store(request, err) < 0 ||
        commands_obey(request->engine, request->campaign_id, order, err) < 0 ||
        request_enter_store(request, err) < 0)
        return -1;
    return request_hold(request, order->command == COMMAND_CANCEL ? CANCEL_WAIT_SECONDS : 0,
                        reply_status);
}

int post_command(struct request *request, struct error *err)
{
    struct order order = {.command = string_index(request->action, command_names, COMMAND_COUNT)};
    return request_typed(request, NULL, NULL, err) < 0 ? -1 : obey(request, &order, err);
}

static int grow(struct request *request, struct error *err)
{
    const struct planning *planning = request->state;
    return obey(request, &(struct order){COMMAND_EXTEND, planning->extension, .growth = planning},
                err);
}

static int plan_growth(struct request *request, struct extend_body *body, struct error *err)
{
    const struct campaign *campaign = &request->campaign;
    struct extension extension = {0};
    if (field_is_set(extend_body_record()->fields, body)) {
        extension = body->extension;
        if (extension_check(&extension, err) < 0)
            return -1;
    }
    if (body->configuration || extension.by)
        return error_set(err, ERROR_INVALID,
                         "set adds configurations, so it takes no %s; give those their runs with "
                         "repetitions, or precision and max",
                         extension.by ? "`by`" : "configuration to extend");
    if (goals[campaign->settings.goal.kind]->adds)
        return error_set(err, ERROR_CONFLICT,
                         "campaign %lld: its goal chooses the values; submit a new campaign",
                         (long long)campaign->id);
    if (campaign->settings.goal.kind && extension_adds_runs(extension))
        return error_set(err, ERROR_CONFLICT,
                         "campaign %lld: its goal decides the number of runs; give only the values",
                         (long long)campaign->id);
    struct planning *planning = request->state = planning_create(request->engine, &request->arena);
    planning_ask_growth(planning, request->store, campaign, (struct addition_list){0});
    planning->question.further = body->set;
    planning->extension = extension;
    return request_defer_planning(request, planning_run, grow);
}

int post_extension(struct request *request, struct error *err)
{
    struct extend_body body;
    AUTO_FREE bool *chosen = NULL;
    if (request_body(request, extend_body, &body, err) < 0)
        return -1;
    if (body.set.count)
        return plan_growth(request, &body, err);
    if (extension_check(&body.extension, err) < 0 ||
        configurations_named(request, body.configuration, &chosen, err) < 0)
        return -1;
    struct order order = {
        .command = COMMAND_EXTEND, .extension = body.extension, .configurations = chosen};
    return obey(request, &order, err);
}

/* Without a look at its files, a campaign can still be taken up with the pins that it has. */
static int retry(struct request *request, struct error *err)
{
    const struct planning *planning = request->state;
    if (planning->accept_changes && planning->expected && !planning->lines) {
        *err = planning->error;
        return -1;
    }
    struct order order = {.command = COMMAND_RETRY,
                          .retaken = planning->lines ? &planning->answer.pins : NULL,
                          .accept_changes = planning->accept_changes};
    return obey(request, &order, err);
}

int post_retry(struct request *request, struct error *err)
{
    struct retry_body body;
    if (request_body(request, retry_body, &body, err) < 0)
        return -1;
    struct planning *planning = request->state = planning_create(request->engine, &request->arena);
    planning->accept_changes = body.accept_changes;
    struct workload workload = store_workload(request->store, request->campaign.id);
    if (workload.active_jobs || !(workload.given_up || body.accept_changes))
        return retry(request, err);
    planning_ask_pins(planning, request->store, &request->campaign);
    return request_defer_planning(request, planning_run, retry);
}

static int refuse_tags(struct error *err)
{
    return error_set(err, ERROR_INVALID, "that is more than the limit of %d tags", MOST_TAGS);
}

static int set_tags(struct request *request, struct texts tags, bool present, struct error *err)
{
    if (tags.count > MOST_TAGS)
        return refuse_tags(err);
    FOR_EACH (tag, tags) {
        if (check_tag(*tag, err) < 0)
            return error_prefix(err, "tag");
        store_set_tag(request->store, request->campaign.id, *tag, present);
    }
    return 0;
}

int post_tags(struct request *request, struct error *err)
{
    struct tags_body body;
    if (request_body(request, tags_body, &body, err) < 0 ||
        set_tags(request, body.remove, false, err) < 0 ||
        set_tags(request, body.add, true, err) < 0)
        return -1;
    if (store_tags(request->store, &request->arena, request->campaign.id).count > MOST_TAGS)
        return refuse_tags(err);
    store_save_campaign(request->store, &request->campaign);
    return reply_status(request, err);
}

struct removal {
    int64_t id;
    char *directory;
    struct disposal copies;
    int outcome;
    struct error error;
};

static void removal_free(void *state)
{
    disposal_clear(&((struct removal *)state)->copies);
}

static void remove_files(void *state)
{
    struct removal *removal = state;
    removal->outcome = directory_remove(removal->directory, &removal->error);
    if (removal->outcome == 0)
        removal->outcome = disposal_remove(&removal->copies, &removal->error);
}

static int reply_deleted(struct request *request, struct error *err)
{
    const struct removal *removal = request->state;
    log_line(LOG_INFO, "campaign %lld: deleted", (long long)removal->id);
    if (removal->outcome < 0)
        return error_set(err, ERROR_SYSTEM,
                         "campaign %lld is deleted, but some of its files are left: %.800s",
                         (long long)removal->id, removal->error.message);
    struct deletion deletion = {.id = removal->id, .deleted = true};
    return reply_record(request, MHD_HTTP_OK, deletion, &deletion);
}

static int check_ended(const struct campaign *campaign, struct error *err)
{
    if (campaign_has_ended(campaign->state))
        return 0;
    return error_set(err, ERROR_CONFLICT, "campaign %lld is %s; cancel it first",
                     (long long)campaign->id, campaign_state_names[campaign->state]);
}

static int delete_when_quiet(struct request *request, struct error *err)
{
    const struct campaign *campaign = &request->campaign;
    if (check_ended(campaign, err) < 0)
        return -1;
    if (store_next_active_job(request->store, campaign->id, 0))
        return error_set(
            err, ERROR_CONFLICT,
            "campaign %lld has jobs that have not stopped yet; try again when they have",
            (long long)campaign->id);
    twins_inherit_results(request->store, campaign->id);
    struct removal *removal = arena_new(&request->arena, struct removal);
    disposal_release(&removal->copies, request->store, campaign->id);
    store_delete_campaign(request->store, campaign->id);
    disposal_prepare(&removal->copies, request->store, request->engine->work_directory);
    removal->id = campaign->id;
    removal->directory = arena_text(&request->arena, campaign->directory);
    request->state = removal;
    request->free_state = removal_free;
    request->campaign_id = 0;
    return request_defer(request, remove_files, reply_deleted);
}

int delete_campaign(struct request *request, struct error *err)
{
    return check_ended(&request->campaign, err) < 0
               ? -1
               : request_hold(request, DELETE_WAIT_SECONDS, delete_when_quiet);
}
