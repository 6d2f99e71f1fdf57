#include "stats/order.h"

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
