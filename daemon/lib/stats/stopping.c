#include "stats/stopping.h"

#include "stats/diagnostics.h"

#include <math.h>

size_t stopping_next_look(size_t n)
{
    return look_ahead(n).n;
}

double stopping_precision(struct estimate median, double tick)
{
    if (isnan(median.low) || isnan(median.high))
        return NAN;
    double half_width = fmax(median.high - median.low, tick) / 2;
    return half_width > 0 ? half_width / fabs(median.value) : 0;
}

bool stopping_reached(const double *values, size_t n, double tick, double target)
{
    struct summary summary = summarize_runs(values, look_passed(n).n, INTERVAL_SEQUENTIAL);
    return stopping_precision(summary.median, tick) <= target;
}
