/* runs.c - serve single runs and pages of them, and exclude one from the figures. */
#include "api/handlers/runs.h"

#include "api/answers/naming.h"
#include "api/handlers/handlers.h"
#include "campaign/clock.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/configurations.h"
#include "store/exclusions.h"
#include "store/pins.h"

#include <microhttpd.h>
#include <string.h>

enum { LONGEST_REASON = 500 };

static bool is_apart(const struct request *request, const struct json_run *run)
{
    return run->id <= store_apart_until(request->store, request->campaign.id, run->configuration);
}

/* So that whatever leaves out excluded runs leaves out these too. */
static json_object *exclusion_for_change(const struct json_run *run)
{
    json_object *exclusion = json_object_new_object();
    put_text(exclusion, "reason", "its files have changed since");
    put_number(exclusion, "at", run->started);
    put(exclusion, "lifted", NULL);
    return exclusion;
}

json_object *run_view(struct request *request, const struct json_run *run)
{
    static const char *const details[] = {
        "command",   "exit_status", "signal",           "nodes",      "ranks",
        "cpu_masks", "directory",   "context_switches", "page_faults"};
    AUTO_FREE char *name =
        store_configuration_name(request->store, request->campaign.id, run->configuration);
    json_object *view = json_object_new_object();
    put_int(view, "id", run->id);
    put_text(view, "configuration", name);
    put_text(view, "kind", run_kind_names[run->kind]);
    put_int(view, "repetition", run->repetition);
    put_int(view, "attempt", run->attempt);
    put_text(view, "outcome", run_outcome_names[run->outcome]);
    put_int(view, "job", run->job);
    put_number(view, "started", run->started);
    put(view, "metrics", json_object_get(run->metrics));
    put_text(view, "error", run->error);
    put_text(view, "identity", run->identity);
    bool apart = is_apart(request, run);
    put_bool(view, "apart", apart);
    json_object *exclusion =
        put(view, "exclusion",
            apart ? exclusion_for_change(run)
                  : json_store_exclusion(request->store, request->campaign.id, run));
    put_bool(view, "excluded", exclusion && !field(exclusion, "lifted"));
    for (size_t i = 0; i < COUNT_OF(details); i++)
        put_from(view, details[i], run->details);
    return view;
}

int get_run(struct request *request, struct error *err)
{
    AUTO_RUN struct json_run run = {0};
    if (run_named(request, request->arguments.items[1], &run, err) < 0)
        return -1;
    return reply_json(request, MHD_HTTP_OK, run_view(request, &run));
}

int get_identity(struct request *request, struct error *err)
{
    AUTO_RUN struct json_run run = {0};
    if (run_named(request, request->arguments.items[1], &run, err) < 0)
        return -1;
    json_object *identity = store_identity(request->store, request->campaign.id, run.identity);
    if (!identity)
        return error_set(err, ERROR_NOT_FOUND,
                         "run %lld has no identity: its job was lost, or was of release 1.0.0",
                         (long long)run.id);
    put_text(identity, "id", run.identity);
    put_from(identity, "host", identity);
    put_from(identity, "cluster", identity);
    return reply_json(request, MHD_HTTP_OK, identity);
}

int get_runs(struct request *request, struct error *err)
{
    struct page page;
    struct run_filter filter = {0};
    AUTO_FREE bool *chosen = NULL;
    if (request_page(request, &page, err) < 0 ||
        request_choice(request, "kind", run_kind_names, RUN_KIND_COUNT, &filter.kind, err) < 0 ||
        request_choice(request, "outcome", run_outcome_names, RUN_OUTCOME_COUNT, &filter.outcome,
                       err) < 0 ||
        configurations_named(request, request_parameter(request, "configuration"), &chosen, err) <
            0)
        return -1;
    filter.configurations = chosen;
    json_object *reply = json_object_new_object();
    put_from(reply, "primary", request->campaign.settings_json);
    put_from(reply, "metrics", request->campaign.settings_json);
    json_object *entries = put(reply, "runs", json_object_new_array());
    int64_t id = 0;
    while ((id = store_next_run(request->store, request->campaign.id, &filter, page.cursor)) &&
           page.limit-- > 0) {
        AUTO_RUN struct json_run run = {0};
        if (json_store_run(request->store, request->campaign.id, id, &run))
            list_add(entries, run_view(request, &run));
        page.cursor = id;
    }
    put_cursor(reply, id != 0, page.cursor);
    return reply_json(request, MHD_HTTP_OK, reply);
}

static int exclude(struct request *request, const struct json_run *run, const char *reason,
                   struct error *err)
{
    if (!reason || !reason[strspn(reason, " \t\r\n")] || strlen(reason) > LONGEST_REASON)
        return error_set(err, ERROR_INVALID,
                         "excluding a run needs a reason, as text of at most %d bytes",
                         LONGEST_REASON);
    if (run->kind != RUN_TIMED || run->outcome != RUN_OK)
        return error_set(err, ERROR_CONFLICT,
                         "run %lld enters no figure as it is: only successful timed runs do",
                         (long long)run->id);
    store_exclude_run(request->store, request->campaign.id, TYPED_RUN(run), reason, clock_now());
    return 0;
}

int post_exclusion(struct request *request, struct error *err)
{
    bool excludes = string_equals(request->action, "exclude");
    AUTO_JSON json_object *body =
        request_object(request, excludes ? (const char *const[]){"reason", NULL} : NULL, err);
    AUTO_RUN struct json_run run = {0};
    if (!body || run_named(request, request->arguments.items[1], &run, err) < 0)
        return -1;
    if (is_apart(request, &run))
        return error_set(err, ERROR_CONFLICT,
                         "run %lld is set apart, as its files have changed, so it enters no figure",
                         (long long)run.id);
    if (excludes && exclude(request, &run, field_text(body, "reason"), err) < 0)
        return -1;
    AUTO_JSON json_object *exclusion =
        json_store_exclusion(request->store, request->campaign.id, &run);
    if (!exclusion)
        return error_set(err, ERROR_CONFLICT, "run %lld is not excluded", (long long)run.id);
    if (!excludes)
        store_include_run(request->store, request->campaign.id, TYPED_RUN(&run), clock_now());
    store_save_campaign(request->store, &request->campaign);
    return reply_json(request, MHD_HTTP_OK, run_view(request, &run));
}
