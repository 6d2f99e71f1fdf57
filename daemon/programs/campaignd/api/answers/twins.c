/* twins.c - hold a baseline's twins against its results: see lineage.h. */
#include "api/answers/lineage.h"

#include "campaign/text.h"
#include "core/definition/metric.h"
#include "model/notation.h"
#include "model/plan.h"
#include "stats/reproduction.h"
#include "stats/summary.h"
#include "store/campaigns.h"
#include "store/configurations.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct twins twins_of(struct store *store, const struct campaign *campaign)
{
    struct twins twins = {campaign, .baseline.store = store};
    AUTO_CAMPAIGN struct campaign baseline = {0};
    if (campaign->settings.against && store_campaign(store, campaign->settings.against, &baseline))
        lineage_load(&twins.baseline, baseline.experiment, baseline.id + 1, USUAL_CAMPAIGNS);
    return twins;
}

static struct clocks clocks_of(struct store *store, const struct campaign *campaign,
                               const struct configuration_row *row)
{
    AUTO_SAMPLES struct samples wall = counted_samples(store, campaign, row, "time");
    AUTO_SAMPLES struct samples cpu = counted_samples(store, campaign, row, "cpu_time");
    return (struct clocks){order_median(wall.values, wall.count),
                           order_median(cpu.values, cpu.count)};
}

static enum metric_kind kind_of(const struct metric_traits *metric)
{
    if (metric->built_in)
        return string_equals(metric->unit, "s") ? METRIC_CLOCK : METRIC_OTHER;
    if (metric->better == BETTER_HIGHER)
        return METRIC_RATE;
    return !metric->unit || !isnan(metric_seconds(metric->unit, metric->better)) ? METRIC_TIMER
                                                                                 : METRIC_OTHER;
}

/* NULL if there is none. */
static struct stored_result *stored_result(struct twins *twins, struct arena *arena,
                                           const struct spec *spec, const char *metric)
{
    struct lineage *lineage = &twins->baseline;
    if (!lineage->count) {
        const struct inherited_result *inherited = FIND(spec->stored_results, metric);
        return inherited ? inherited->result : NULL;
    }
    const struct campaign *baseline = &lineage->eras->campaign;
    if (!string_starts(spec->key, BASELINE_KEY_PREFIX))
        return NULL;
    const char *key = spec->key + strlen(BASELINE_KEY_PREFIX);
    const struct configuration_row *row = era_row(lineage->eras, key);
    if (!row || !metrics_agree(FIND(baseline->settings.metrics, metric),
                               FIND(twins->campaign->settings.metrics, metric)))
        return NULL;
    const struct spec *original = store_spec(lineage->store, arena, baseline->id, row->position);
    /* Either of the two may have been reread since. */
    if (original && !metric_is_read_alike(spec, original, metric))
        return NULL;
    AUTO_READING struct reading reading = reading_load(lineage->store, baseline, row, metric);
    struct measurements runs = reading.side.runs;
    if (!runs.n || (reading.samples.has_literal &&
                    store_has_converted(lineage->store, twins->campaign->id, metric)))
        return NULL;
    struct offset offset = lineage_offset(lineage, key, baseline, metric, false);
    struct clocks clocks = clocks_of(lineage->store, baseline, row);
    struct stored_result *result = arena_new(arena, struct stored_result);
    *result = (struct stored_result){.wall = clocks.wall,
                                     .cpu = clocks.cpu,
                                     .tick = reading.samples.tick,
                                     .variance = offset.variance,
                                     .degrees = offset.degrees,
                                     .runs = outcomes_of(lineage->store, baseline, row)};
    for (size_t i = 0; i < runs.n; i++) {
        *APPEND(arena, &result->values) = runs.values[i];
        *APPEND(arena, &result->jobs) = runs.jobs ? runs.jobs[i] : 0;
    }
    return result;
}

/* How the twin differs from the result, or NULL. The caller frees it. */
static char *fault_of(const struct twins *twins, const struct configuration_row *twin,
                      const struct stored_result *result, const char *metric, double threshold)
{
    struct store *store = twins->baseline.store;
    const struct campaign *campaign = twins->campaign;
    size_t count = (size_t)campaign->settings.goal.challengers;
    struct failure_pair pair = {result->runs, outcomes_of(store, campaign, twin)};
    if (rerun_fails_more(pair, count))
        return xformat("%d of its %d runs failed, against %d of %d in campaign %" PRId64,
                       pair.new.failed, pair.new.failed + pair.new.ok, pair.base.failed,
                       pair.base.failed + pair.base.ok, campaign->settings.against);

    size_t n = result->values.count;
    AUTO_FREE int *jobs = xcalloc(n, sizeof *jobs);
    for (size_t i = 0; i < n && i < result->jobs.count; i++)
        jobs[i] = (int)result->jobs.items[i];
    AUTO_READING struct reading again = reading_load(store, campaign, twin, metric);
    struct rerun rerun = {.stored = {result->values.items, n, jobs},
                          .again = again.side.runs,
                          .tick = fmax(result->tick, again.samples.tick),
                          .history = {result->variance, result->degrees},
                          .stored_clocks = {result->wall, result->cpu},
                          .again_clocks = clocks_of(store, campaign, twin),
                          .kind = kind_of(again.metric)};
    if (!again.samples.count || !rerun_differs(&rerun, count, threshold))
        return NULL;
    AUTO_FREE char *before =
        rough_quantity(order_median(result->values.items, n), again.metric->unit);
    AUTO_FREE char *now = rough_quantity(again.side.median.value, again.metric->unit);
    return xformat("its %s was %s in campaign %" PRId64 ", and is now %s", metric, before,
                   campaign->settings.against, now);
}

const char *twin_fault(struct twins *twins, struct arena *arena,
                       const struct configuration_row *twin, const char *metric, double threshold)
{
    if (twin->state == PROGRESS_GIVEN_UP)
        return twin->error ? twin->error : "it failed";
    AUTO_ARENA struct arena scratch = {0};
    const struct spec *spec =
        store_spec(twins->baseline.store, &scratch, twins->campaign->id, twin->position);
    const char *primary = twins->campaign->settings.primary;
    const char *const metrics[] = {primary, string_equals(metric, primary) ? NULL : metric};
    bool checked = false;
    for (size_t i = 0; spec && i < COUNT_OF(metrics) && metrics[i]; i++) {
        const struct stored_result *result = stored_result(twins, &scratch, spec, metrics[i]);
        char *fault = result ? fault_of(twins, twin, result, metrics[i], threshold) : NULL;
        if (fault)
            return arena_keep(arena, fault);
        checked |= result != NULL;
    }
    twins->unchecked |= !checked;
    return NULL;
}

static void inherit(struct twins *twins, int position)
{
    struct store *store = twins->baseline.store;
    AUTO_ARENA struct arena arena = {0};
    struct spec *spec = store_spec(store, &arena, twins->campaign->id, position);
    if (!spec)
        return;
    struct inherited_result_list results = {0};
    FOR_EACH (metric, twins->campaign->settings.metrics)
        if (!metric->is_family)
            *APPEND(&arena, &results) = (struct inherited_result){
                metric->name, stored_result(twins, &arena, spec, metric->name)};
    spec->stored_results = results;
    store_amend_spec(store, twins->campaign->id, position, spec);
}

void twins_inherit_results(struct store *store, int64_t baseline)
{
    for (int64_t id = 0; (id = store_next_rematch(store, baseline, id));) {
        AUTO_CAMPAIGN struct campaign campaign = {0};
        if (!store_campaign(store, id, &campaign))
            continue;
        struct twins twins = twins_of(store, &campaign);
        AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, id);
        FOR_EACH (row, rows)
            if (is_baseline_twin(&campaign, row))
                inherit(&twins, row->position);
        store_touch_campaign(store, id);
        lineage_clear(&twins.baseline);
    }
}
