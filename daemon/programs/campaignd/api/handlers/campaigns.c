/* campaigns.c - list campaigns, and serve the status and the jobs of one. */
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

int get_campaigns(struct request *request, struct error *err)
{
    struct page page;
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
    json_object *reply = json_object_new_object();
    json_object *entries = put(reply, "campaigns", json_object_new_array());
    filter.created_by = isnan(until) ? 0 : fmax(until, 1);
    filter.before = page.cursor;
    int64_t id = 0;
    while ((id = store_find_campaign(request->store, &filter)) && page.limit-- > 0) {
        AUTO_CAMPAIGN struct campaign campaign = {0};
        if (store_campaign(request->store, id, &campaign))
            list_add(entries, summary_of(request, &campaign));
        filter.before = id;
    }
    put_cursor(reply, id != 0, filter.before);
    return reply_json(request, MHD_HTTP_OK, reply);
}

int get_jobs(struct request *request, struct error *err)
{
    struct page page;
    if (request_page(request, &page, err) < 0)
        return -1;
    int last = store_last_job(request->store, request->campaign.id);
    json_object *reply = json_object_new_object();
    json_object *entries = put(reply, "jobs", json_object_new_array());
    int64_t id = page.cursor;
    while (id < last && page.limit-- > 0)
        list_add(entries, job_view(request->store, &request->campaign, (int)++id));
    put_cursor(reply, id < last, id);
    return reply_json(request, MHD_HTTP_OK, reply);
}
