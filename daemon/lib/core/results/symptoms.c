#include "core/results/symptoms.h"

#include "campaign/text.h"
#include "stats/diagnostics.h"
#include "stats/outliers.h"

#include <math.h>

/* A use differs if it does by this factor and by this amount. Counts vary much from run to run,
 * and CPU time comes in ticks of the scheduler. */
static const struct {
    const char *noun;
    double factor, amount;
} usages[USAGE_COUNT] = {
    {"CPU time", 1.03, 0.01}, {"context switches", 1.5, 20}, {"page faults", 1.25, 100}};

static bool has_group(struct measurements runs, double tick)
{
    AUTO_FREE enum outlier_mark *marks = xcalloc(runs.n, sizeof *marks);
    outliers_mark(runs.values, runs.n, tick, marks);
    for (size_t i = 0; i < runs.n; i++)
        if (marks[i] == OUTLIER_LOW_GROUP || marks[i] == OUTLIER_HIGH_GROUP)
            return true;
    return false;
}

/* Steps between allocations would pass for drift, though the interval holds them already. */
static double *without_allocations(const struct side *side)
{
    const struct allocation_list *all = &side->allocations;
    double *values = xcalloc(side->runs.n, sizeof *values);
    for (size_t i = 0; i < side->runs.n; i++) {
        values[i] = side->runs.values[i];
        const struct allocation *own =
            all->count > 1 ? &all->items[allocations_find(all, side->runs.jobs[i])] : NULL;
        if (own && own->n >= FEWEST_IN_ALLOCATION)
            values[i] = values[i] - own->median + side->median.value;
    }
    return values;
}

struct distribution symptoms_check(struct arena *arena, const struct reading *reading,
                                   struct warning_list *warnings)
{
    struct measurements measured = reading->side.runs;
    bool higher_is_better = reading->metric->better == BETTER_HIGHER;
    AUTO_FREE double *levelled = without_allocations(&reading->side);
    double drift = diagnose_drift(levelled, measured.n);
    bool dependent = drift == 0 && diagnose_dependence(levelled, measured.n);
    struct distribution found = BLANK(distribution);
    found.drift = drift != 0 ? drift : NAN;
    /* Whatever the runs of an allocation have in common is part of what differs between those. */
    found.reliable = (drift == 0 && !dependent) || reading->side.general ||
                     !dependence_exceeds_range(measured.values, measured.n, reading->side.kind);

    const char *advice[DIAGNOSTIC_COUNT] = {0};
    if (drift != 0)
        advice[DIAGNOSTIC_DRIFT] =
            (drift > 0) == higher_is_better
                ? "its runs get better as they go on, which widens the interval; raise "
                  "warmup, or reset what they leave behind in before_each"
                : "its runs get worse as they go on, which widens the interval; look for "
                  "files that pile up or a machine that heats up, and try before_each or delay";
    if (dependent)
        advice[DIAGNOSTIC_DEPENDENCE] =
            "each run resembles the one before, which widens the interval; something else "
            "may load the machine, so use exclusive nodes, a delay or slurm.spread";
    if (diagnose_warm_up(measured.values, measured.n, reading->samples.tick, higher_is_better))
        advice[DIAGNOSTIC_WARM_UP] =
            "its first run is much the worst, as with cold caches; raise warmup to leave such "
            "runs untimed";
    if (outliers_two_modes(measured.values, measured.n, reading->samples.tick))
        advice[DIAGNOSTIC_TWO_MODES] =
            "the runs fall into two separate groups, and the median describes only one; look "
            "for what differs between them, such as nodes or binding, with campaignctl runs";
    else if (has_group(measured, reading->samples.tick))
        advice[DIAGNOSTIC_OUTLIER_GROUP] =
            "several runs lie far from the median, too many to be accidents; look for what they "
            "have in common with campaignctl runs";
    for (enum diagnostic each = 0; each < DIAGNOSTIC_COUNT; each++) {
        if (!advice[each])
            continue;
        APPEND(arena, &found.diagnostics)->value = each;
        *APPEND(arena, warnings) =
            (struct warning){diagnostic_names[each], .message = advice[each]};
    }
    return found;
}

static bool differs(const struct odd_run *run, enum usage usage)
{
    double more = fmax(run->own.used[usage], run->typical.used[usage]);
    double less = fmin(run->own.used[usage], run->typical.used[usage]);
    return more > usages[usage].factor * less && more - less > usages[usage].amount;
}

static char *describe_use(const struct odd_run *run, enum usage usage)
{
    double ratio = run->own.used[usage] / run->typical.used[usage];
    if (!isfinite(ratio))
        return xformat("%s %.6g instead of 0", usages[usage].noun, run->own.used[usage]);
    return ratio >= 2 ? xformat("%.1f times the %s", ratio, usages[usage].noun)
                      : xformat("%+.0f%% %s", 100 * (ratio - 1), usages[usage].noun);
}

void symptoms_explain(struct arena *arena, struct outlier *outlier, const struct odd_run *run)
{
    AUTO_STRINGS struct strings causes = {0};
    if (run->worse && run->slow_node)
        strings_add_owned(&causes, xformat("on the slow node %s", run->slow_node));
    if (run->worse && run->first)
        strings_add(&causes, "the first in its job");
    for (enum usage usage = 0; usage < USAGE_COUNT; usage++) {
        *APPEND(arena, &outlier->usage) = (struct named_use){
            usage_names[usage],
            {run->own.used[usage], run->typical.used[usage], differs(run, usage)}};
        if (differs(run, usage))
            strings_add_owned(&causes, describe_use(run, usage));
    }
    bool took_longer = run->own.time > usages[USAGE_CPU_TIME].factor * run->typical.time &&
                       run->own.time - run->typical.time > usages[USAGE_CPU_TIME].amount;
    if (run->worse && took_longer && !isnan(run->own.used[USAGE_CPU_TIME]) &&
        !differs(run, USAGE_CPU_TIME))
        strings_add(&causes, "the usual CPU time, so it waited");
    outlier->cause = causes.count ? arena_keep(arena, strings_join(&causes, "; ")) : NULL;
}
