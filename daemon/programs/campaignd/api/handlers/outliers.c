/* outliers.c - serve the runs that are flagged, with what set each apart. */
#include "api/routes.h"

#include "api/answers/naming.h"
#include "api/answers/reading.h"
#include "campaign/units.h"
#include "core/results/symptoms.h"
#include "stats/order.h"
#include "stats/outliers.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/configurations.h"
#include "store/exclusions.h"
#include "store/slow_nodes.h"

#include <math.h>
#include <microhttpd.h>

/* So many runs, evenly spaced, stand for the typical one. */
enum { TYPICAL_RUNS = 31 };

struct search {
    struct request *request;
    const char *metric;
    json_object *slow_nodes; /* a set */
    json_object *entries;
    json_object *unjudged;
};

static double use_of(const struct json_run *run, enum usage usage)
{
    return field_number(usage == USAGE_CPU_TIME ? run->metrics : run->details, usage_names[usage]);
}

static struct odd_run typical_run(struct request *request, const struct samples *samples)
{
    double values[USAGE_COUNT + 1][TYPICAL_RUNS];
    size_t counts[USAGE_COUNT + 1] = {0};
    size_t taken = samples->count < TYPICAL_RUNS ? samples->count : TYPICAL_RUNS;
    for (size_t i = 0; i < taken; i++) {
        AUTO_RUN struct json_run run = {0};
        json_store_run(request->store, request->campaign.id,
                       samples->runs[i * samples->count / taken], &run);
        for (size_t j = 0; j <= USAGE_COUNT; j++) {
            double value = j < USAGE_COUNT ? use_of(&run, j) : field_number(run.metrics, "time");
            if (!isnan(value))
                values[j][counts[j]++] = value;
        }
    }
    struct odd_run typical = {.typical_time =
                                  order_median(values[USAGE_COUNT], counts[USAGE_COUNT])};
    for (size_t j = 0; j < USAGE_COUNT; j++)
        typical.typical[j] = order_median(values[j], counts[j]);
    return typical;
}

static void explain(const struct search *search, json_object *entry, const struct json_run *run,
                    struct odd_run odd)
{
    json_object *nodes = field(run->details, "nodes");
    for (size_t i = 0; i < list_length(nodes); i++)
        if (list_text(nodes, i) && field(search->slow_nodes, list_text(nodes, i)))
            odd.slow_node = list_text(nodes, i);
    for (enum usage usage = 0; usage < USAGE_COUNT; usage++)
        odd.used[usage] = use_of(run, usage);
    odd.time = field_number(run->metrics, "time");
    symptoms_explain(entry, &odd);
}

static json_object *outlier_view(const struct json_run *run, const char *name, double value,
                                 double median)
{
    json_object *entry = json_object_new_object();
    put_int(entry, "run", run->id);
    put_text(entry, "configuration", name);
    put_int(entry, "repetition", run->repetition);
    put_number(entry, "value", value);
    put_number(entry, "median", median);
    put_number(entry, "deviation", (value - median) / fabs(median));
    put_int(entry, "job", run->job);
    put_from(entry, "nodes", run->details);
    put_number(entry, "started", run->started);
    return entry;
}

static void add_outliers(const struct search *search, const struct configuration_row *row)
{
    struct request *request = search->request;
    const struct campaign *campaign = &request->campaign;
    AUTO_SAMPLES struct samples samples =
        counted_samples(request->store, campaign, row, search->metric);
    if (samples.count < OUTLIERS_FEWEST)
        list_add(search->unjudged, json_object_new_string(row->name));
    AUTO_FREE enum outlier_mark *marks = xcalloc(samples.count, sizeof *marks);
    outliers_mark(samples.values, samples.count, samples.tick, marks);
    double median = order_median(samples.values, samples.count);
    bool higher_is_better = figures_higher_is_better(campaign->settings_json, search->metric);
    AUTO_JSON json_object *jobs_seen = json_object_new_object();
    size_t before = list_length(search->entries);
    struct odd_run odd = {0};
    for (size_t i = 0; i < samples.count; i++) {
        bool first = false;
        if (i == 0 || samples.jobs[i] != samples.jobs[i - 1]) {
            struct label job = format_number(samples.jobs[i]);
            first = !field(jobs_seen, job.text) && !(i == 0 && is_measured_afresh(row));
            put_bool(jobs_seen, job.text, true);
        }
        AUTO_RUN struct json_run run = {0};
        if (marks[i] != OUTLIER_FLAGGED ||
            !json_store_run(request->store, campaign->id, samples.runs[i], &run))
            continue;
        if (list_length(search->entries) == before)
            odd = typical_run(request, &samples);
        odd.first = first;
        odd.worse = (samples.values[i] < median) == higher_is_better;
        explain(search,
                list_add(search->entries, outlier_view(&run, row->name, samples.values[i], median)),
                &run, odd);
    }
}

static void add_exclusions(struct request *request, const struct configuration_row *row,
                           json_object *entries)
{
    AUTO_JSON json_object *own =
        json_store_exclusions(request->store, request->campaign.id, row->position);
    for (size_t i = 0; i < list_length(own); i++)
        put_text(list_add(entries, json_object_get(list_item(own, i))), "configuration", row->name);
}

int get_outliers(struct request *request, struct error *err)
{
    const struct campaign *campaign = &request->campaign;
    const char *metric = request_parameter(request, "metric");
    AUTO_FREE bool *chosen = NULL;
    if (metric_named(campaign, &metric, err) < 0 ||
        configurations_named(request, request_parameter(request, "configuration"), &chosen, err) <
            0)
        return -1;
    json_object *reply = json_object_new_object();
    put_int(reply, "id", campaign->id);
    put_text(reply, "metric", metric);
    put_from(reply, "unit", field(field(campaign->settings_json, "metrics"), metric));
    json_object *slow = put(reply, "slow_nodes", store_slow_nodes(request->store, campaign));
    AUTO_JSON json_object *slow_names = json_object_new_object();
    for (size_t i = 0; i < list_length(slow); i++)
        put_bool(slow_names, field_text(list_item(slow, i), "node"), true);
    struct search search = {request, metric, slow_names,
                            put(reply, "outliers", json_object_new_array()), NULL};
    search.unjudged = put(reply, "unjudged", json_object_new_array());
    json_object *excluded = put(reply, "excluded", json_object_new_array());
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_configurations(request->store, campaign->id);
    for (size_t i = 0; i < rows.count; i++) {
        if (chosen && !chosen[i])
            continue;
        add_outliers(&search, &rows.items[i]);
        add_exclusions(request, &rows.items[i], excluded);
    }
    return reply_json(request, MHD_HTTP_OK, reply);
}
