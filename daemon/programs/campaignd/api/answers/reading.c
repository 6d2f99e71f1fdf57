#include "api/answers/reading.h"

#include "campaign/text.h"
#include "core/decisions/remedy.h"
#include "core/definition/metric.h"
#include "core/syntax/unit.h"
#include "loop/slow_nodes.h"
#include "model/notation.h"
#include "model/scheduler.h"
#include "store/experiments.h"
#include "store/runs.h"

#include <math.h>
#include <stdlib.h>

bool is_measured_afresh(const struct configuration_row *row)
{
    return row->rule.raced && row->progress.done > row->rule.raced;
}

bool is_baseline_twin(const struct campaign *campaign, const struct configuration_row *row)
{
    return campaign->settings.against && row->reference == row->position;
}

struct samples counted_samples(struct store *store, const struct campaign *campaign,
                               const struct configuration_row *row, const char *metric)
{
    struct samples samples = store_included_samples(store, campaign->id, row->position, metric);
    if (is_measured_afresh(row))
        samples_keep_after(&samples, row->rule.raced);
    return samples;
}

struct size_as_run size_as_run(struct store *store, const struct campaign *campaign,
                               const struct configuration_row *row, const struct spec *spec)
{
    AUTO_ARENA struct arena arena = {0};
    const struct run_details *run =
        row->progress.done ? store_unplanned_ranks(store, &arena, campaign->id, row->position)
                           : NULL;
    if (!run)
        return (struct size_as_run){row->scale, spec ? (double)spec->ranks : NAN,
                                    spec ? (double)spec->ranks_per_node : NAN};
    double ranks = run->ranks ? (double)run->ranks : NAN;
    bool of_ranks =
        campaign->settings.over != OVER_NODES && campaign->settings.over != OVER_THREADS;
    return (struct size_as_run){of_ranks ? row->scale * ranks / run->planned_ranks : row->scale,
                                ranks,
                                run->nodes.count ? ceil(ranks / (double)run->nodes.count) : NAN};
}

static void summarize_reading(struct reading *reading, const struct campaign *campaign,
                              const struct configuration_row *row)
{
    const struct metric_traits *metric = reading->metric;
    reading->side =
        side_of(reading->side.runs, figures_sampling(campaign->settings.goal.kind, row->rule));
    bool is_timer = metric && metric_is_timer(metric->unit, metric->better);
    side_allow_for_tick(&reading->side, reading->samples.tick,
                        is_timer && reading->side.summary.min >= 0 ? 0 : -INFINITY);
}

static struct reading load(struct store *store, const struct campaign *campaign,
                           const struct configuration_row *row, const char *name,
                           const struct metric_traits *metric)
{
    struct samples samples = counted_samples(store, campaign, row, name);
    struct measurements runs = samples_measured(&samples);
    /* Without allocations, all jobs have the same machine. */
    if (!scheduler_allocates(campaign->scheduler))
        runs.jobs = NULL;
    struct reading reading = {metric, samples, .side.runs = runs};
    summarize_reading(&reading, campaign, row);
    return reading;
}

struct reading reading_load(struct store *store, const struct campaign *campaign,
                            const struct configuration_row *row, const char *metric)
{
    return load(store, campaign, row, metric, FIND(campaign->settings.metrics, metric));
}

struct reading reading_of(struct store *store, const struct campaign *campaign,
                          const struct configuration_row *row, const struct metric_traits *metric)
{
    return load(store, campaign, row, metric->name, metric);
}

void reading_convert(struct reading *reading, const struct campaign *campaign,
                     const struct configuration_row *row, const struct metric_traits *metric)
{
    double factor = metrics_factor(reading->metric, metric);
    const struct metric_traits *own = reading->metric;
    const struct metric_traits *named = own && own->unit ? own : metric;
    reading->unit_is_assumed = own && metric && !own->unit != !metric->unit && named->unit_learnt &&
                               unit_scale(named->unit) != 1;
    reading->metric = metric;
    if (factor == 1)
        return;
    for (size_t i = 0; i < reading->samples.count; i++)
        reading->samples.values[i] *= factor;
    reading->samples.tick *= factor;
    allocations_free(&reading->side.allocations);
    summarize_reading(reading, campaign, row);
}

static const char *reread_command(struct store *store, struct arena *arena, int64_t campaign,
                                  const struct spec *spec, const struct spec *model,
                                  const char *metric)
{
    AUTO_ARENA struct arena passing = {0};
    const struct revision *revision =
        spec && spec->variant ? store_revision_of(store, &passing, campaign) : NULL;
    struct text line = {0};
    text_printf(&line, "campaignctl reread %lld", (long long)campaign);
    if (spec && model)
        remedy_read_like(&line, revision ? revision->definition : NULL, spec, model, metric);
    return arena_keep(arena, text_take(&line));
}

static const struct spec *first_giving(struct store *store, struct arena *arena, int64_t campaign,
                                       const char *metric)
{
    for (int position = 0;; position++) {
        AUTO_ARENA struct arena passing = {0};
        const struct spec *spec = store_spec(store, &passing, campaign, position);
        if (!spec || metric_giving(spec, metric))
            return store_spec(store, arena, campaign, position);
    }
}

const char *reread_like(struct store *store, struct arena *arena, int64_t campaign, int64_t model,
                        const char *metric)
{
    AUTO_ARENA struct arena specs = {0};
    return reread_command(store, arena, campaign, first_giving(store, &specs, campaign, metric),
                          first_giving(store, &specs, model, metric), metric);
}

/* Units differ by 60 at the least, so a ratio beyond its root is nearer to a change of unit. */
#define LARGEST_IN_ONE_UNIT 7.0

struct unlikeness readings_unlike(struct store *store, struct arena *arena,
                                  struct placed_reading base, struct placed_reading new)
{
    const struct metric_traits *metric = new.reading->metric;
    if (!metric || metric->built_in)
        return (struct unlikeness){0};
    AUTO_ARENA struct arena specs = {0};
    const struct spec *before = store_spec(store, &specs, base.campaign, base.position);
    const struct spec *after = store_spec(store, &specs, new.campaign, new.position);
    /* A twin keeps its own definition through a reread, so its partner has to take that. */
    bool is_twin = base.campaign == new.campaign;
    if (before && after && !metric_is_read_alike(before, after, metric->name))
        return (struct unlikeness){
            arena_format(arena, "the two read %s in different ways, until campaign %lld is reread",
                         metric->name, (long long)base.campaign),
            reread_command(store, arena, base.campaign, is_twin ? after : before,
                           is_twin ? before : after, metric->name)};
    const struct placed_reading sides[] = {base, new};
    double ratio = new.reading->side.median.value / base.reading->side.median.value;
    if ((base.reading->unit_is_assumed || new.reading->unit_is_assumed) &&
        fabs(log(ratio)) > log(LARGEST_IN_ONE_UNIT))
        return (struct unlikeness){
            arena_format(arena, "only one side shows the unit of %s, and the other's may differ",
                         metric->name),
            arena_format(arena, "campaignctl reread ID --set metrics.%s.unit=UNIT", metric->name)};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const struct samples *samples = &sides[i].reading->samples;
        long long id = sides[i].campaign;
        if ((samples->set_aside && !samples->count) ||
            (samples->has_literal && store_has_converted(store, sides[!i].campaign, metric->name)))
            return (struct unlikeness){arena_format(arena,
                                                    "release 1.0.0 read campaign %lld without "
                                                    "converting units, so it has to be reread",
                                                    id),
                                       reread_command(store, arena, id, NULL, NULL, NULL)};
    }
    return (struct unlikeness){0};
}

void reading_clear(struct reading *reading)
{
    samples_clear(&reading->samples);
    allocations_free(&reading->side.allocations);
}

struct readings readings_load(struct store *store, const struct campaign *campaign,
                              const char *metric)
{
    struct configuration_rows rows = store_configurations(store, campaign->id);
    struct reading *items = xcalloc(rows.count, sizeof *items);
    for (size_t i = 0; i < rows.count; i++)
        items[i] = reading_load(store, campaign, &rows.items[i], metric);
    return (struct readings){campaign, metric, rows, items};
}

void readings_clear(struct readings *readings)
{
    for (size_t i = 0; i < readings->rows.count; i++)
        reading_clear(&readings->items[i]);
    free(readings->items);
    configuration_rows_clear(&readings->rows);
}

struct campaign_mark mark_of(const struct campaign *campaign)
{
    return (struct campaign_mark){campaign->id, campaign->experiment, campaign->state,
                                  campaign->generation};
}

/* Most of a campaign's own warnings explain its submission. These cast doubt on what it measured.
 * Release 1.0.0 stored the first two. */
static const char *const weakening[] = {
    "program-changed", "fingerprint-changed", "damaged-journal", "out-of-memory", "contest-apart",
    "shared-build",    "same-product",        "no-launcher",     "from-copies",   "baseline-input",
    "baseline-system", "no-work-tree",        "too-many-members"};

/* Most of a configuration's do cast such doubt. These are about its files and profiles. */
static const char *const harmless[] = {
    "nothing-to-keep", "not-removed",       "profile-failed",    "not-profiled",     "few-samples",
    "samples-lost",    "profiler-replaced", "artifacts-dropped", "event-not-counted"};

struct outcomes outcomes_of(struct store *store, const struct campaign *campaign,
                            const struct configuration_row *row)
{
    int excused =
        row->failed_runs ? store_failures_of_lost_jobs(store, campaign->id, row->position) : 0;
    return (struct outcomes){row->progress.done,
                             row->failed_runs > excused ? row->failed_runs - excused : 0};
}

static void add_stored(struct store *store, struct arena *arena, struct warning_list *caveats,
                       int64_t campaign, int position)
{
    struct warning_list all = store_warnings(store, arena, campaign, position);
    FOR_EACH (stored, all)
        if (position == WHOLE_CAMPAIGN
                ? string_index(stored->code, weakening, COUNT_OF(weakening)) >= 0
                : string_index(stored->code, harmless, COUNT_OF(harmless)) < 0)
            *APPEND(arena, caveats) = (struct warning){stored->code, .message = stored->message};
}

void warn_of_slow_nodes(struct arena *arena, struct warning_list *warnings,
                        struct slow_node_list slow)
{
    FOR_EACH (node, slow)
        add_warning(arena, warnings, "slow-node",
                    "node %s is slow: its %d runs were %s worse than those elsewhere; add "
                    "it to slurm.exclude, and tell the site",
                    node->node, node->runs, rough_percent(node->ratio - 1).text);
}

struct warning_list campaign_caveats(struct store *store, struct arena *arena,
                                     const struct campaign *campaign)
{
    struct warning_list caveats = {0};
    add_stored(store, arena, &caveats, campaign->id, WHOLE_CAMPAIGN);
    warn_of_slow_nodes(arena, &caveats, find_slow_nodes(store, arena, campaign));
    return caveats;
}

void warn_of_literal(struct arena *arena, struct warning_list *warnings,
                     const struct campaign *campaign, const struct reading *reading)
{
    if (reading->samples.set_aside && reading->metric)
        add_warning(arena, warnings, "read-by-1.0.0",
                    "its earlier values of %s are left out, as release 1.0.0 read them without "
                    "converting units; bring them back with campaignctl reread %lld",
                    reading->metric->name, (long long)campaign->id);
}

struct figure figure_of(struct store *store, struct arena *arena, const struct campaign *campaign,
                        const struct configuration_row *row, const struct reading *reading)
{
    struct warning_list caveats = {0};
    const char *colon = row->error ? ": " : "";
    const char *error = row->error ? row->error : "";
    if (row->state == PROGRESS_GIVEN_UP)
        add_warning(arena, &caveats, "given-up", "it was given up%s%s", colon, error);
    else if (row->failed_runs)
        add_warning(arena, &caveats, "failed-runs",
                    "%d run%s failed or timed out, and the figures are of the others alone%s%s",
                    row->failed_runs, row->failed_runs == 1 ? "" : "s", colon, error);
    add_stored(store, arena, &caveats, campaign->id, row->position);
    size_t excluded = reading->samples.excluded;
    if (excluded)
        add_warning(arena, &caveats, "excluded", "you excluded %zu run%s", excluded,
                    excluded == 1 ? "" : "s");
    warn_of_literal(arena, &caveats, campaign, reading);
    if (reading->samples.count)
        symptoms_check(arena, reading, &caveats);
    struct estimate median = reading->side.median;
    return (struct figure){(int)reading->samples.count,
                           median.value,
                           median.low,
                           median.high,
                           row->failed_runs,
                           caveats};
}
