/* advice.c - what a scaling series says about the scale to choose: see finding.h. */
#include "core/results/finding.h"

#include "stats/scaling.h"

#include <math.h>
#include <stdlib.h>

/* One doubling beyond real curves, this factor either way held the truth five times in six. */
static const double PREDICTION_FACTOR = 1.5;
/* Curves that the model misses by more than this were predicted half as well. */
static const double GOOD_FIT = 0.05;

static double scale_of(const struct headline *entry)
{
    return entry->point.scale < 0 ? NAN : (double)entry->point.scale;
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

static int by_series_and_scale(const void *left, const void *right)
{
    const struct headline *a = left;
    const struct headline *b = right;
    int order =
        a->series != b->series ? a->series - b->series : compare_numbers(scale_of(a), scale_of(b));
    return order ? order : compare_numbers(b->point.speedup.value, a->point.speedup.value);
}

static struct curves curves_of(struct arena *arena, struct headlines all)
{
    AUTO_FREE struct headline *sorted = xcalloc(all.count, sizeof *sorted);
    size_t count = 0;
    FOR_EACH (entry, all)
        if (entry->point.efficiency.value > 0)
            sorted[count++] = *entry;
    qsort(sorted, count, sizeof *sorted, by_series_and_scale);
    struct curves curves = {0};
    struct headlines *curve = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!curve || sorted[i].series != sorted[i - 1].series)
            curve = APPEND(arena, &curves);
        if (!curve->count || scale_of(&sorted[i]) != scale_of(&sorted[i - 1]))
            *APPEND(arena, curve) = sorted[i];
    }
    return curves;
}

struct headline *advice_largest_efficient(struct headlines curve, double efficiency)
{
    for (size_t i = curve.count; i-- > 0;)
        if (curve.items[i].point.efficiency.value >= efficiency)
            return &curve.items[i];
    return NULL;
}

struct headline *advice_fastest(struct headlines curve)
{
    struct headline *fastest = curve.items;
    FOR_EACH (entry, curve)
        if (entry->point.speedup.value > fastest->point.speedup.value)
            fastest = entry;
    return fastest;
}

struct estimate advice_lead(const struct headline *entry, const struct headline *other)
{
    return estimate_ratio(entry->point.speedup, other->point.speedup);
}

/* The models describe a cost: the inverse of the speed-up, or under weak scaling of the
 * efficiency. So they serve rates as well as times. */
static double cost_of(const struct headline *entry, bool weak)
{
    return 1 / (weak ? entry->point.efficiency : entry->point.speedup).value;
}

static struct prediction *predict(struct arena *arena, const struct scaling_fit *fit,
                                  const struct headline *last, const struct metric_traits *metric)
{
    bool weak = fit->model == SCALING_LOGARITHMIC;
    double gain = cost_of(last, weak) / scaling_time(fit, 2 * scale_of(last));
    double speed = weak && metric->total ? 2 * gain : gain;
    double value =
        metric->better == BETTER_HIGHER ? last->median.value * speed : last->median.value / speed;
    struct prediction *next = arena_new(arena, struct prediction);
    *next =
        (struct prediction){.scale = 2 * last->point.scale,
                            .value = value,
                            .low = value / PREDICTION_FACTOR,
                            .high = value * PREDICTION_FACTOR,
                            .speedup = last->point.speedup.value * speed,
                            .efficiency = last->point.efficiency.value * (weak ? gain : gain / 2)};
    return next;
}

static struct advice advise(struct arena *arena, struct headlines curve,
                            const struct results *results)
{
    const struct heading *heading = &results->heading;
    bool weak = heading->scaling == SCALING_WEAK;
    const struct headline *last = &curve.items[curve.count - 1];
    struct advice advice = {.series = last->series};
    AUTO_FREE struct scaling_point *points = xcalloc(curve.count, sizeof *points);
    FOR_EACH (entry, curve) {
        points[advice.scales.count] = (struct scaling_point){scale_of(entry), cost_of(entry, weak)};
        *APPEND(arena, &advice.scales) = entry->point;
    }
    advice.fit = scaling_fit(weak ? SCALING_LOGARITHMIC : SCALING_AMDAHL, points, curve.count);
    advice.fits_well = advice.fit.error <= GOOD_FIT;
    struct headline *efficient = advice_largest_efficient(curve, results->efficiency_target);
    advice.largest_efficient = efficient ? &efficient->point : NULL;
    /* Amdahl's curve only ever falls, so it cannot continue one that has turned. */
    struct headline *fastest = advice_fastest(curve);
    struct estimate lead = advice_lead(fastest, last);
    if (!weak && lead.value > 1 + COMPARE_THRESHOLD && (isnan(lead.low) || lead.low > 1))
        advice.slows_after = &fastest->point;
    else
        advice.estimate =
            predict(arena, &advice.fit, last, FIND(heading->metrics, results->metric));
    return advice;
}

struct curves advice_give(struct arena *arena, struct results *results, struct headlines all)
{
    struct curves curves = curves_of(arena, all);
    FOR_EACH (curve, curves)
        if (curve->count >= FEWEST_SCALES)
            *APPEND(arena, &results->advice) = advise(arena, *curve, results);
    return curves;
}
