#include "api/answers/twins.h"

#include "api/answers/caveats.h"
#include "api/answers/naming.h"
#include "core/decisions/contest.h"
#include "core/results/phrases.h"
#include "model/plan.h"
#include "stats/order.h"
#include "stats/reproduction.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/rematches.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static int64_t baseline_of(const struct campaign *campaign)
{
    return field_int(campaign->settings_json, "against", 0);
}

struct twins twins_of(struct store *store, const struct campaign *campaign)
{
    struct twins twins = {campaign, (size_t)contest_from_json(campaign->settings_json).challengers,
                          lineage_start(store)};
    AUTO_CAMPAIGN struct campaign baseline = {0};
    if (baseline_of(campaign) && store_campaign(store, baseline_of(campaign), &baseline))
        lineage_load(&twins.baseline, baseline.experiment, baseline.id + 1, USUAL_CAMPAIGNS);
    return twins;
}

void twins_clear(struct twins *twins)
{
    lineage_clear(&twins->baseline);
}

static struct clocks clocks_of(struct store *store, const struct campaign *campaign,
                               const struct configuration_row *row)
{
    AUTO_SAMPLES struct samples wall = counted_samples(store, campaign, row, "time");
    AUTO_SAMPLES struct samples cpu = counted_samples(store, campaign, row, "cpu_time");
    return (struct clocks){order_median(wall.values, wall.count),
                           order_median(cpu.values, cpu.count)};
}

static enum metric_kind kind_of(json_object *traits)
{
    const char *unit = field_text(traits, "unit");
    if (field_bool(traits, "built_in"))
        return string_equals(unit, "s") ? METRIC_CLOCK : METRIC_OTHER;
    if (string_equals(field_text(traits, "better"), "higher"))
        return METRIC_RATE;
    return !unit || string_equals(unit, "s") ? METRIC_TIMER : METRIC_OTHER;
}

/* {values, jobs, wall, cpu, tick, variance, degrees, ok, failed}, or NULL. The caller drops it. */
static json_object *stored_result(struct twins *twins, json_object *spec, const char *metric)
{
    struct lineage *lineage = &twins->baseline;
    if (!lineage->count)
        return json_object_get(field(field(spec, "stored_results"), metric));
    const struct campaign *baseline = &lineage->eras->campaign;
    const char *own_key = field_text(spec, "key");
    if (!string_starts(own_key, BASELINE_KEY_PREFIX))
        return NULL;
    const char *key = own_key + strlen(BASELINE_KEY_PREFIX);
    const struct configuration_row *row = era_row(lineage->eras, key);
    if (!row || !metrics_agree(field(field(baseline->settings_json, "metrics"), metric),
                               field(field(twins->campaign->settings_json, "metrics"), metric)))
        return NULL;
    AUTO_READING struct reading reading = reading_load(lineage->store, baseline, row, metric);
    struct measurements runs = reading.side.runs;
    if (!runs.n)
        return NULL;
    json_object *result = json_object_new_object();
    json_object *values = put(result, "values", json_object_new_array());
    json_object *jobs = put(result, "jobs", json_object_new_array());
    for (size_t i = 0; i < runs.n; i++) {
        list_add(values, json_object_new_double(runs.values[i]));
        list_add(jobs, json_object_new_int(runs.jobs ? runs.jobs[i] : 0));
    }
    struct offset offset = lineage_offset(lineage, key, baseline, metric);
    struct outcomes outcomes = outcomes_of(lineage->store, baseline, row);
    struct clocks clocks = clocks_of(lineage->store, baseline, row);
    put_number(result, "wall", clocks.wall);
    put_number(result, "cpu", clocks.cpu);
    put_number(result, "tick", reading.samples.tick);
    put_number(result, "variance", offset.variance);
    put_number(result, "degrees", offset.degrees);
    put_int(result, "ok", outcomes.ok);
    put_int(result, "failed", outcomes.failed);
    return result;
}

static char *fault_in_values(const struct twins *twins, const struct configuration_row *twin,
                             json_object *result, const char *metric, double threshold)
{
    size_t n = list_length(field(result, "values"));
    AUTO_FREE double *values = xcalloc(n, sizeof *values);
    AUTO_FREE int *jobs = xcalloc(n, sizeof *jobs);
    for (size_t i = 0; i < n; i++) {
        values[i] = json_object_get_double(list_item(field(result, "values"), i));
        jobs[i] = json_object_get_int(list_item(field(result, "jobs"), i));
    }
    AUTO_READING struct reading again =
        reading_load(twins->baseline.store, twins->campaign, twin, metric);
    json_object *traits = field(field(twins->campaign->settings_json, "metrics"), metric);
    const char *unit = field_text(traits, "unit");
    struct rerun rerun = {
        .stored = {values, n, jobs},
        .again = again.side.runs,
        .tick = fmax(field_number(result, "tick"), again.samples.tick),
        .history = {field_number(result, "variance"), field_number(result, "degrees")},
        .stored_clocks = {field_number(result, "wall"), field_number(result, "cpu")},
        .again_clocks = clocks_of(twins->baseline.store, twins->campaign, twin),
        .kind = kind_of(traits)};
    if (!again.samples.count || !rerun_differs(&rerun, twins->count, threshold))
        return NULL;
    struct text fault = {0};
    text_printf(&fault, "its %s was ", metric);
    phrase_quantity(&fault, order_median(values, n), unit);
    text_printf(&fault, " in campaign %" PRId64 ", and is now ", baseline_of(twins->campaign));
    phrase_quantity(&fault, again.side.median.value, unit);
    return text_take(&fault);
}

static char *fault_in_outcomes(const struct twins *twins, const struct configuration_row *twin,
                               json_object *result)
{
    struct failure_pair pair = {
        {(int)field_int(result, "ok", 0), (int)field_int(result, "failed", 0)},
        outcomes_of(twins->baseline.store, twins->campaign, twin)};
    if (!rerun_fails_more(pair, twins->count))
        return NULL;
    return xformat("%d of its %d runs failed, against %d of %d in campaign %" PRId64,
                   pair.new.failed, pair.new.failed + pair.new.ok, pair.base.failed,
                   pair.base.failed + pair.base.ok, baseline_of(twins->campaign));
}

struct twin_check twin_check(struct twins *twins, const struct configuration_row *twin,
                             const char *metric, double threshold)
{
    if (twin->state == PROGRESS_GIVEN_UP)
        return (struct twin_check){true, xstrdup(twin->error ? twin->error : "it failed")};
    AUTO_JSON json_object *spec =
        json_store_spec(twins->baseline.store, twins->campaign->id, twin->position);
    const char *primary = field_text(twins->campaign->settings_json, "primary");
    const char *const metrics[] = {primary, string_equals(metric, primary) ? NULL : metric};
    struct twin_check check = {0};
    for (size_t i = 0; i < COUNT_OF(metrics) && metrics[i] && !check.fault; i++) {
        AUTO_JSON json_object *result = stored_result(twins, spec, metrics[i]);
        if (!result)
            continue;
        check = (struct twin_check){true, fault_in_outcomes(twins, twin, result)};
        if (!check.fault)
            check.fault = fault_in_values(twins, twin, result, metrics[i], threshold);
    }
    return check;
}

static void inherit(struct twins *twins, int position)
{
    struct store *store = twins->baseline.store;
    AUTO_JSON json_object *spec = json_store_spec(store, twins->campaign->id, position);
    json_object *results = ensure_map(spec, "stored_results");
    json_object_object_foreach (field(twins->campaign->settings_json, "metrics"), metric, traits) {
        (void)traits;
        put(results, metric, stored_result(twins, spec, metric));
    }
    json_store_amend_spec(store, twins->campaign->id, position, spec);
}

void twins_inherit_results(struct store *store, int64_t baseline)
{
    for (int64_t id = 0; (id = store_next_rematch(store, baseline, id));) {
        AUTO_CAMPAIGN struct campaign campaign = {0};
        if (!store_campaign(store, id, &campaign))
            continue;
        AUTO_TWINS struct twins twins = twins_of(store, &campaign);
        AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, id);
        for (size_t i = 0; i < rows.count; i++)
            if (is_baseline_twin(&campaign, &rows.items[i]))
                inherit(&twins, rows.items[i].position);
    }
}
