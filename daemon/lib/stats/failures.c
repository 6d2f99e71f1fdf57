#include "stats/failures.h"

#include <math.h>

static bool is_testable(struct failure_pair pair)
{
    return pair.base.ok > 0 && pair.new.ok > 0;
}

bool failures_rose(struct failure_pair pair)
{
    return (double)pair.new.failed *pair.base.ok > (double)pair.base.failed *pair.new.ok;
}

bool failures_exceed(struct failure_pair pair)
{
    return is_testable(pair) && pair.new.failed > pair.base.failed &&pair.new.failed >
                                    ceil((double)pair.base.failed * pair.new.ok / pair.base.ok);
}

/* The logarithm of the number of ways to put `failed` runs before the last of `ok` runs. */
static double log_orders(int failed, int ok)
{
    return lgamma(failed + ok) - lgamma(failed + 1) - lgamma(ok);
}

/* Runs go on until enough have succeeded, so given all the failures, those of one side follow a
 * beta-binomial law. Half the chance of the very outcome counts (mid-p), as the counts are small.
 */
double failures_p(struct failure_pair pair)
{
    if (!is_testable(pair))
        return 1;
    int failed = pair.base.failed + pair.new.failed;
    double all = log_orders(failed, pair.base.ok + pair.new.ok);
    double p = 0;
    for (int k = pair.new.failed; k <= failed; k++)
        p += exp(log_orders(k, pair.new.ok) + log_orders(failed - k, pair.base.ok) - all) /
             (k == pair.new.failed ? 2 : 1);
    return p;
}
