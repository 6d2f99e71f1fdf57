#include "stats/allocations.h"

#include "campaign/memory.h"
#include "stats/dependence.h"
#include "stats/laws.h"
#include "stats/order.h"
#include "stats/speedup.h"
#include "stats/stopping.h"

#include <math.h>
#include <stdlib.h>

/* Beyond this ratio of their numbers, runs were not interleaved. It also bounds what a large
 * reference costs each of the configurations that refer to it. */
enum { MOST_LOPSIDED = 16 };

/* The standard errors to each end of a 95% interval. */
static const double NORMAL_FACTOR = 1.959964;

struct allocations allocations_of(struct measurements runs)
{
    struct allocations found = {0};
    AUTO_FREE double *jobs = xcalloc(runs.n, sizeof *jobs);
    AUTO_FREE double *values = xcalloc(runs.n, sizeof *values);
    for (size_t i = 0; runs.jobs && i < runs.n; i++)
        jobs[i] = runs.jobs[i];
    AUTO_FREE size_t *order = order_positions(jobs, runs.n);
    for (size_t first = 0, n = 0; first < runs.n; first += n) {
        double job = jobs[order[first]];
        for (n = 0; first + n < runs.n && jobs[order[first + n]] == job; n++)
            values[n] = runs.values[order[first + n]];
        found.items = xgrow(found.items, found.count, sizeof *found.items);
        found.items[found.count++] = (struct allocation){(int)job, n, order_median(values, n)};
    }
    return found;
}

void allocations_free(struct allocations *allocations)
{
    free(allocations->items);
    *allocations = (struct allocations){0};
}

static int by_job(const void *job, const void *allocation)
{
    return *(const int *)job - ((const struct allocation *)allocation)->job;
}

size_t allocations_find(const struct allocations *allocations, int job)
{
    const struct allocation *found =
        allocations->count
            ? bsearch(&job, allocations->items, allocations->count, sizeof *found, by_job)
            : NULL;
    return found ? (size_t)(found - allocations->items) : allocations->count;
}

/* The medians of those with enough runs. The caller frees them. */
static double *levels_of(const struct allocations *allocations, size_t *count)
{
    double *levels = xcalloc(allocations->count, sizeof *levels);
    *count = 0;
    for (size_t i = 0; i < allocations->count; i++)
        if (allocations->items[i].n >= FEWEST_IN_ALLOCATION)
            levels[(*count)++] = allocations->items[i].median;
    return levels;
}

double allocations_variation(const struct allocations *allocations)
{
    size_t count = 0;
    AUTO_FREE double *levels = levels_of(allocations, &count);
    struct summary summary = summarize(levels, count, INTERVAL_FIXED);
    return summary.stddev / fabs(summary.mean);
}

/* Stretches the interval over Student's, with one level for each allocation. For two that is 13
 * times as wide as their distance: the truth about allocations in general, but of no use to one who
 * did not ask about those. Then it only reaches both. */
static struct estimate hold_levels(struct estimate estimate, double *levels, size_t count,
                                   bool in_general)
{
    if (count < 2)
        return estimate;
    if (count == 2 && !in_general)
        return estimate_stretched(estimate, fmin(levels[0], levels[1]), fmax(levels[0], levels[1]));
    bool logarithmic = all_positive(levels, count);
    for (size_t i = 0; logarithmic && i < count; i++)
        levels[i] = log(levels[i]);
    struct summary summary = summarize(levels, count, INTERVAL_FIXED);
    double reach = student_factor(count - 1) * summary.stddev / sqrt((double)count);
    double low = summary.mean - reach;
    double high = summary.mean + reach;
    if (reach == 0)
        return estimate;
    return logarithmic ? estimate_stretched(estimate, exp(low), exp(high))
                       : estimate_stretched(estimate, low, high);
}

struct side side_of(struct measurements runs, struct sampling sampling)
{
    struct side side = {.runs = runs,
                        .allocations = allocations_of(runs),
                        .summary = summarize_runs(runs.values, runs.n, sampling.kind),
                        .kind = sampling.kind};
    size_t count = 0;
    AUTO_FREE double *levels = levels_of(&side.allocations, &count);
    side.median = hold_levels(side.summary.median, levels, count, sampling.spread);
    side.general = count > 2 || (count == 2 && sampling.spread);
    return side;
}

bool allocations_reached(struct measurements runs, double tick, double target)
{
    struct side side = side_of(runs, (struct sampling){INTERVAL_SEQUENTIAL, true});
    allocations_free(&side.allocations);
    return stopping_precision(side.median, tick) <= target;
}

static bool lies_mostly_in(const struct allocations *own, const struct allocations *other)
{
    size_t inside = 0;
    size_t all = 0;
    for (size_t i = 0; i < own->count; i++) {
        all += own->items[i].n;
        inside += allocations_find(other, own->items[i].job) < other->count ? own->items[i].n : 0;
    }
    return 2 * inside > all;
}

bool allocations_shared(const struct allocations *a, const struct allocations *b)
{
    return lies_mostly_in(a, b) && lies_mostly_in(b, a);
}

/* The median of a side's runs in shared allocations, each over the level that both had there. */
static struct estimate levelled_median(const struct side *side, const struct allocations *other)
{
    const struct allocations *own = &side->allocations;
    AUTO_FREE double *values = xcalloc(side->runs.n, sizeof *values);
    size_t n = 0;
    for (size_t i = 0; i < side->runs.n; i++) {
        size_t theirs = allocations_find(other, side->runs.jobs[i]);
        if (theirs == other->count)
            continue;
        double mine = own->items[allocations_find(own, side->runs.jobs[i])].median;
        values[n++] = side->runs.values[i] / sqrt(mine * other->items[theirs].median);
    }
    return summarize_runs(values, n, side->kind).median;
}

static struct estimate shared_ratio(const struct side *b, const struct side *a)
{
    AUTO_FREE double *ratios = xcalloc(a->allocations.count, sizeof *ratios);
    size_t count = 0;
    for (size_t i = 0; i < a->allocations.count; i++) {
        size_t at = allocations_find(&b->allocations, a->allocations.items[i].job);
        if (at < b->allocations.count)
            ratios[count++] = b->allocations.items[at].median / a->allocations.items[i].median;
    }
    struct estimate ratio =
        estimate_ratio(levelled_median(b, &a->allocations), levelled_median(a, &b->allocations));
    return hold_levels(ratio, ratios, count, false);
}

struct estimate allocations_ratio(const struct side *b, const struct side *a)
{
    struct estimate apart = estimate_ratio(b->median, a->median);
    if (a->runs.n > MOST_LOPSIDED * b->runs.n || b->runs.n > MOST_LOPSIDED * a->runs.n)
        return apart;
    if ((a->allocations.count < 2 && b->allocations.count < 2) || !a->runs.jobs || !b->runs.jobs ||
        !allocations_shared(&a->allocations, &b->allocations) ||
        !all_positive(a->runs.values, a->runs.n) || !all_positive(b->runs.values, b->runs.n))
        return apart;
    struct estimate shared = shared_ratio(b, a);
    shared.value = apart.value;
    return isnan(shared.low) ? apart : estimate_stretched(shared, apart.value, apart.value);
}

struct comparison allocations_temper(struct comparison comparison, const struct side *a,
                                     const struct side *b)
{
    struct estimate wide = estimate_ratio(b->median, a->median);
    if (isnan(wide.low) || isnan(comparison.p) ||
        (isnan(allocations_variation(&a->allocations)) &&
         isnan(allocations_variation(&b->allocations))))
        return comparison;
    /* The p at which an interval of this shape would just reach 1. */
    double reach = log(wide.value / (wide.value > 1 ? wide.low : wide.high));
    double p = 2 * normal_tail(NORMAL_FACTOR * fabs(log(wide.value) / reach));
    comparison.ratio = estimate_stretched(comparison.ratio, wide.low, wide.high);
    comparison.p = fmax(comparison.p, p);
    return comparison;
}
