#include "stats/reproduction.h"

#include "stats/compare.h"

#include <math.h>

bool failures_rose(struct failure_pair pair)
{
    return (double)pair.new.failed *pair.base.ok > (double)pair.base.failed *pair.new.ok;
}

bool failures_exceed(struct failure_pair pair)
{
    if (!pair.base.ok || !pair.new.ok)
        return false;
    double expected = ceil((double)pair.base.failed * pair.new.ok / pair.base.ok);
    return pair.new.failed > fmax(pair.base.failed, expected);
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
    if (!pair.base.ok || !pair.new.ok)
        return 1;
    int failed = pair.base.failed + pair.new.failed;
    double all = log_orders(failed, pair.base.ok + pair.new.ok);
    double p = 0;
    for (int k = pair.new.failed; k <= failed; k++)
        p += exp(log_orders(k, pair.new.ok) + log_orders(failed - k, pair.base.ok) - all) /
             (k == pair.new.failed ? 2 : 1);
    return p;
}

/* It fails a gate whatever the new program does, so it may err less often than a verdict. */
static const double RERUN_ALPHA = 0.01;
/* Other work on a machine lasts for whole campaigns, so that no test sees it as chance. Where it
 * comes and goes it scatters the runs, and so the margin grows with their interquartile ranges. */
static const double LEAST_MARGIN = 0.1, MARGIN_PER_RANGE = 1.5;

/* Seconds that a busy machine adds to the shortest program. */
static const double SCHEDULING_DELAY = 0.01;
/* A program with less CPU time than this share of its wall time waits of its own accord. */
static const double COMPUTING_SHARE = 1.0 / 3;

/* Steady load scatters nothing, but shows as wall time that CPU time does not account for. Returns
 * what that does to the metric, whose lesser median is `level`. */
static double effect_of_load(const struct rerun *rerun, double level)
{
    struct clocks a = rerun->stored_clocks;
    struct clocks b = rerun->again_clocks;
    struct clocks quick = a.wall < b.wall ? a : b;
    bool computes = quick.cpu > COMPUTING_SHARE * quick.wall && quick.cpu > SCHEDULING_DELAY;
    double waited = computes ? fmax(fabs(b.wall - a.wall) - fabs(b.cpu - a.cpu), 0) : 0;
    switch (rerun->kind) {
    case METRIC_CLOCK:
        return waited + SCHEDULING_DELAY;
    case METRIC_TIMER:
        return level <= quick.wall ? waited : 0;
    case METRIC_RATE:
        return computes ? level * waited / quick.wall : 0;
    default:
        return 0;
    }
}

static double range_of(struct measurements runs)
{
    struct summary summary = summarize(runs.values, runs.n, INTERVAL_FIXED);
    return summary.q3 - summary.q1;
}

bool rerun_differs(const struct rerun *rerun, size_t reruns, double threshold)
{
    struct comparison comparison = compare_samples(rerun->stored, rerun->again, COMPARE_ALPHA);
    struct level stored = level_of(rerun->stored, rerun->tick);
    struct level again = level_of(rerun->again, rerun->tick);
    bool exact = offsets_allow(&comparison, &stored, &again, rerun->history, RERUN_ALPHA).source ==
                 OFFSET_NONE;
    double level = fmin(fabs(stored.median), fabs(again.median));
    double margin = fmax(threshold, exact ? 0 : LEAST_MARGIN) * level +
                    (exact ? 0 : effect_of_load(rerun, level)) +
                    MARGIN_PER_RANGE * (range_of(rerun->stored) + range_of(rerun->again));
    if (!(fabs(again.median - stored.median) > margin))
        return false;
    /* Few runs cannot bring the p of ranks down to RERUN_ALPHA, so only that of allocations is held
     * to it. */
    return family_adjust_alone(&comparison, reruns, 0, COMPARE_ALPHA) <= COMPARE_ALPHA &&
           comparison.offset_p * (double)reruns <= RERUN_ALPHA;
}

bool rerun_fails_more(struct failure_pair pair, size_t reruns)
{
    return failures_p(pair) * (double)reruns <= RERUN_ALPHA;
}
