/* retry.c - take a campaign up again, after a look at its files as they are now. */
#include "api/handlers/handlers.h"

#include "api/answers/status.h"
#include "api/handlers/submit.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "core/syntax/bridge.h" /* BRIDGE */
#include "loop/commands.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/configurations.h"
#include "store/experiments.h"
#include "store/jobs.h"
#include "store/pins.h"

#include <stdlib.h>

struct retaking {
    const char *planner;
    bool accept_changes;
    json_object *question, *answer; /* see planner/snapshot.h */
    struct error error;
};

static void retaking_free(void *state)
{
    struct retaking *retaking = state;
    json_object_put(retaking->question);
    json_object_put(retaking->answer);
    free(retaking);
}

static void add_specs(json_object *specs, struct store *store, const struct campaign *campaign)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    for (size_t i = 0; i < rows.count; i++) {
        AUTO_FREE char *spec = store_spec_text(store, campaign->id, rows.items[i].position);
        AUTO_FREE char *entry =
            xformat("{\"group\":%d,\"spec\":%s}", rows.items[i].group, spec ? spec : "{}");
        list_add(specs, json_verbatim(entry));
    }
}

static json_object *question_for(const struct request *request)
{
    const struct campaign *campaign = &request->campaign;
    json_object *question = json_object_new_object();
    AUTO_JSON json_object *inheritance = json_store_inheritance(request->store, campaign->id);
    AUTO_JSON json_object *origin = json_store_revision_of(request->store, campaign->id);
    AUTO_FREE char *copies = path_join(request->engine->work_directory, COPIES);
    put_text(question, "copies", copies);
    put_text(question, "scheduler", campaign->scheduler);
    put_from(question, "environment", inheritance);
    put_from(question, "requests", campaign->settings_json);
    put_from(question, "file", origin);
    put_from(question, "directory", origin);
    AUTO_ARENA struct arena arena = {0};
    put(question, "pins",
        pins_json(store_pins(request->store, (struct pin_set){.campaign = campaign->id}, &arena)));
    add_specs(put(question, "specs", json_object_new_array()), request->store, campaign);
    return question;
}

static void ask(void *state)
{
    struct retaking *retaking = state;
    retaking->answer =
        submit_ask_planner(retaking->planner, retaking->question, NULL, &retaking->error);
}

static int retry(struct request *request, struct error *err)
{
    const struct retaking *retaking = request->state;
    if (retaking->accept_changes && retaking->question && !retaking->answer) {
        *err = retaking->error;
        return -1;
    }
    struct order order = {.command = COMMAND_RETRY,
                          .retaken = VIEW(retaken_pins, retaking->answer),
                          .accept_changes = retaking->accept_changes};
    if (request_leave_store(request, err) < 0 ||
        commands_obey(request->engine, request->campaign_id, &order, err) < 0 ||
        request_enter_store(request, err) < 0)
        return -1;
    return request_hold(request, 0, reply_status);
}

int post_retry(struct request *request, struct error *err)
{
    AUTO_JSON json_object *body =
        request_object(request, (const char *const[]){"accept_changes", NULL}, err);
    json_object *accept = field(body, "accept_changes");
    if (!body)
        return -1;
    if (accept && !json_object_is_type(accept, json_type_boolean))
        return error_set(err, ERROR_INVALID, "accept_changes is true or false");
    struct retaking *retaking = request->state = xcalloc(1, sizeof *retaking);
    request->free_state = retaking_free;
    *retaking = (struct retaking){.planner = request->planner,
                                  .accept_changes = field_bool(body, "accept_changes")};
    struct workload workload = store_workload(request->store, request->campaign.id);
    if (workload.active_jobs || !(workload.given_up || retaking->accept_changes))
        return retry(request, err);
    retaking->question = question_for(request);
    return request_defer_planning(request, ask, retry);
}
