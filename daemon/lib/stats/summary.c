#include "stats/summary.h"

#include "campaign/memory.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double *order_sorted(const double *values, size_t n)
{
    double *sorted = xcalloc(n, sizeof *sorted);
    if (n > 0)
        memcpy(sorted, values, n * sizeof *sorted);
    qsort(sorted, n, sizeof *sorted, ascending);
    return sorted;
}

double order_quantile(const double *sorted, size_t n, double q)
{
    assert(n > 0);
    double position = q * (double)(n - 1);
    size_t below = (size_t)position;
    double share = position - (double)below;
    return share > 0 ? sorted[below] + share * (sorted[below + 1] - sorted[below]) : sorted[below];
}

double order_mad(const double *sorted, size_t n)
{
    double median = order_quantile(sorted, n, 0.5);
    AUTO_FREE double *distances = xcalloc(n, sizeof *distances);
    for (size_t i = 0; i < n; i++)
        distances[i] = fabs(sorted[i] - median);
    qsort(distances, n, sizeof *distances, ascending);
    return order_quantile(distances, n, 0.5);
}

double order_median(const double *values, size_t n)
{
    AUTO_FREE double *sorted = order_sorted(values, n);
    return n ? order_quantile(sorted, n, 0.5) : NAN;
}

static int by_value(const void *left, const void *right, void *values)
{
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;
    int order = ascending((const double *)values + a, (const double *)values + b);
    return order ? order : (a > b) - (a < b);
}

size_t *order_positions(const double *values, size_t n)
{
    size_t *positions = xcalloc(n, sizeof *positions);
    for (size_t i = 0; i < n; i++)
        positions[i] = i;
    qsort_r(positions, n, sizeof *positions, by_value, (void *)values);
    return positions;
}

double order_ranks(const double *values, size_t n, double *ranks)
{
    AUTO_FREE size_t *order = order_positions(values, n);
    double ties = 0;
    for (size_t first = 0, end = 0; first < n; first = end) {
        for (end = first + 1; end < n && values[order[end]] == values[order[first]];)
            end++;
        for (size_t i = first; i < end; i++)
            ranks[order[i]] = (double)(first + end + 1) / 2;
        double equal = (double)(end - first);
        ties += equal * equal * equal - equal;
    }
    return ties;
}

double order_autocorrelation(const double *values, size_t n)
{
    AUTO_FREE double *ranks = xcalloc(n, sizeof *ranks);
    order_ranks(values, n, ranks);
    double mean = ((double)n + 1) / 2;
    double products = 0;
    double squares = 0;
    for (size_t i = 0; i < n; i++) {
        products += i ? (ranks[i] - mean) * (ranks[i - 1] - mean) : 0;
        squares += (ranks[i] - mean) * (ranks[i] - mean);
    }
    return squares > 0 ? products / squares : 0;
}

bool all_positive(const double *values, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (!(values[i] > 0))
            return false;
    return true;
}

/* Between looks, more values at the same rank only widen the last look's interval. */
size_t interval_rank(size_t n, enum interval_kind kind)
{
    return kind == INTERVAL_FIXED ? rank_fixed(n) : look_passed(n).rank;
}

struct summary summarize(const double *values, size_t n, enum interval_kind kind)
{
    if (n == 0)
        return (struct summary){0, {NAN, NAN, NAN}, NAN, NAN, NAN, NAN, NAN, NAN};
    /* Summed as offsets from the first, so that equal values have exactly their own mean. */
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += values[i] - values[0];
    double mean = values[0] + sum / (double)n;
    double squares = 0;
    for (size_t i = 0; i < n; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    AUTO_FREE double *sorted = order_sorted(values, n);
    size_t rank = interval_rank(n, kind);
    return (struct summary){
        .n = n,
        .median = {.value = order_quantile(sorted, n, 0.5),
                   .low = rank ? sorted[rank - 1] : NAN,
                   .high = rank ? sorted[n - rank] : NAN},
        .min = sorted[0],
        .max = sorted[n - 1],
        .mean = mean,
        .stddev = n > 1 ? sqrt(squares / (double)(n - 1)) : NAN,
        .q1 = order_quantile(sorted, n, 0.25),
        .q3 = order_quantile(sorted, n, 0.75),
    };
}

enum { MOST_CHOSEN_BINS = 40 };

void shape_deciles(const double *sorted, size_t n, double deciles[DECILE_COUNT])
{
    for (size_t i = 0; i < DECILE_COUNT; i++)
        deciles[i] = sorted[((i + 1) * n - 1) / DECILE_COUNT];
}

struct histogram shape_histogram(struct arena *arena, const double *sorted, size_t n,
                                 size_t intervals)
{
    double range = sorted[n - 1] - sorted[0];
    double parts =
        intervals ? (double)intervals : fmin(ceil(2 * cbrt((double)n)), MOST_CHOSEN_BINS);
    bool divisible = range > 0 && isfinite(range);
    size_t bins = divisible ? (size_t)parts + (intervals > 0) : 1;
    int64_t *counts = arena_zeroed(arena, bins, sizeof *counts);
    for (size_t i = 0; i < n; i++) {
        size_t bin = divisible ? (size_t)((sorted[i] - sorted[0]) / range * parts) : 0;
        counts[bin < bins ? bin : bins - 1]++;
    }
    return (struct histogram){sorted[0], range / parts, {counts, bins, 0}};
}

void shape_farthest(const double *values, size_t n, size_t count, bool *marks)
{
    double median = order_median(values, n);
    AUTO_FREE double *distances = xcalloc(n, sizeof *distances);
    for (size_t i = 0; i < n; i++)
        distances[i] = fabs(values[i] - median);
    AUTO_FREE size_t *order = order_positions(distances, n);
    for (size_t i = 0; i < n; i++)
        marks[order[i]] = n - i <= count;
}

struct estimate estimate_ratio(struct estimate b, struct estimate a)
{
    struct estimate ratio = {NAN, NAN, NAN};
    if (!(a.value > 0 && b.value > 0))
        return ratio;
    ratio.value = b.value / a.value;
    if (!(a.low > 0 && a.high > 0 && b.low > 0 && b.high > 0))
        return ratio;
    /* The two medians err independently, so their distances on the log scale add in squares. */
    ratio.low = ratio.value * exp(-hypot(log(b.value / b.low), log(a.high / a.value)));
    ratio.high = ratio.value * exp(hypot(log(b.high / b.value), log(a.value / a.low)));
    return ratio;
}

struct estimate estimate_times(struct estimate estimate, double factor)
{
    return (struct estimate){.value = estimate.value * factor,
                             .low = (factor < 0 ? estimate.high : estimate.low) * factor,
                             .high = (factor < 0 ? estimate.low : estimate.high) * factor};
}

struct estimate estimate_finite(struct estimate estimate)
{
    if (!isfinite(estimate.value))
        return (struct estimate){NAN, NAN, NAN};
    return (struct estimate){estimate.value, isfinite(estimate.low) ? estimate.low : NAN,
                             isfinite(estimate.high) ? estimate.high : NAN};
}

double load_balance(double total, double longest, size_t ranks)
{
    return ranks > 0 && longest > 0 ? total / (double)ranks / longest : NAN;
}

struct estimate estimate_stretched(struct estimate estimate, double low, double high)
{
    if (isnan(estimate.low))
        return estimate;
    return (struct estimate){estimate.value, fmin(estimate.low, low), fmax(estimate.high, high)};
}

/* Holds for 95% alone. tests/unit/stats/rank.c computes the coverage of whatever stands here. */
static const struct look looks[] = {
    {STOPPING_FIRST_LOOK, 1},
    {11, 2},
    {15, 3},
    {21, 5},
    {31, 9},
    {45, 14},
    {67, 23},
    {100, 37},
    {150, 58},
    {STOPPING_LAST_LOOK, 80},
};

/* The chance of n / 2 heads, rounded down, in n tosses. */
static double central_probability(size_t n)
{
    double probability = 1;
    for (size_t odd = 1; odd <= n; odd += 2)
        probability *= (double)odd / (double)(odd + 1);
    return probability;
}

/* The interval holds the median when from k to n - k values lie below it. Summing that binomial
 * from the centre outward never meets the tails, which underflow from n = 1075. */
size_t rank_fixed(size_t n)
{
    size_t rank = n / 2;
    double probability = central_probability(n);
    double coverage = n % 2 ? 2 * probability : probability;
    for (; rank > 0 && coverage < STATS_CONFIDENCE; rank--) {
        probability *= (double)rank / (double)(n - rank + 1);
        coverage += 2 * probability;
    }
    return rank;
}

struct look look_passed(size_t n)
{
    struct look passed = {0};
    for (size_t i = 0; i < COUNT_OF(looks) && looks[i].n <= n; i++)
        passed = looks[i];
    return passed;
}

struct look look_ahead(size_t n)
{
    for (size_t i = 0; i < COUNT_OF(looks); i++)
        if (looks[i].n > n)
            return looks[i];
    return (struct look){0};
}
