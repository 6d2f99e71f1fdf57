#include "api/answers/reading.h"

#include "campaign/text.h"
#include "store/exclusions.h"

#include <stdlib.h>

bool is_measured_afresh(const struct configuration_row *row)
{
    return row->rule.raced && row->progress.done > row->rule.raced;
}

bool is_baseline_twin(const struct campaign *campaign, const struct configuration_row *row)
{
    return field(campaign->settings_json, "against") && row->reference == row->position;
}

struct samples counted_samples(struct store *store, const struct campaign *campaign,
                               const struct configuration_row *row, const char *metric)
{
    struct samples samples = store_included_samples(store, campaign->id, row->position, metric);
    if (is_measured_afresh(row))
        samples_keep_after(&samples, row->rule.raced);
    return samples;
}

struct reading reading_load(struct store *store, const struct campaign *campaign,
                            const struct configuration_row *row, const char *metric)
{
    struct samples samples = counted_samples(store, campaign, row, metric);
    struct measurements runs = samples_measured(&samples);
    /* Local jobs all have the same machine. */
    if (string_equals(campaign->scheduler, "local"))
        runs.jobs = NULL;
    return (struct reading){samples,
                            side_of(runs, figures_sampling(campaign->settings_json, row->rule))};
}

void reading_clear(struct reading *reading)
{
    samples_clear(&reading->samples);
    allocations_free(&reading->side.allocations);
}

json_object *reading_view(const struct reading *reading)
{
    json_object *view = json_object_new_object();
    put_int(view, "n", (int64_t)reading->samples.count);
    put_number(view, "median", reading->side.median.value);
    put_number(view, "low", reading->side.median.low);
    put_number(view, "high", reading->side.median.high);
    return view;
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
