#include "api/answers/apart.h"

#include "core/syntax/unit.h"
#include "model/scheduler.h"
#include "store/jobs.h"

#include <math.h>

/* The runs around the median whose clocks are read. */
enum { CLOCKED_RUNS = 3 };

static struct allocation_list jobs_of(const struct reading *reading)
{
    return allocations_of(samples_measured(&reading->samples));
}

bool shared_jobs(const struct reading *a, const struct reading *b)
{
    AUTO_ALLOCATIONS struct allocation_list first = jobs_of(a);
    AUTO_ALLOCATIONS struct allocation_list second = jobs_of(b);
    return allocations_shared(&first, &second);
}

/* 1 if waiting for a CPU raises the metric, -1 if it lowers it, and else 0. */
static int effect_of_waiting(const struct metric_traits *metric, double value, double wall)
{
    if (metric->built_in)
        return string_equals(metric->name, "time");
    if (metric->better == BETTER_HIGHER)
        return -1;
    /* What is longer than the run is no timer of it. */
    return value * (metric->unit ? unit_factor(metric->unit, "s") : 1) <= wall;
}

static double load_of_run(struct store *store, const struct campaign *campaign, double cores,
                          const struct reading *reading, size_t sample)
{
    AUTO_ARENA struct arena arena = {0};
    struct run run;
    if (!store_run(store, &arena, campaign->id, reading->samples.runs[sample], &run))
        return 0;
    double wall = number_named(run.metrics, "time");
    struct run_usage usage = {.wall = wall - fmax(number_named(run.metrics, "launch_time"), 0),
                              .cpu = number_named(run.metrics, "cpu_time"),
                              .cores = cores,
                              .preemptions = (double)run.details.preemptions};
    return -log1p(-offset_waiting(usage)) *
           effect_of_waiting(reading->metric, reading->samples.values[sample], wall);
}

struct level level_read(struct store *store, const struct campaign *campaign,
                        const struct configuration_row *row, const struct reading *reading)
{
    struct level level = level_of(reading->side.runs, reading->samples.tick);
    size_t n = reading->samples.count;
    AUTO_ARENA struct arena arena = {0};
    const struct spec *spec = n && reading->metric && !scheduler_allocates(campaign->scheduler)
                                  ? store_spec(store, &arena, campaign->id, row->position)
                                  : NULL;
    if (!spec)
        return level;
    double cores = fmin((double)spec->ranks * spec->threads, row->cores);
    AUTO_FREE size_t *order = order_positions(reading->samples.values, n);
    size_t count = n < CLOCKED_RUNS ? n : CLOCKED_RUNS;
    double loads[CLOCKED_RUNS];
    for (size_t i = 0; i < count; i++)
        loads[i] = load_of_run(store, campaign, cores, reading, order[(n - count) / 2 + i]);
    level.load = order_median(loads, count);
    return level;
}

static struct stint *stint_of(struct apart *apart, const char *metric,
                              const struct configuration_row *row)
{
    AUTO_FREE char *name = xformat("%d %s", row->position, metric);
    struct stint *stint = TABLE_GET(apart->stints, name);
    if (stint)
        return stint;
    AUTO_SAMPLES struct samples samples =
        counted_samples(apart->store, apart->campaign, row, metric);
    stint = TABLE_PUT(&apart->stints, name);
    stint->jobs = allocations_of(samples_measured(&samples));
    return stint;
}

static struct stint measured_stint(struct apart *apart, const char *metric,
                                   const struct configuration_row *row)
{
    struct stint *stint = stint_of(apart, metric, row);
    if (stint->measured)
        return *stint;
    if (!apart->has_earlier) {
        lineage_load(&apart->earlier, apart->campaign->experiment, apart->campaign->id,
                     USUAL_CAMPAIGNS);
        apart->has_earlier = true;
    }
    AUTO_ARENA struct arena arena = {0};
    AUTO_READING struct reading reading = reading_load(apart->store, apart->campaign, row, metric);
    const struct spec *spec = store_spec(apart->store, &arena, apart->campaign->id, row->position);
    stint->measured = true;
    stint->level = level_read(apart->store, apart->campaign, row, &reading);
    stint->history = lineage_offset(&apart->earlier, spec ? spec->key : NULL, apart->campaign,
                                    metric, !scheduler_allocates(apart->campaign->scheduler));
    return *stint;
}

static bool is_spread(const struct configuration_row *row, struct allocation_list jobs)
{
    return row->rule.spread > 1 && jobs.count > 1;
}

static bool ran_apart(struct apart *apart, const char *metric, const struct configuration_row *b,
                      const struct configuration_row *a)
{
    /* On a cluster, the submission has spread what is compared, unless the user chose otherwise. */
    bool allocates = scheduler_allocates(apart->campaign->scheduler);
    if (a == b || (allocates ? !apart->campaign->settings.batches.count
                             : store_last_job(apart->store, apart->campaign->id) < 2))
        return false;
    struct allocation_list first = stint_of(apart, metric, a)->jobs;
    struct allocation_list second = stint_of(apart, metric, b)->jobs;
    if (!first.count || !second.count)
        return false;
    if (!allocates)
        return !allocations_shared(&first, &second);
    return allocations_scope(
               &(struct side){.allocations = second, .general = is_spread(b, second)},
               &(struct side){.allocations = first, .general = is_spread(a, first)}) ==
           RATIO_THESE_ALLOCATIONS;
}

static bool widen(void *context, const char *metric, int above, int below, struct estimate *ratio)
{
    struct apart *apart = context;
    const struct configuration_row *b = &apart->rows->items[above];
    const struct configuration_row *a = &apart->rows->items[below];
    if (!ran_apart(apart, metric, b, a))
        return false;
    struct stint base = measured_stint(apart, metric, a);
    struct stint other = measured_stint(apart, metric, b);
    *ratio =
        offsets_widen(*ratio, &base.level, &other.level,
                      base.history.degrees >= other.history.degrees ? base.history : other.history);
    return true;
}

struct widener apart_widener(struct apart *apart, struct store *store,
                             const struct campaign *campaign, const struct configuration_rows *rows)
{
    apart->store = apart->earlier.store = store;
    apart->campaign = campaign;
    apart->rows = rows;
    return (struct widener){widen, apart};
}

void apart_clear(struct apart *apart)
{
    FOR_EACH_VALUE (stint, apart->stints)
        allocations_free(&stint->jobs);
    table_free(&apart->stints);
    lineage_clear(&apart->earlier);
}
