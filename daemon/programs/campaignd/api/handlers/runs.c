/* runs.c - serve single runs and pages of them, and exclude one from the figures. */
#include "api/handlers/handlers.h"

#include "api/answers/naming.h"
#include "api/answers/status.h"
#include "campaign/clock.h"
#include "core/results/figures.h"
#include "store/pins.h"
#include "store/runs.h"

#include <microhttpd.h>
#include <string.h>

enum { LONGEST_REASON = 500 };

static int reply_run(struct request *request, const struct run *run)
{
    struct run_reply reply = run_reply_of(request, &request->arena, run);
    return reply_record(request, MHD_HTTP_OK, run_reply, &reply);
}

int get_run(struct request *request, struct error *err)
{
    struct run run;
    return run_named(request, request->arguments.items[1], &run, err) < 0
               ? -1
               : reply_run(request, &run);
}

int get_identity(struct request *request, struct error *err)
{
    struct run run;
    struct identity identity;
    if (run_named(request, request->arguments.items[1], &run, err) < 0)
        return -1;
    if (!store_identity(request->store, request->campaign.id, run.identity, &request->arena,
                        &identity))
        return error_set(err, ERROR_NOT_FOUND,
                         "run %lld has no identity: its job was lost, or was of release 1.0.0",
                         (long long)run.id);
    struct identity_reply reply = {run.identity, identity.host, identity.cluster, identity.metrics,
                                   identity.files};
    return reply_record(request, MHD_HTTP_OK, identity_reply, &reply);
}

static bool fill_run(void *context, size_t index, struct arena *arena, void *item)
{
    const struct paging *page = context;
    struct request *request = page->request;
    struct run run;
    if (!store_run(request->store, arena, request->campaign.id, page->ids.items[index], &run))
        return false;
    *(struct run_reply *)item = run_reply_of(request, arena, &run);
    return true;
}

int get_runs(struct request *request, struct error *err)
{
    struct paging page;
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
    while (
        page_add(&page, store_next_run(request->store, request->campaign.id, &filter, page.cursor)))
        continue;
    const struct settings *settings = &request->campaign.settings;
    struct run_page reply = {settings->primary, metrics_measured(&request->arena, settings),
                             page_stream(&page, fill_run), page.next};
    return reply_record(request, MHD_HTTP_OK, run_page, &reply);
}

static int exclude(struct request *request, const struct run *run, const char *reason,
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
    store_exclude_run(request->store, request->campaign.id, run, reason, clock_now());
    return 0;
}

int post_exclusion(struct request *request, struct error *err)
{
    bool excludes = string_equals(request->action, "exclude");
    struct exclude_body body = {0};
    struct run run;
    if (request_typed(request, excludes ? exclude_body_record() : NULL, &body, err) < 0 ||
        run_named(request, request->arguments.items[1], &run, err) < 0)
        return -1;
    if (run_reply_of(request, &request->arena, &run).apart)
        return error_set(err, ERROR_CONFLICT,
                         "run %lld is set apart, as its files have changed, so it enters no figure",
                         (long long)run.id);
    if (excludes && exclude(request, &run, body.reason, err) < 0)
        return -1;
    if (!store_exclusion(request->store, &request->arena, request->campaign.id, &run))
        return error_set(err, ERROR_CONFLICT, "run %lld is not excluded", (long long)run.id);
    if (!excludes)
        store_include_run(request->store, request->campaign.id, &run, clock_now());
    store_save_campaign(request->store, &request->campaign);
    return reply_run(request, &run);
}
