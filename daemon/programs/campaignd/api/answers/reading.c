#include "api/answers/reading.h"

#include "model/scheduler.h"
#include "store/exclusions.h"
#include "store/rank_counts.h"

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

struct reading reading_load(struct store *store, const struct campaign *campaign,
                            const struct configuration_row *row, const char *metric)
{
    struct samples samples = counted_samples(store, campaign, row, metric);
    struct measurements runs = samples_measured(&samples);
    /* Without allocations, all jobs have the same machine. */
    if (!scheduler_allocates(campaign->scheduler))
        runs.jobs = NULL;
    return (struct reading){
        FIND(campaign->settings.metrics, metric), samples,
        side_of(runs, figures_sampling(campaign->settings.goal.kind, row->rule))};
}

void reading_clear(struct reading *reading)
{
    samples_clear(&reading->samples);
    allocations_free(&reading->side.allocations);
}

struct metric_runs reading_runs(const struct reading *reading)
{
    return (struct metric_runs){reading->metric, &reading->side, reading->samples.repetitions,
                                reading->samples.tick};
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
