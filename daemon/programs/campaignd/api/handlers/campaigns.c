/* campaigns.c - list campaigns and experiments, and serve a campaign's status and jobs. */
#include "api/handlers/handlers.h"

#include "api/answers/status.h"
#include "campaign/units.h"
#include "store/jobs.h"

#include <math.h>
#include <microhttpd.h>

enum { LONGEST_WAIT_SECONDS = 60 };

int get_campaign(struct request *request, struct error *err)
{
    const char *wait = request_parameter(request, "wait");
    double seconds = 0;
    if (wait && (!parse_real(wait, &seconds) || seconds < 0))
        return error_set(err, ERROR_INVALID, "wait: '%.100s' will not do; use a number of seconds",
                         wait);
    return request_hold(request, fmin(seconds, LONGEST_WAIT_SECONDS), reply_status);
}

static bool fill_campaign(void *context, size_t index, struct arena *arena, void *item)
{
    const struct paging *page = context;
    AUTO_CAMPAIGN struct campaign campaign = {0};
    struct campaign_summary *summary = item;
    if (!store_campaign(page->request->store, page->ids.items[index], &campaign))
        return false;
    *summary = campaign_summary(page->request, arena, &campaign);
    record_keep(campaign_summary, summary, arena);
    return true;
}

int get_campaigns(struct request *request, struct error *err)
{
    struct paging page;
    struct campaign_filter filter = {.experiment = request_parameter(request, "experiment"),
                                     .tag = request_parameter(request, "tag"),
                                     .search = request_parameter(request, "search")};
    double until = NAN;
    if (request_page(request, &page, err) < 0 ||
        request_moment(request, "since", &filter.created_since, err) < 0 ||
        request_moment(request, "until", &until, err) < 0 ||
        request_choice(request, "state", campaign_state_names, CAMPAIGN_STATE_COUNT, &filter.state,
                       err) < 0)
        return -1;
    filter.created_by = isnan(until) ? 0 : fmax(until, 1);
    do
        filter.before = page.cursor;
    while (page_add(&page, store_find_campaign(request->store, &filter)));
    struct campaign_page reply = {page_stream(&page, fill_campaign), page.next};
    return reply_record(request, MHD_HTTP_OK, campaign_page, &reply);
}

static bool fill_job(void *context, size_t index, struct arena *arena, void *job)
{
    const struct paging *page = context;
    return describe_job(page->request, arena, (int)page->ids.items[index], job);
}

int get_jobs(struct request *request, struct error *err)
{
    struct paging page;
    if (request_page(request, &page, err) < 0)
        return -1;
    int last = store_last_job(request->store, request->campaign.id);
    while (page_add(&page, page.cursor < last ? page.cursor + 1 : 0))
        continue;
    struct job_page reply = {page_stream(&page, fill_job), page.next};
    return reply_record(request, MHD_HTTP_OK, job_page, &reply);
}

int get_experiments(struct request *request, struct error *err)
{
    int64_t limit = DEFAULT_PAGE;
    if (request_integer(request, "limit", 1, LARGEST_PAGE, &limit, err) < 0)
        return -1;
    struct experiment_page reply = {
        .experiments = store_experiments(request->store, &request->arena, NULL,
                                         request_parameter(request, "cursor"), (int)limit + 1)};
    if (reply.experiments.count > (size_t)limit) {
        reply.experiments.count = (size_t)limit;
        reply.next = reply.experiments.items[limit - 1].name;
    }
    return reply_record(request, MHD_HTTP_OK, experiment_page, &reply);
}

int get_experiment(struct request *request, struct error *err)
{
    const char *name = request->arguments.items[0];
    struct experiment_list found =
        store_experiments(request->store, &request->arena, name, NULL, 1);
    if (!found.count)
        return error_set(err, ERROR_NOT_FOUND, "there is no experiment named '%.200s'", name);
    struct experiment_reply reply = {found.items[0],
                                     store_revisions(request->store, &request->arena, name, false)};
    return reply_record(request, MHD_HTTP_OK, experiment_reply, &reply);
}
