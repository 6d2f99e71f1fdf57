#include "stats/allocations.h"

#include "campaign/memory.h"
#include "stats/diagnostics.h"
#include "stats/laws.h"
#include "stats/stopping.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

/* Beyond this ratio of their numbers, runs were not interleaved. It also bounds what a large
 * reference costs each of the configurations that refer to it. */
enum { MOST_LOPSIDED = 16 };

/* If their noise accounts for less of an interval's width, more runs would hardly narrow it. */
static const double LEAST_SHARE_OF_NOISE = 0.5;

struct allocation_list allocations_of(struct measurements runs)
{
    struct allocation_list found = {0};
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
        found.items[found.count++] = (struct allocation){(int)job, (int)n, order_median(values, n)};
    }
    return found;
}

void allocations_free(struct allocation_list *allocations)
{
    free(allocations->items);
    *allocations = (struct allocation_list){0};
}

static int by_job(const void *job, const void *allocation)
{
    return *(const int *)job - ((const struct allocation *)allocation)->job;
}

size_t allocations_find(const struct allocation_list *allocations, int job)
{
    const struct allocation *found =
        allocations->count
            ? bsearch(&job, allocations->items, allocations->count, sizeof *found, by_job)
            : NULL;
    return found ? (size_t)(found - allocations->items) : allocations->count;
}

/* The medians of those with that many runs. The caller frees them. */
static double *medians_of(const struct allocation_list *allocations, int fewest, size_t *count)
{
    double *levels = xcalloc(allocations->count, sizeof *levels);
    *count = 0;
    for (size_t i = 0; i < allocations->count; i++)
        if (allocations->items[i].n >= fewest)
            levels[(*count)++] = allocations->items[i].median;
    return levels;
}

double allocations_variation(const struct allocation_list *allocations)
{
    size_t count = 0;
    AUTO_FREE double *levels = medians_of(allocations, FEWEST_IN_ALLOCATION, &count);
    struct summary summary = summarize(levels, count, INTERVAL_FIXED);
    return summary.stddev / fabs(summary.mean);
}

static struct levels levels_of(const double *medians, size_t count, bool logarithmic)
{
    AUTO_FREE double *levels = xcalloc(count, sizeof *levels);
    for (size_t i = 0; i < count; i++)
        levels[i] = logarithmic ? log(medians[i]) : medians[i];
    struct summary summary = summarize(levels, count, INTERVAL_FIXED);
    return (struct levels){count, summary.mean, summary.stddev * summary.stddev / (double)count};
}

/* Stretches the interval over Student's, with one median for each allocation. For two that is 13
 * times as wide as their distance: the truth about allocations in general, but of no use to one who
 * did not ask about those. Then it only reaches both. */
static struct estimate hold_medians(struct estimate estimate, const double *medians, size_t count,
                                    bool in_general)
{
    if (count < 2)
        return estimate;
    if (count == 2 && !in_general)
        return estimate_stretched(estimate, fmin(medians[0], medians[1]),
                                  fmax(medians[0], medians[1]));
    bool logarithmic = all_positive(medians, count);
    struct levels levels = levels_of(medians, count, logarithmic);
    double reach = student_factor(count - 1) * sqrt(levels.variance);
    double low = levels.mean - reach;
    double high = levels.mean + reach;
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
                        .spread = sampling.spread,
                        .kind = sampling.kind};
    size_t count = 0;
    /* A spread counts every allocation, as runs may be so long that a job holds only one. */
    AUTO_FREE double *medians =
        medians_of(&side.allocations, sampling.spread ? 1 : FEWEST_IN_ALLOCATION, &count);
    side.median = hold_medians(side.summary.median, medians, count, sampling.spread);
    side.general = count > 2 || (count == 2 && sampling.spread);
    if (side.general)
        side.levels = levels_of(medians, count, true);
    else if (sampling.spread)
        side.median.low = side.median.high = NAN;
    /* Allocations were added until their medians agreed, so those understate the variation. Giving
     * up a degree of freedom makes up for it. */
    if (sampling.spread && sampling.kind == INTERVAL_SEQUENTIAL && count >= ENOUGH_ALLOCATIONS)
        side.levels.variance *= (double)(count - 1) / (double)(count - 2);
    return side;
}

static bool widen_to_tick(struct estimate *median, double tick, double least)
{
    /* Two neighbouring values may be a hair less than a tick apart. */
    if (!(median->high - median->low < tick * (1 - TICK_TOLERANCE)))
        return false;
    double middle = (median->low + median->high) / 2;
    *median = estimate_stretched(*median, fmax(middle - tick / 2, least), middle + tick / 2);
    return true;
}

void side_allow_for_tick(struct side *side, double tick, double least)
{
    widen_to_tick(&side->summary.median, tick, least);
    side->coarse = widen_to_tick(&side->median, tick, least);
}

/* The variance of the runs within their allocations; NAN if none has two. */
static double variance_within(const struct side *side)
{
    const struct allocation_list *all = &side->allocations;
    struct measurements runs = side->runs;
    AUTO_FREE double *means = xcalloc(all->count, sizeof *means);
    for (size_t i = 0; i < runs.n; i++)
        means[allocations_find(all, runs.jobs[i])] += runs.values[i];
    for (size_t i = 0; i < all->count; i++)
        means[i] /= (double)all->items[i].n;
    double squares = 0;
    for (size_t i = 0; i < runs.n; i++)
        squares += pow(runs.values[i] - means[allocations_find(all, runs.jobs[i])], 2);
    return runs.n > all->count ? squares / (double)(runs.n - all->count) : NAN;
}

/* The precision that Student's interval would have if the allocations did not differ at all. */
static double precision_by_noise(const struct side *side)
{
    const struct allocation_list *all = &side->allocations;
    double weights = 0;
    /* The variance of a median of n normal values, which is close from n = 1 on. */
    for (size_t i = 0; i < all->count; i++)
        weights += M_PI / (2 * (double)all->items[i].n + M_PI - 2);
    double error = sqrt(variance_within(side) * weights) / (double)all->count;
    return student_factor(all->count - 1) * error / fabs(side->median.value);
}

bool allocations_suffice(struct measurements runs, size_t spread, double tick, double target)
{
    struct side side = side_of(runs, (struct sampling){INTERVAL_SEQUENTIAL, true});
    AUTO_ALLOCATIONS struct allocation_list allocations = side.allocations;
    if (allocations.count < spread || isnan(side.median.low))
        return false;
    if (stopping_precision(side.median, tick) <= target ||
        side.median.high - side.median.low <= tick)
        return true;
    /* What stands in the way may be the allocations themselves, which more runs do not change. */
    double by_allocations = student_factor(side.levels.count - 1) * sqrt(side.levels.variance);
    return spread < ENOUGH_ALLOCATIONS && by_allocations > target &&
           precision_by_noise(&side) <= fmax(target, LEAST_SHARE_OF_NOISE * by_allocations);
}

static bool lies_mostly_in(const struct allocation_list *own, const struct allocation_list *other)
{
    size_t inside = 0;
    size_t all = 0;
    for (size_t i = 0; i < own->count; i++) {
        all += own->items[i].n;
        inside += allocations_find(other, own->items[i].job) < other->count ? own->items[i].n : 0;
    }
    return 2 * inside > all;
}

bool allocations_shared(const struct allocation_list *a, const struct allocation_list *b)
{
    return lies_mostly_in(a, b) && lies_mostly_in(b, a);
}

/* The median of a side's runs in shared allocations, each over the level that both had there. */
static struct estimate levelled_median(const struct side *side, const struct allocation_list *other)
{
    const struct allocation_list *own = &side->allocations;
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
    return hold_medians(ratio, ratios, count, false);
}

/* Welch's degrees of freedom are seldom whole. The factor's logarithm is close to linear in their
 * inverse. */
static double student_factor_between(double degrees)
{
    double below = fmax(floor(degrees), 1);
    double share = (1 / below - 1 / degrees) * below * (below + 1);
    return pow(student_factor((size_t)below), 1 - share) *
           pow(student_factor((size_t)below + 1), share);
}

/* Welch's interval, as the offsets of a large size may be many times those of a small one. */
static struct estimate welch_ratio(struct levels b, struct levels a)
{
    double ratio = exp(b.mean - a.mean);
    double variance = a.variance + b.variance;
    if (!(variance > 0))
        return (struct estimate){ratio, ratio, ratio};
    double degrees = 1 / (pow(a.variance / variance, 2) / (double)(a.count - 1) +
                          pow(b.variance / variance, 2) / (double)(b.count - 1));
    double reach = student_factor_between(degrees) * sqrt(variance);
    return (struct estimate){ratio, ratio * exp(-reach), ratio * exp(reach)};
}

enum ratio_scope allocations_scope(const struct side *b, const struct side *a)
{
    /* One of them is enough, as the noisier of two that share their jobs goes on alone. */
    if (lies_mostly_in(&b->allocations, &a->allocations) ||
        lies_mostly_in(&a->allocations, &b->allocations))
        return RATIO_SAME_ALLOCATIONS;
    return a->general && b->general ? RATIO_ANY_ALLOCATIONS : RATIO_THESE_ALLOCATIONS;
}

static bool can_level(const struct side *b, const struct side *a)
{
    return a->runs.n <= MOST_LOPSIDED * b->runs.n && b->runs.n <= MOST_LOPSIDED * a->runs.n &&
           (a->allocations.count > 1 || b->allocations.count > 1) &&
           all_positive(a->runs.values, a->runs.n) && all_positive(b->runs.values, b->runs.n);
}

struct estimate allocations_ratio(const struct side *b, const struct side *a)
{
    struct estimate plain = estimate_ratio(b->median, a->median);
    if (isnan(plain.low) || !a->runs.jobs || !b->runs.jobs)
        return plain;
    enum ratio_scope scope = allocations_scope(b, a);
    struct estimate better = {NAN, NAN, NAN};
    if (scope == RATIO_ANY_ALLOCATIONS)
        better = welch_ratio(b->levels, a->levels);
    else if (scope == RATIO_SAME_ALLOCATIONS && can_level(b, a))
        better = shared_ratio(b, a);
    better.value = plain.value;
    if (a->coarse || b->coarse)
        better = estimate_stretched(better, plain.low, plain.high);
    return isnan(better.low) ? plain : estimate_stretched(better, plain.value, plain.value);
}
