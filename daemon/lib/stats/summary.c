#include "stats/summary.h"

#include "campaign/memory.h"
#include "stats/order.h"
#include "stats/stopping.h"

#include <math.h>

/* Summed as offsets from the first, so that equal values have exactly their own mean. */
static double mean_of(const double *values, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += values[i] - values[0];
    return values[0] + sum / (double)n;
}

static double stddev_of(const double *values, size_t n, double mean)
{
    double squares = 0;
    for (size_t i = 0; i < n; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return n > 1 ? sqrt(squares / (double)(n - 1)) : NAN;
}

/* Between looks, more values at the same rank only widen the last look's interval. */
size_t interval_rank(size_t n, enum interval_kind kind)
{
    return kind == INTERVAL_FIXED ? rank_fixed(n) : look_passed(n).rank;
}

static struct estimate median_of(const double *sorted, size_t n, enum interval_kind kind)
{
    size_t rank = interval_rank(n, kind);
    return (struct estimate){.value = order_quantile(sorted, n, 0.5),
                             .low = rank ? sorted[rank - 1] : NAN,
                             .high = rank ? sorted[n - rank] : NAN};
}

struct summary summarize(const double *values, size_t n, enum interval_kind kind)
{
    if (n == 0)
        return (struct summary){0, {NAN, NAN, NAN}, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    AUTO_FREE double *sorted = order_sorted(values, n);
    double mean = mean_of(values, n);
    return (struct summary){
        .n = n,
        .median = median_of(sorted, n, kind),
        .min = sorted[0],
        .max = sorted[n - 1],
        .mean = mean,
        .stddev = stddev_of(values, n, mean),
        .q1 = order_quantile(sorted, n, 0.25),
        .q3 = order_quantile(sorted, n, 0.75),
        .mad = order_mad(sorted, n),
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
