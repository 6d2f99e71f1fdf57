#include "core/results/symptoms.h"

#include "campaign/text.h"
#include "stats/dependence.h"
#include "stats/diagnostics.h"
#include "stats/outliers.h"

#include <math.h>

const char *const usage_names[USAGE_COUNT] = {"cpu_time", "context_switches", "page_faults"};

/* A use differs if it does by this factor and by this amount. Counts vary much from run to run,
 * and CPU time comes in ticks of the scheduler. */
static const struct {
    const char *noun;
    double factor, amount;
} usages[USAGE_COUNT] = {
    {"CPU time", 1.03, 0.01}, {"context switches", 1.5, 20}, {"page faults", 1.25, 100}};

static void report(json_object *view, json_object *warnings, const char *code, const char *message)
{
    list_add(field(view, "diagnostics"), json_object_new_string(code));
    warning_add(warnings, code, "%s", message);
}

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

void symptoms_check(json_object *view, const struct series_of_runs *runs, json_object *settings,
                    json_object *warnings)
{
    struct measurements measured = runs->side->runs;
    bool higher_is_better = figures_higher_is_better(settings, runs->metric);
    AUTO_FREE double *levelled = without_allocations(runs->side);
    double drift = diagnose_drift(levelled, measured.n);
    bool dependent = drift == 0 && diagnose_dependence(levelled, measured.n);
    put(view, "diagnostics", json_object_new_array());
    put_number(view, "drift", drift != 0 ? drift : NAN);
    /* Whatever the runs of an allocation have in common is part of what differs between those. */
    put_bool(view, "reliable",
             (drift == 0 && !dependent) || runs->side->general ||
                 !dependence_exceeds_range(measured.values, measured.n, runs->side->kind));

    if (drift != 0)
        report(view, warnings, "drift",
               (drift > 0) == higher_is_better
                   ? "its runs get better as they go on, which widens the interval; raise "
                     "warmup, or reset what they leave behind in before_each"
                   : "its runs get worse as they go on, which widens the interval; look for "
                     "files that pile up or a machine that heats up, and try before_each or delay");
    if (dependent)
        report(view, warnings, "dependence",
               "each run resembles the one before, which widens the interval; something else "
               "may load the machine, so use exclusive nodes, a delay or slurm.spread");
    if (diagnose_warm_up(measured.values, measured.n, runs->tick, higher_is_better))
        report(view, warnings, "warm-up",
               "its first run is much the worst, as with cold caches; raise warmup to leave such "
               "runs untimed");
    if (outliers_two_modes(measured.values, measured.n, runs->tick))
        report(view, warnings, "two-modes",
               "the runs fall into two separate groups, and the median describes only one; look "
               "for what differs between them, such as nodes or binding, with campaignctl runs");
    else if (has_group(measured, runs->tick))
        report(view, warnings, "outlier-group",
               "several runs lie far from the median, too many to be accidents; look for what they "
               "have in common with campaignctl runs");
}

static bool differs(const struct odd_run *run, enum usage usage)
{
    double more = fmax(run->used[usage], run->typical[usage]);
    double less = fmin(run->used[usage], run->typical[usage]);
    return more > usages[usage].factor * less && more - less > usages[usage].amount;
}

static char *describe_use(const struct odd_run *run, enum usage usage)
{
    double ratio = run->used[usage] / run->typical[usage];
    if (!isfinite(ratio))
        return xformat("%s %.6g instead of 0", usages[usage].noun, run->used[usage]);
    return ratio >= 2 ? xformat("%.1f times the %s", ratio, usages[usage].noun)
                      : xformat("%+.0f%% %s", 100 * (ratio - 1), usages[usage].noun);
}

void symptoms_explain(json_object *entry, const struct odd_run *run)
{
    AUTO_STRINGS struct strings causes = {0};
    if (run->worse && run->slow_node)
        strings_add_owned(&causes, xformat("on the slow node %s", run->slow_node));
    if (run->worse && run->first)
        strings_add(&causes, "the first in its job");
    json_object *view = put(entry, "usage", json_object_new_object());
    for (enum usage usage = 0; usage < USAGE_COUNT; usage++) {
        json_object *use = put(view, usage_names[usage], json_object_new_object());
        put_number(use, "value", run->used[usage]);
        put_number(use, "typical", run->typical[usage]);
        put_bool(use, "differs", differs(run, usage));
        if (differs(run, usage))
            strings_add_owned(&causes, describe_use(run, usage));
    }
    bool took_longer = run->time > usages[USAGE_CPU_TIME].factor * run->typical_time &&
                       run->time - run->typical_time > usages[USAGE_CPU_TIME].amount;
    if (run->worse && took_longer && !isnan(run->used[USAGE_CPU_TIME]) &&
        !differs(run, USAGE_CPU_TIME))
        strings_add(&causes, "the usual CPU time, so it waited");
    AUTO_FREE char *cause = strings_join(&causes, "; ");
    put_text(entry, "cause", causes.count ? cause : NULL);
}
