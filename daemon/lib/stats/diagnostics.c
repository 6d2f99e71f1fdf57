#include "stats/diagnostics.h"

#include "campaign/memory.h"
#include "stats/summary.h"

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
    if (!boundary) {
        mark_one_mode(values, sorted, n, tick, marks);
        return;
    }
    struct fence lower = fence_around(sorted, boundary, tick);
    struct fence upper = fence_around(sorted + boundary, n - boundary, tick);
    for (size_t i = 0; i < n; i++) {
        struct fence fence = values[i] < sorted[boundary] ? lower : upper;
        marks[i] = is_beyond(fence, values[i]) ? OUTLIER_FLAGGED : OUTLIER_NONE;
    }
}

bool outliers_two_modes(const double *values, size_t n, double tick)
{
    AUTO_FREE double *sorted = order_sorted(values, n);
    return mode_boundary(sorted, n, tick) > 0;
}

/* The trend test looks at every pair, so longer series are condensed to MOST_POINTS. */
enum { FEWEST_RUNS = 7, MOST_POINTS = 200 };

/* Normal quantiles for 1% of false alarms: on two sides, and on one. */
static const double DRIFT_LIMIT = 2.576;
static const double DEPENDENCE_LIMIT = 2.326;
/* Thousands of runs prove effects that are too small to matter. */
static const double LEAST_DRIFT = 0.01;
static const double LEAST_CORRELATION = 0.1;

/* Mann and Kendall's test. */
static bool has_trend(const double *points, size_t n)
{
    int rises = 0;
    for (size_t j = 1; j < n; j++)
        for (size_t i = 0; i < j; i++)
            rises += (points[j] > points[i]) - (points[j] < points[i]);
    double count = (double)n;
    return fabs((double)rises) - 1 > DRIFT_LIMIT * sqrt(count * (count - 1) * (2 * count + 5) / 18);
}

static double median_slope(const double *points, size_t n)
{
    AUTO_FREE double *slopes = xcalloc(n * (n - 1) / 2, sizeof *slopes);
    size_t pairs = 0;
    for (size_t j = 1; j < n; j++)
        for (size_t i = 0; i < j; i++)
            slopes[pairs++] = (points[j] - points[i]) / (double)(j - i);
    return order_median(slopes, pairs);
}

double diagnose_drift(const double *values, size_t n)
{
    double points[MOST_POINTS];
    size_t count = n < MOST_POINTS ? n : MOST_POINTS;
    for (size_t i = 0; i < count; i++) {
        size_t first = i * n / count;
        size_t length = (i + 1) * n / count - first;
        points[i] = length == 1 ? values[first] : order_median(values + first, length);
    }
    if (n < FEWEST_RUNS || !has_trend(points, count))
        return 0;
    double drift =
        median_slope(points, count) * (double)(count - 1) / fabs(order_median(points, count));
    return isfinite(drift) && fabs(drift) > LEAST_DRIFT ? drift : 0;
}

bool diagnose_warm_up(const double *values, size_t n, double tick, bool higher_is_better)
{
    for (size_t i = 1; i < n; i++)
        if (higher_is_better ? values[i] <= values[0] : values[i] >= values[0])
            return false;
    AUTO_FREE enum outlier_mark *marks = xcalloc(n, sizeof *marks);
    outliers_mark(values, n, tick, marks);
    return n > 0 && marks[0] == OUTLIER_FLAGGED;
}

bool diagnose_dependence(const double *values, size_t n)
{
    if (n < FEWEST_RUNS)
        return false;
    double count = (double)n;
    double correlation = order_autocorrelation(values, n);
    return correlation > LEAST_CORRELATION &&
           (correlation + 1 / count) * sqrt(count) > DEPENDENCE_LIMIT;
}

/* The normal quantile for 10% of false alarms. A needless widening costs little, and a missed one
 * much, so this is more lenient than the diagnostic. */
static const double SUSPICION_LIMIT = 1.28;
/* The variance factor has no bound as the correlation nears 1. */
static const double MOST_CORRELATION = 0.9;

/* Moves the rank outward by the factor that an AR(1) process adds to a standard error. */
static double widened_rank(const double *values, size_t n, size_t rank)
{
    double count = (double)n;
    double correlation = fmin(order_autocorrelation(values, n) + 1 / count, MOST_CORRELATION);
    if (correlation * sqrt(count) <= SUSPICION_LIMIT)
        return (double)rank;
    double middle = (count + 1) / 2;
    return round(middle - (middle - (double)rank) * sqrt((1 + correlation) / (1 - correlation)));
}

struct summary summarize_runs(const double *values, size_t n, enum interval_kind kind)
{
    struct summary summary = summarize(values, n, kind);
    size_t rank = interval_rank(n, kind);
    if (rank <= 1)
        return summary;
    size_t wider = (size_t)fmax(1, widened_rank(values, n, rank));
    if (wider < rank) {
        AUTO_FREE double *sorted = order_sorted(values, n);
        summary.median = estimate_stretched(summary.median, sorted[wider - 1], sorted[n - wider]);
    }
    /* Runs that drift have no one level, so the interval holds all that the trend went through. */
    double median = summary.median.value;
    double reach = fabs(diagnose_drift(values, n) * median) / 2;
    summary.median = estimate_stretched(summary.median, fmax(median - reach, summary.min),
                                        fmin(median + reach, summary.max));
    return summary;
}

bool dependence_exceeds_range(const double *values, size_t n, enum interval_kind kind)
{
    size_t rank = interval_rank(n, kind);
    return rank > 0 && widened_rank(values, n, rank) < 1;
}
