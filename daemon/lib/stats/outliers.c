#include "stats/outliers.h"

#include "campaign/memory.h"
#include "stats/compare.h"
#include "stats/laws.h"
#include "stats/order.h"

#include <math.h>

enum { FEWEST_FOR_MODES = 11, SMALLEST_GROUP = 3 };

/* Turns the MAD of normal data into its standard deviation. */
static const double MAD_TO_SIGMA = 1.4826;
/* Differences below these fractions of the median interest nobody, however quiet the runs. */
static const double LEAST_SPREAD = 0.002;
static const double LEAST_GAP = 0.01;

/* A value beyond `reach` from `centre` is odd. */
struct fence {
    double centre;
    double reach;
};

/* The MAD of a few values is often far too small, so the factor grows as n shrinks. */
static struct fence fence_around(const double *sorted, size_t n, double tick)
{
    if (n < OUTLIERS_FEWEST)
        return (struct fence){.reach = INFINITY};
    double median = order_quantile(sorted, n, 0.5);
    double spread =
        fmax(MAD_TO_SIGMA * order_mad(sorted, n), fmax(tick, LEAST_SPREAD * fabs(median)));
    return (struct fence){.centre = median, .reach = (4.5 + 30.0 / (double)(n - 3)) * spread};
}

static bool is_beyond(struct fence fence, double value)
{
    return fabs(value - fence.centre) > fence.reach;
}

/* This percentage of n, rounded up, plus `extra`; but no fewer than make a group. */
static size_t group_size(size_t n, size_t percent, size_t extra)
{
    size_t size = (n * percent + 99) / 100 + extra;
    return size > SMALLEST_GROUP ? size : SMALLEST_GROUP;
}

static double middle_half_width(const double *sorted, size_t n)
{
    return sorted[n - 1 - n / 4] - sorted[n / 4];
}

/* Where the upper mode starts, or 0 if there is one mode. */
static size_t mode_boundary(const double *sorted, size_t n, double tick)
{
    if (n < FEWEST_FOR_MODES)
        return 0;
    size_t margin = group_size(n, 15, 0);
    size_t widest = margin;
    for (size_t j = margin + 1; j <= n - margin; j++)
        if (sorted[j] - sorted[j - 1] > sorted[widest] - sorted[widest - 1])
            widest = j;

    double gap = sorted[widest] - sorted[widest - 1];
    double widths =
        middle_half_width(sorted, widest) + middle_half_width(sorted + widest, n - widest);
    bool apart = gap > (0.3 + 16.0 / (double)n) * widths &&
                 gap > LEAST_GAP * fabs(order_quantile(sorted, n, 0.5)) && gap > 2.5 * tick;
    return apart ? widest : 0;
}

static void mark_two_modes(const double *values, const double *sorted, size_t n, size_t boundary,
                           double tick, enum outlier_mark *marks)
{
    struct fence lower = fence_around(sorted, boundary, tick);
    struct fence upper = fence_around(sorted + boundary, n - boundary, tick);
    for (size_t i = 0; i < n; i++) {
        struct fence fence = values[i] < sorted[boundary] ? lower : upper;
        marks[i] = is_beyond(fence, values[i]) ? OUTLIER_FLAGGED : OUTLIER_NONE;
    }
}

static void mark_one_mode(const double *values, const double *sorted, size_t n, double tick,
                          enum outlier_mark *marks)
{
    struct fence fence = fence_around(sorted, n, tick);
    size_t below = 0;
    size_t above = 0;
    for (size_t i = 0; i < n; i++) {
        below += is_beyond(fence, values[i]) && values[i] < fence.centre;
        above += is_beyond(fence, values[i]) && values[i] > fence.centre;
    }
    size_t group = group_size(n, 10, 1);
    enum outlier_mark low = below >= group ? OUTLIER_LOW_GROUP : OUTLIER_FLAGGED;
    enum outlier_mark high = above >= group ? OUTLIER_HIGH_GROUP : OUTLIER_FLAGGED;
    for (size_t i = 0; i < n; i++) {
        enum outlier_mark odd = values[i] < fence.centre ? low : high;
        marks[i] = is_beyond(fence, values[i]) ? odd : OUTLIER_NONE;
    }
}

void outliers_mark(const double *values, size_t n, double tick, enum outlier_mark *marks)
{
    AUTO_FREE double *sorted = order_sorted(values, n);
    size_t boundary = mode_boundary(sorted, n, tick);
    if (boundary)
        mark_two_modes(values, sorted, n, boundary, tick, marks);
    else
        mark_one_mode(values, sorted, n, tick, marks);
}

bool outliers_two_modes(const double *values, size_t n, double tick)
{
    AUTO_FREE double *sorted = order_sorted(values, n);
    return mode_boundary(sorted, n, tick) > 0;
}

enum { FEWEST_A_SIDE = 3 };

static double one_sided_p(const struct node *node, const double *ranks, size_t total, double ties)
{
    size_t on = node->run_count;
    if (on < FEWEST_A_SIDE || total - on < FEWEST_A_SIDE)
        return NAN;
    double u = -(double)on * (double)(on + 1) / 2;
    for (size_t i = 0; i < on; i++)
        u += ranks[node->runs[i]];
    struct u_law law = u_law_normal(on, total - on, ties);
    return u_law_at_most(&law, law.pairs - u);
}

/* The value at position k of what is left of `all` without `taken`. Both are ascending. */
static double remaining_at(const double *all, const double *taken, size_t taken_count, size_t k)
{
    for (size_t i = 0; i < taken_count && taken[i] <= all[k]; i++)
        k++;
    return all[k];
}

/* Costs no more than the node's own runs, however many others there are. */
static double median_ratio(const struct node *node, const double *costs, const double *sorted,
                           size_t total)
{
    size_t on = node->run_count;
    size_t off = total - on;
    AUTO_FREE double *own = xcalloc(on, sizeof *own);
    for (size_t i = 0; i < on; i++)
        own[i] = costs[node->runs[i]];
    AUTO_FREE double *taken = order_sorted(own, on);
    return 2 * order_quantile(taken, on, 0.5) /
           (remaining_at(sorted, taken, on, (off - 1) / 2) +
            remaining_at(sorted, taken, on, off / 2));
}

void nodes_judge(const double *costs, size_t run_count, struct node *nodes, size_t node_count)
{
    AUTO_FREE double *sorted = order_sorted(costs, run_count);
    AUTO_FREE double *ranks = xcalloc(run_count, sizeof *ranks);
    AUTO_FREE double *p = xcalloc(node_count, sizeof *p);
    double ties = order_ranks(costs, run_count, ranks);
    for (size_t i = 0; i < node_count; i++)
        p[i] = one_sided_p(&nodes[i], ranks, run_count, ties);
    compare_holm(p, node_count);
    for (size_t i = 0; i < node_count; i++) {
        struct node *node = &nodes[i];
        node->p = p[i];
        node->ratio = p[i] <= COMPARE_ALPHA ? median_ratio(node, costs, sorted, run_count) : NAN;
        node->slow = node->ratio > 1 + COMPARE_THRESHOLD;
    }
}
