#include "stats/shape.h"

#include "campaign/memory.h"
#include "stats/order.h"

#include <math.h>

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
