/* outliers.c - serve the runs that are flagged, with what set each apart. */
#include "api/handlers/handlers.h"

#include "api/answers/naming.h"
#include "api/answers/reading.h"
#include "campaign/table.h"
#include "campaign/units.h"
#include "core/results/symptoms.h"
#include "stats/order.h"
#include "stats/outliers.h"
#include "store/configurations.h"
#include "store/exclusions.h"
#include "store/provenance.h"

#include <math.h>
#include <microhttpd.h>

/* So many runs, evenly spaced, stand for the typical one. */
enum { TYPICAL_RUNS = 31 };

static struct run_usage usage_of(const struct run *run)
{
    int64_t switches = run->details.context_switches;
    int64_t faults = run->details.page_faults;
    return (struct run_usage){number_named(run->metrics, "time"),
                              {[USAGE_CPU_TIME] = number_named(run->metrics, "cpu_time"),
                               [USAGE_CONTEXT_SWITCHES] = switches < 0 ? NAN : (double)switches,
                               [USAGE_PAGE_FAULTS] = faults < 0 ? NAN : (double)faults}};
}

static struct run_usage typical_usage(struct request *request, const struct samples *samples)
{
    AUTO_ARENA struct arena arena = {0};
    double values[USAGE_COUNT + 1][TYPICAL_RUNS];
    size_t counts[USAGE_COUNT + 1] = {0};
    size_t taken = samples->count < TYPICAL_RUNS ? samples->count : TYPICAL_RUNS;
    for (size_t i = 0; i < taken; i++) {
        struct run run = BLANK(run);
        store_run(request->store, &arena, request->campaign.id,
                  samples->runs[i * samples->count / taken], &run);
        struct run_usage usage = usage_of(&run);
        for (size_t j = 0; j <= USAGE_COUNT; j++) {
            double value = j < USAGE_COUNT ? usage.used[j] : usage.time;
            if (!isnan(value))
                values[j][counts[j]++] = value;
        }
    }
    struct run_usage typical = {.time = order_median(values[USAGE_COUNT], counts[USAGE_COUNT])};
    for (size_t j = 0; j < USAGE_COUNT; j++)
        typical.used[j] = order_median(values[j], counts[j]);
    return typical;
}

/* Completes an outlier that has its run, configuration, value and median. */
static void explain(struct request *request, struct outlier *outlier, struct odd_run odd,
                    struct slow_node_list slow)
{
    AUTO_ARENA struct arena arena = {0};
    struct run run = BLANK(run);
    store_run(request->store, &arena, request->campaign.id, outlier->run, &run);
    outlier->repetition = run.repetition;
    outlier->deviation = (outlier->value - outlier->median) / fabs(outlier->median);
    outlier->job = run.job;
    outlier->nodes = run.details.nodes;
    outlier->started = run.started;
    record_keep(outlier, outlier, &request->arena);
    odd.own = usage_of(&run);
    FOR_EACH (node, outlier->nodes)
        if (FIND(slow, *node))
            odd.slow_node = *node;
    symptoms_explain(&request->arena, outlier, &odd);
}

static void add_outliers(struct request *request, struct outliers_reply *reply,
                         const struct configuration_row *row)
{
    const struct campaign *campaign = &request->campaign;
    AUTO_SAMPLES struct samples samples =
        counted_samples(request->store, campaign, row, reply->metric);
    if (samples.count < OUTLIERS_FEWEST)
        *APPEND(&request->arena, &reply->unjudged) = row->name;
    AUTO_FREE enum outlier_mark *marks = xcalloc(samples.count, sizeof *marks);
    outliers_mark(samples.values, samples.count, samples.tick, marks);
    double median = order_median(samples.values, samples.count);
    bool higher_is_better =
        FIND(campaign->settings.metrics, reply->metric)->better == BETTER_HIGHER;
    AUTO_TABLE struct text_set jobs = {0};
    size_t before = reply->outliers.count;
    struct odd_run odd = {0};
    for (size_t i = 0; i < samples.count; i++) {
        odd.first = (i == 0 || samples.jobs[i] != samples.jobs[i - 1]) &&
                    set_add(&jobs, format_number(samples.jobs[i]).text) &&
                    !(i == 0 && is_measured_afresh(row));
        if (marks[i] != OUTLIER_FLAGGED)
            continue;
        if (reply->outliers.count == before)
            odd.typical = typical_usage(request, &samples);
        odd.worse = (samples.values[i] < median) == higher_is_better;
        struct outlier *outlier = APPEND(&request->arena, &reply->outliers);
        *outlier = (struct outlier){samples.runs[i], row->name, .value = samples.values[i],
                                    .median = median};
        explain(request, outlier, odd, reply->slow_nodes);
    }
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
    struct arena *arena = &request->arena;
    struct outliers_reply reply = {campaign->id, metric,
                                   FIND(campaign->settings.metrics, metric)->unit,
                                   .slow_nodes = store_slow_nodes(request->store, arena, campaign)};
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_configurations(request->store, campaign->id);
    FOR_EACH (row, rows) {
        if (chosen && !chosen[row->position])
            continue;
        add_outliers(request, &reply, row);
        struct exclusion_list own =
            store_exclusions(request->store, arena, campaign->id, row->position);
        FOR_EACH (exclusion, own) {
            exclusion->configuration = row->name;
            *APPEND(arena, &reply.excluded) = *exclusion;
        }
    }
    return reply_record(request, MHD_HTTP_OK, outliers_reply, &reply);
}
