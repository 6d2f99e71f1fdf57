#include "stats/summary.h"

#include "campaign/memory.h"
#include "stats/order.h"
#include "stats/rank.h"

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
