/* report.c - one HTML file with a campaign's figures, and the web page's code to draw them.
 * Its data are the replies of the routes that the page calls, so the two cannot disagree. */
#include "api/handlers/handlers.h"

#include "api/http/download.h"
#include "campaign/clock.h"
#include "campaign/places.h"
#include "model/results.h"
#include "store/experiments.h"
#include "store/profiles.h"
#include "web/assets.h"

#include <inttypes.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum { NONCE_DIGITS = 32 };

/* Of each, a report has the first page. */
static const struct part {
    const char *name;
    handler handle;
    const char *const *query;
} parts[] = {
    {"status", get_campaign, NULL},
    {"results", get_results, NULL},
    {"samples", get_samples, NULL},
    {"outliers", get_outliers, NULL},
    {"jobs", get_jobs, (const char *const[]){"limit", "1000", NULL}},
    {"functions", get_profile, NULL},
    {"losses", get_profile, (const char *const[]){"view", "scaling", NULL}},
    {"stacks", get_profile, (const char *const[]){"view", "stacks", NULL}},
};

struct report {
    struct text data; /* a JSON object, still open */
    size_t done;
    struct request inner; /* for the part at hand */
};

static void inner_clear(struct request *inner)
{
    inner->campaign = (struct campaign){0}; /* it was lent */
    request_clear(inner);
    *inner = (struct request){0};
}

static void report_free(void *state)
{
    struct report *report = state;
    inner_clear(&report->inner);
    text_free(&report->data);
    free(report);
}

static void add_element(struct text *html, const char *tag, const char *nonce, const char *contents)
{
    text_printf(html, "<%s nonce=\"%s\">\n%s</%s>\n", tag, nonce, contents, tag);
}

/* Users' text is only in the data. With no "<" there, none of it can end the element. */
static void add_data(struct text *html, const char *json)
{
    text_append(html, "<script type=\"application/json\" id=\"data\">");
    for (; *json; json++)
        if (*json == '<')
            text_append(html, "\\u003c");
        else
            text_append_char(html, *json);
    text_append(html, "</script>\n");
}

static int send_report(struct request *request, const char *json)
{
    AUTO_FREE char *nonce = random_token(NONCE_DIGITS);
    struct text html = {0};
    text_printf(&html,
                "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                "script-src 'nonce-%s'; style-src 'nonce-%s'; base-uri 'none'; form-action 'none'; "
                "require-trusted-types-for 'script'\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<title>Campaign %" PRId64 "</title>\n",
                nonce, nonce, request->campaign.id);
    add_element(&html, "style", nonce, web_style);
    text_append(&html, "<body class=\"report\">\n<main id=\"view\"></main>\n"
                       "<noscript>Open this report in a browser with JavaScript.</noscript>\n");
    add_data(&html, json);
    add_element(&html, "script", nonce, web_chart_script);
    add_element(&html, "script", nonce, web_common_script);
    add_element(&html, "script", nonce, web_report_script);
    reply_content(request, MHD_HTTP_OK, "text/html; charset=utf-8", &html);
    AUTO_FREE char *name = xformat("campaign-%" PRId64 ".html", request->campaign.id);
    reply_as_attachment(request, name);
    return 0;
}

static void work_for_part(void *state)
{
    struct request *inner = &((struct report *)state)->inner;
    inner->work(inner->state);
    inner->work = NULL;
}

static int gather(struct request *request, struct error *err)
{
    static const char *const no_query[] = {NULL};
    struct report *report = request->state;
    struct request *inner = &report->inner;
    bool profiled = store_profile_totals(request->store, request->campaign.id).done > 0;
    for (; report->done < COUNT_OF(parts); report->done++) {
        const struct part *part = &parts[report->done];
        if (part->handle == get_profile && !profiled)
            continue;
        if (!inner->next)
            *inner = (struct request){.server = request->server,
                                      .engine = request->engine,
                                      .store = request->store,
                                      .inner_query = part->query ? part->query : no_query,
                                      .next = part->handle};
        inner->campaign = request->campaign; /* lent */
        while (!inner->status) {
            if (inner->next(inner, err) < 0)
                return -1;
            if (inner->work)
                return request_defer(request, work_for_part, gather);
        }
        text_printf(&report->data, ",\"%s\":%s", part->name, text_string(&inner->chunk));
        inner_clear(inner);
    }
    text_append_char(&report->data, '}');
    return send_report(request, report->data.data);
}

int get_report(struct request *request, struct error *err)
{
    struct report *report = request->state = xcalloc(1, sizeof *report);
    request->free_state = report_free;
    AUTO_FREE char *host = host_name();
    struct report_origin origin = {
        CAMPAIGN_VERSION, host, clock_now(),
        store_revision_of(request->store, &request->arena, request->campaign.id)};
    AUTO_FREE char *json = record_dump(report_origin, &origin);
    text_append(&report->data, "{\"origin\":");
    text_append_utf8(&report->data, json, strlen(json));
    text_append_char(&report->data, '\n');
    return gather(request, err);
}
