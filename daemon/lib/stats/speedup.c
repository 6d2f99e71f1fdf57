#include "stats/speedup.h"

#include <math.h>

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
