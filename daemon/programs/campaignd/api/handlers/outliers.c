/* outliers.c - serve the runs that are flagged, with what set each apart. */
#include "api/handlers/handlers.h"

#include "api/answers/naming.h"
#include "api/answers/reading.h"
#include "campaign/table.h"
#include "campaign/units.h"
#include "loop/slow_nodes.h"
#include "stats/diagnostics.h"
#include "stats/summary.h"
#include "store/runs.h"

#include <math.h>
#include <microhttpd.h>

/* So many runs, evenly spaced, stand for the typical one. */
enum { TYPICAL_RUNS = 31 };

static double use_of(const struct run *run, int usage)
{
    if (usage == USAGE_CPU_TIME || usage == USAGE_TIME)
        return number_named(run->metrics, usage == USAGE_TIME ? "time" : "cpu_time");
    int64_t count =
        usage == USAGE_PAGE_FAULTS ? run->details.page_faults : run->details.context_switches;
    return count < 0 ? NAN : (double)count;
}

static void find_typical(struct request *request, const struct samples *samples, double *typical)
{
    AUTO_ARENA struct arena arena = {0};
    struct numbers known[USAGE_TIME + 1] = {0};
    size_t taken = samples->count < TYPICAL_RUNS ? samples->count : TYPICAL_RUNS;
    for (size_t i = 0; i < taken; i++) {
        struct run run = BLANK(run);
        store_run(request->store, &arena, request->campaign.id,
                  samples->runs[i * samples->count / taken], &run);
        for (int usage = 0; usage <= USAGE_TIME; usage++)
            if (!isnan(use_of(&run, usage)))
                *APPEND(&arena, &known[usage]) = use_of(&run, usage);
    }
    for (int usage = 0; usage <= USAGE_TIME; usage++)
        typical[usage] = order_median(known[usage].items, known[usage].count);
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
    for (int usage = 0; usage <= USAGE_TIME; usage++)
        odd.used[usage] = use_of(&run, usage);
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
            find_typical(request, &samples, odd.typical);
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
                                   .slow_nodes = find_slow_nodes(request->store, arena, campaign)};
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
