#include "stats/dependence.h"

#include "campaign/memory.h"
#include "stats/diagnostics.h"
#include "stats/order.h"
#include "stats/speedup.h"

#include <math.h>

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
