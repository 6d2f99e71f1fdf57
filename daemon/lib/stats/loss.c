#include "stats/loss.h"

#include "stats/summary.h"

#include <math.h>

struct bounded bounded_median(const struct side *side, double tick)
{
    struct bounded median = {side->median, !isnan(side->median.low)};
    double value = side->median.value;
    if (!median.is_interval)
        median.figure = (struct estimate){value, side->summary.min, side->summary.max};
    median.figure = estimate_stretched(median.figure, value - tick / 2, value + tick / 2);
    return median;
}

struct estimate bounded_estimate(struct bounded bounded)
{
    struct estimate bare = {bounded.figure.value, NAN, NAN};
    return estimate_finite(bounded.is_interval ? bounded.figure : bare);
}

/* The two medians err independently, so their distances add in squares. */
struct bounded loss_against(struct bounded time, struct bounded reference, double ideal,
                            double offset)
{
    struct estimate is = time.figure;
    struct estimate should = estimate_times(reference.figure, ideal);
    double lost = is.value - should.value;
    double below = hypot(is.value - is.low, should.high - should.value);
    double above = hypot(is.high - is.value, should.value - should.low);
    double drift = offset * is.value;
    return (struct bounded){{lost, lost - hypot(below, drift), lost + hypot(above, drift)},
                            time.is_interval && reference.is_interval};
}

bool loss_is_shown(struct bounded loss, double time)
{
    return loss.figure.low > 0 && loss.figure.value > COMPARE_THRESHOLD * time;
}

/* A part errs with its whole, if anything. Taking them as independent errs on the wide side. */
struct bounded loss_share(struct bounded part, struct bounded whole)
{
    struct estimate own = part.figure;
    struct estimate all = whole.figure;
    double share = own.value / all.value;
    double least = fmin(own.value / all.high, own.value / all.low);
    double most = fmax(own.value / all.high, own.value / all.low);
    return (struct bounded){{share, share - hypot((own.value - own.low) / all.value, share - least),
                             share + hypot((own.high - own.value) / all.value, most - share)},
                            part.is_interval && whole.is_interval};
}
