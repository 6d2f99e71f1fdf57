/* metrics.c - serve /metrics: the daemon's totals, and the latest figures of recent experiments.
 * A campaign's lines are cached, and are computed between other requests when they are not. */
#include "api/handlers/handlers.h"

#include "api/answers/cache.h"
#include "api/answers/feed.h"
#include "api/answers/summaries.h"
#include "campaign/clock.h"
#include "campaign/units.h"
#include "loop/engine.h"
#include "store/tallies.h"

#include <math.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_EXPERIMENTS = 20, MOST_CONFIGURATIONS = 100 };

/* ---- Prometheus's text format, version 0.0.4 ---- */

/* Comes before a name's samples. One that ends in _total is a counter, and any other a gauge. */
static void prometheus_describe(struct text *out, const char *name, const char *help)
{
    text_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
                string_equals(strrchr(name, '_'), "_total") ? "counter" : "gauge");
}

/* Adds to a list of labels. The value may be any bytes, or NULL for none. */
static void prometheus_label(struct text *labels, const char *name, const char *value)
{
    AUTO_TEXT struct text plain = {0};
    text_append_visible(&plain, value ? value : "", value ? strlen(value) : 0);
    text_printf(labels, "%s%s=\"", labels->length ? "," : "", name);
    for (const char *at = text_string(&plain); *at; at++) {
        if (strchr("\\\"", *at))
            text_append_char(labels, '\\');
        text_append_char(labels, *at);
    }
    text_append_char(labels, '"');
}

/* Writes nothing for a value that is not finite. */
static void prometheus_sample(struct text *out, const char *name, const char *labels, double value)
{
    if (isfinite(value))
        text_printf(out, *labels ? "%s{%s} %s\n" : "%s%s %s\n", name, labels,
                    format_number(value).text);
}

/* ---- The daemon ---- */

static void add_single(struct text *out, const char *name, const char *help, double value)
{
    prometheus_describe(out, name, help);
    prometheus_sample(out, name, "", value);
}

static void add_labelled(struct text *out, const char *name, const char *label, const char *text,
                         double value)
{
    AUTO_TEXT struct text labels = {0};
    prometheus_label(&labels, label, text);
    prometheus_sample(out, name, labels.data, value);
}

static void add_health(struct text *out, struct request *request)
{
    AUTO_FREE char *trouble = trouble_describe(request->engine, 0);
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    add_single(out, "campaignd_healthy", "1, or 0 while a fault holds campaigns up.", !trouble);
    prometheus_describe(out, "campaignd_build_info", "The daemon's version.");
    add_labelled(out, "campaignd_build_info", "version", CAMPAIGN_VERSION, 1);
    add_single(out, "campaignd_event_streams", "Open streams of events.",
               request->server->feed->clients);
    add_single(out, "process_start_time_seconds", "When the daemon started, in Unix time.",
               request->server->started);
    add_single(out, "process_cpu_seconds_total", "The daemon's own CPU time.",
               (double)clock() / CLOCKS_PER_SEC);
    add_single(out, "process_resident_memory_bytes", "The daemon's resident memory.",
               (double)resident);
}

static void add_jobs(struct text *out, struct store *store)
{
    struct activity activity = store_activity(store, clock_now());
    prometheus_describe(out, "campaignd_jobs", "Jobs that have not ended.");
    for (int state = 0; state < JOB_DONE; state++)
        add_labelled(out, "campaignd_jobs", "state", job_state_names[state], activity.jobs[state]);
    prometheus_describe(out, "campaignd_jobs_ended_total", "Jobs that have ended.");
    for (int state = JOB_DONE; state < JOB_STATE_COUNT; state++)
        add_labelled(out, "campaignd_jobs_ended_total", "state", job_state_names[state],
                     store_tally(store, "jobs", job_state_names[state]));
    add_single(out, "campaignd_cores", "Cores that running jobs hold.", activity.cores);
    add_single(out, "campaignd_running_core_seconds", "What running jobs have cost so far.",
               activity.core_seconds);
    add_single(out, "campaignd_core_seconds_total", "What ended jobs have cost.",
               store_tally(store, "core-seconds", ""));
}

static void add_counts(struct text *out, struct store *store)
{
    prometheus_describe(out, "campaignd_campaigns", "Stored campaigns.");
    for (int state = 0; state < CAMPAIGN_STATE_COUNT; state++)
        add_labelled(out, "campaignd_campaigns", "state", campaign_state_names[state],
                     store_tally(store, "campaigns", campaign_state_names[state]));
    prometheus_describe(out, "campaignd_runs_total", "Runs that have ended.");
    for (int kind = 0; kind < RUN_KIND_COUNT; kind++) {
        for (int outcome = 0; outcome < RUN_OUTCOME_COUNT; outcome++) {
            AUTO_TEXT struct text labels = {0};
            prometheus_label(&labels, "kind", run_kind_names[kind]);
            prometheus_label(&labels, "outcome", run_outcome_names[outcome]);
            prometheus_sample(out, "campaignd_runs_total", labels.data,
                              store_tally(store, run_kind_names[kind], run_outcome_names[outcome]));
        }
    }
}

/* ---- Experiments ---- */

enum source { OF_CAMPAIGN, OF_CONFIGURATION, OF_METRIC };

static const struct family {
    const char *name, *help;
    enum source source;
} families[] = {
    {"campaignd_experiment_campaign", "The number of the campaign that the results are from.",
     OF_CAMPAIGN},
    {"campaignd_experiment_end_time_seconds", "When that campaign ended, in Unix time.",
     OF_CAMPAIGN},
    {"campaignd_experiment_failed", "1 if that campaign failed.", OF_CAMPAIGN},
    {"campaignd_experiment_omitted_configurations", "Those beyond the limit, which have no series.",
     OF_CAMPAIGN},
    {"campaignd_result_runs", "The runs behind the median.", OF_METRIC},
    {"campaignd_result_median", "The primary metric's median.", OF_METRIC},
    {"campaignd_result_median_low", "The low end of its 95% interval.", OF_METRIC},
    {"campaignd_result_median_high", "The high end of its 95% interval.", OF_METRIC},
    {"campaignd_result_speedup", "The speed-up over the reference.", OF_CONFIGURATION},
    {"campaignd_result_efficiency", "The parallel efficiency, as a fraction.", OF_CONFIGURATION},
    {"campaignd_result_efficiency_low", "The low end of its 95% interval.", OF_CONFIGURATION},
    {"campaignd_result_efficiency_high", "The high end of its 95% interval.", OF_CONFIGURATION},
};

enum { FAMILY_COUNT = COUNT_OF(families) };

struct scrape {
    int64_t campaigns[MOST_EXPERIMENTS];
    size_t count, finished;
    struct text all[FAMILY_COUNT]; /* a family's lines must stand together */

    /* Of the campaign that is being computed. */
    int64_t generation;
    struct summaries summaries;
    size_t position;
    struct text lines[FAMILY_COUNT];
};

static void start_afresh(struct scrape *scrape)
{
    summaries_clear(&scrape->summaries);
    scrape->summaries.lean = true;
    scrape->position = 0;
    scrape->generation = 0;
    for (size_t i = 0; i < FAMILY_COUNT; i++)
        text_free(&scrape->lines[i]);
}

static void scrape_free(void *state)
{
    struct scrape *scrape = state;
    start_afresh(scrape);
    for (size_t i = 0; i < FAMILY_COUNT; i++)
        text_free(&scrape->all[i]);
    free(scrape);
}

/* `values` are in the order of the source's families. */
static void add_samples(struct scrape *scrape, enum source source, const struct text *labels,
                        const double *values)
{
    for (size_t i = 0; i < FAMILY_COUNT; i++)
        if (families[i].source == source)
            prometheus_sample(&scrape->lines[i], families[i].name, labels->data, *values++);
}

static void add_configuration(struct scrape *scrape, struct request *request)
{
    const struct metric_traits *metric = primary_metric(&request->campaign.settings);
    AUTO_ARENA struct arena arena = {0};
    struct configuration_result entry =
        summaries_entry(&scrape->summaries, request, &arena, scrape->position++, NULL);
    AUTO_TEXT struct text labels = {0};
    prometheus_label(&labels, "experiment", request->campaign.experiment);
    prometheus_label(&labels, "configuration", entry.name);
    add_samples(scrape, OF_CONFIGURATION, &labels,
                (double[]){entry.speedup.value, entry.efficiency.value, entry.efficiency.low,
                           entry.efficiency.high});
    prometheus_label(&labels, "metric", metric->name);
    prometheus_label(&labels, "unit", metric->unit);
    const struct metric_summary *summary = summary_in(&entry, metric->name);
    if (summary)
        add_samples(scrape, OF_METRIC, &labels,
                    (double[]){summary->n, summary->median, summary->low, summary->high});
}

static void add_campaign(struct scrape *scrape, const struct campaign *campaign)
{
    AUTO_TEXT struct text labels = {0};
    prometheus_label(&labels, "experiment", campaign->experiment);
    add_samples(scrape, OF_CAMPAIGN, &labels,
                (double[]){(double)campaign->id, campaign->ended,
                           campaign->state == CAMPAIGN_FAILED,
                           (double)(scrape->summaries.loaded - scrape->position)});
}

/* Returns whether it is done, with each family's lines, and a NUL after them, in `block`. */
static bool compute(struct scrape *scrape, struct request *request, double deadline,
                    struct text *block)
{
    if (!scrape->generation)
        scrape->generation = request->campaign.generation;
    if (!summaries_load(&scrape->summaries, request, deadline))
        return false;
    while (scrape->position < scrape->summaries.loaded && scrape->position < MOST_CONFIGURATIONS) {
        add_configuration(scrape, request);
        if (clock_monotonic() > deadline)
            return false;
    }
    add_campaign(scrape, &request->campaign);
    for (size_t i = 0; i < FAMILY_COUNT; i++)
        text_append_bytes(block, text_string(&scrape->lines[i]), scrape->lines[i].length + 1);
    return true;
}

static void add_block(struct scrape *scrape, const struct text *block)
{
    const char *lines = block->data;
    for (size_t i = 0; i < FAMILY_COUNT; i++, lines += strlen(lines) + 1)
        text_append(&scrape->all[i], lines);
}

static int reply_metrics(struct request *request, const struct scrape *scrape)
{
    struct text out = {0};
    /* Whoever names an experiment has the daemon's own series from another scrape. */
    if (!request_parameter(request, "experiment")) {
        add_health(&out, request);
        add_counts(&out, request->store);
        add_jobs(&out, request->store);
    }
    for (size_t i = 0; i < FAMILY_COUNT; i++) {
        prometheus_describe(&out, families[i].name, families[i].help);
        text_append(&out, text_string(&scrape->all[i]));
    }
    return reply_content(request, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", &out);
}

static int gather(struct request *request, struct error *err)
{
    struct scrape *scrape = request->state;
    struct campaign *campaign = &request->campaign;
    struct cache *cache = request->server->cache;
    double deadline = request_turn_end();
    for (; scrape->finished < scrape->count; scrape->finished++, start_afresh(scrape)) {
        campaign_clear(campaign);
        if (!store_campaign(request->store, scrape->campaigns[scrape->finished], campaign))
            continue;
        const struct text *found = cache_find(cache, campaign, "metrics");
        AUTO_TEXT struct text block = {0};
        if (!found && !compute(scrape, request, deadline, &block))
            return request_yield(request, gather);
        add_block(scrape, found ? found : &block);
        struct campaign computed = {.id = campaign->id, .generation = scrape->generation};
        if (found || computed.generation != campaign->generation)
            continue;
        if (request_leave_store(request, err) < 0 || request_enter_store(request, err) < 0)
            return -1;
        cache_keep(cache, &computed, "metrics", &block);
    }
    return reply_metrics(request, scrape);
}

int get_metrics(struct request *request, struct error *err)
{
    struct scrape *scrape = xcalloc(1, sizeof *scrape);
    request->state = scrape;
    request->free_state = scrape_free;
    start_afresh(scrape);
    const char *experiment = request_parameter(request, "experiment");
    int64_t id = INT64_MAX;
    if (experiment)
        scrape->campaigns[scrape->count++] = store_latest_finished_of(request->store, experiment);
    while (!experiment && scrape->count < MOST_EXPERIMENTS &&
           (id = store_latest_finished(request->store, id)))
        scrape->campaigns[scrape->count++] = id;
    return gather(request, err);
}
