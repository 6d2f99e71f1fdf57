/* notify.c - run the user's `notify` command for each campaign that has ended.
 * A notice is marked as given only afterwards, so a crash repeats it rather than losing it. */
#include "loop/engine.h"

#include "campaign/places.h"
#include "campaign/process.h"
#include "campaign/units.h"
#include "core/plan/inherit.h"
#include "store/configurations.h"

#include <stdlib.h>

enum { NOTICE_SECONDS = 60 };

/* The summary is what the user would see by asking, so campaignctl writes it. */
static const char script[] =
    "summary=$(\"$1\" results \"$CAMPAIGN_ID\"; [[ $CAMPAIGN_STATE == done ]] || { echo; \"$1\" "
    "status \"$CAMPAIGN_ID\"; }) && cd \"$2\" && exec bash -c \"$3\" <<<\"$summary\" >/dev/null";

struct notice {
    struct engine *engine;
    struct campaign campaign;
    struct strings argv, environment;
    char *fault;
};

static void give(void *data)
{
    struct notice *notice = data;
    struct process_request call = {.argv = notice->argv.items,
                                   .environment = notice->environment.items,
                                   .deadline = NOTICE_SECONDS};
    AUTO_RESULT struct process_result result = {0};
    struct error err;
    if (process_run(&call, &result, &err) < 0) {
        notice->fault = xformat("notify: %s", err.message);
    } else if (result.timed_out) {
        notice->fault = xformat("notify took more than %d s, and was ended", NOTICE_SECONDS);
    } else if (!process_succeeded(&result)) {
        AUTO_FREE char *status = process_describe_status(result.status);
        AUTO_TEXT struct text errors = {0};
        text_append_utf8(&errors, result.errors.data,
                         result.errors.length < 500 ? result.errors.length : 500);
        notice->fault = xformat("notify ended with %s%s%s", status, errors.length ? ": " : "",
                                text_string(&errors));
    }
}

static void notice_free(struct notice *notice)
{
    campaign_clear(&notice->campaign);
    strings_free(&notice->argv);
    strings_free(&notice->environment);
    free(notice->fault);
    free(notice);
}

static void given(void *data)
{
    struct notice *notice = data;
    struct engine *engine = notice->engine;
    AUTO_CAMPAIGN struct campaign campaign = {0};
    struct error err;
    engine->notifying = false;
    engine->platform->begin(engine->store, STORE_DURABLE);
    /* A daemon that is stopping may have given it no summary. */
    if (!(notice->fault && engine->stopping) &&
        store_campaign(engine->store, notice->campaign.id, &campaign)) {
        store_notice_given(engine->store, campaign.id, notice->campaign.ended);
        if (notice->fault) {
            engine->platform->log(LOG_WARNING, "campaign %lld: its notify command failed",
                                  (long long)campaign.id);
            store_add_warning(engine->store, campaign.id, WHOLE_CAMPAIGN, "notify-failed",
                              notice->fault);
            store_save_campaign(engine->store, &campaign);
        }
    }
    notice_free(notice);
    if (engine->platform->commit(engine->store, &err) == 0)
        notify_next(engine);
}

static void compose(struct notice *notice)
{
    const struct campaign *campaign = &notice->campaign;
    struct store *store = notice->engine->store;
    AUTO_ARENA struct arena arena = {0};
    const struct spec *spec = store_spec(store, &arena, campaign->id, 0);
    AUTO_FREE char *client = helper_path("campaignctl");
    strings_add_all(&notice->argv, (char *[]){"/bin/bash", "-c", (char *)script, "notify",
                                              client ? client : "campaignctl", NULL});
    strings_add(&notice->argv, spec ? spec->base : "/");
    strings_add(&notice->argv, campaign->settings.notify);
    struct label id = format_number((double)campaign->id);
    const char *const own[][2] = {
        {"CAMPAIGN_ID", id.text},
        {"CAMPAIGN_EXPERIMENT", campaign->experiment},
        {"CAMPAIGN_STATE", campaign_state_names[campaign->state]},
        {"CAMPAIGN_SOCKET", notice->engine->socket},
    };
    struct named_text_list variables = store_inheritance(store, &arena, campaign->id).environment;
    struct named_text *url = FIND(variables, "CAMPAIGN_URL");
    if (url)
        *url = variables.items[--variables.count];
    inherit_environment(variables, &notice->environment);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        environment_set(&notice->environment, own[i][0], own[i][1]);
}

void notify_next(struct engine *engine)
{
    if (engine->notifying || engine->stopping)
        return;
    struct notice *notice = xcalloc(1, sizeof *notice);
    struct error err;
    notice->engine = engine;
    engine->platform->begin(engine->store, STORE_RECOVERABLE);
    bool due = store_campaign(engine->store, store_next_notice(engine->store), &notice->campaign);
    if (due)
        compose(notice);
    engine->notifying = engine->platform->commit(engine->store, &err) == 0 && due;
    if (engine->notifying)
        engine->platform->run(&engine->workers, give, given, notice);
    else
        notice_free(notice);
}
