#include "stats/changes.h"

#include "campaign/memory.h"
#include "stats/compare.h"
#include "stats/order.h"

#include <math.h>

enum { FEWEST_STEPS = 5 };

/* Before the history can tell: beyond what offsets of 1% between allocations give. */
static const double FIRST_LIMIT = 0.05;
/* A program that changes with every campaign must not hide its own changes. */
static const double HIGHEST_LIMIT = 0.1;

double changes_limit(const double *ratios, size_t count)
{
    if (count < FEWEST_STEPS)
        return FIRST_LIMIT;
    AUTO_FREE double *steps = xcalloc(count, sizeof *steps);
    for (size_t i = 0; i < count; i++)
        steps[i] = fabs(log(ratios[i]));
    /* The median of a few steps is often far too small, so the factor grows as they get fewer. */
    double limit = expm1((4 + 16 / (double)count) * order_median(steps, count));
    return fmin(fmax(limit, COMPARE_THRESHOLD), HIGHEST_LIMIT);
}
