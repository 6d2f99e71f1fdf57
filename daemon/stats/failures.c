#include "stats/failures.h"

#include "stats/compare.h"
#include "stats/laws.h"

#include <math.h>

/* For the test of all pairs' failures together, which is a second chance to err. */
static const double POOLED_ALPHA = 0.005;

static bool is_testable(struct failure_pair pair)
{
    return pair.base.ok > 0 && pair.new.ok > 0;
}

bool failures_rose(struct failure_pair pair)
{
    return (double)pair.new.failed *pair.base.ok > (double)pair.base.failed *pair.new.ok;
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

/* A pair with too few failures to be marked, however they fell, costs the others nothing
 * (Tarone). */
static bool could_be_marked(struct failure_pair pair)
{
    pair.new.failed += pair.base.failed;
    pair.base.failed = 0;
    return failures_p(pair) <= COMPARE_ALPHA;
}

/* As Mantel and Haenszel's test. */
static bool rose_overall(const struct failure_pair *pairs, size_t count)
{
    double excess = 0;
    double variance = 0;
    for (const struct failure_pair *pair = pairs; pair < pairs + count; pair++) {
        if (!is_testable(*pair))
            continue;
        double ok = pair->base.ok + pair->new.ok;
        double failed = pair->base.failed + pair->new.failed;
        double share = pair->new.ok / ok;
        excess += pair->new.failed - failed *share;
        variance += failed * share * (1 - share) * (ok + failed) / (ok + 1);
    }
    return variance > 0 && normal_tail((excess - 0.5) / sqrt(variance)) <= POOLED_ALPHA;
}

static bool mark(const struct failure_pair *pairs, size_t count, double alpha, bool *failing)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        failing[i] =
            is_testable(pairs[i]) && failures_rose(pairs[i]) && failures_p(pairs[i]) <= alpha;
        any = any || failing[i];
    }
    return any;
}

void failures_judge(const struct failure_pair *pairs, size_t count, bool *failing)
{
    double candidates = 0;
    for (size_t i = 0; i < count; i++)
        candidates += could_be_marked(pairs[i]);
    /* A fault that strikes all configurations a little shows only in their sum. Then it is laid to
     * those that show it best. */
    if (!mark(pairs, count, COMPARE_ALPHA / fmax(candidates, 1), failing) &&
        rose_overall(pairs, count) && !mark(pairs, count, COMPARE_ALPHA, failing))
        mark(pairs, count, 1, failing);
}
