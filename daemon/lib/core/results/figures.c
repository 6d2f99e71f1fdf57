#include "core/results/figures.h"

#include "campaign/text.h"
#include "core/decisions/progress.h"
#include "core/goals/goal.h"
#include "core/syntax/unit.h"
#include "stats/diagnostics.h"
#include "stats/stopping.h"
#include "stats/summary.h"

#include <math.h>

/* A tenth of fixed cost caps any speed-up at 10. */
static const double large_launch_share = 0.1;
/* Programs time their main loop, so some of the wall time always lies outside it. */
static const double small_own_share = 0.75;

double metric_seconds(const char *unit, enum better better)
{
    return better == BETTER_LOWER && unit ? unit_factor(unit, "s") : NAN;
}

bool metric_is_timer(const char *unit, enum better better)
{
    return better == BETTER_LOWER && unit &&
           unit_parse(unit, strlen(unit)).top.dimension == DIMENSION_TIME;
}

/* One without a unit may well be a timer. */
bool metric_is_speed(const struct metric_traits *metric)
{
    if (metric->built_in)
        return string_equals(metric->name, "time");
    return !metric->unit || metric_is_timer(metric->unit, metric->better) || metric->total ||
           (metric->better == BETTER_HIGHER &&
            (unit_rate(metric->unit) || strchr(metric->unit, '/')));
}

struct metric_traits_list metrics_measured(struct arena *arena, const struct settings *settings)
{
    struct metric_traits_list measured = {0};
    FOR_EACH (metric, settings->metrics)
        if (!metric->is_family)
            *APPEND(arena, &measured) = *metric;
    return measured;
}

/* Campaigns were stored without the unit that their pattern spells or their runs show, but with
 * values in it. Only one that is spelt has changed the direction. */
static bool differ_by_implied_unit(const struct metric_traits *a, const struct metric_traits *b)
{
    if (!a || !b || !a->unit == !b->unit)
        return false;
    const struct metric_traits *named = a->unit ? a : b;
    return named->unit_implied && (!named->unit_learnt || a->better == b->better);
}

/* Runs that measure different things give a metric no one unit to convert by. */
static bool differ_in_mixed_units(const struct metric_traits *a, const struct metric_traits *b)
{
    if (!a || !b || (a->shown_units.count < 2 && b->shown_units.count < 2))
        return false;
    FOR_EACH (one, a->shown_units) {
        FOR_EACH (other, b->shown_units) {
            double factor = unit_factor(*one, *other);
            if (!isnan(factor) && factor != 1)
                return true;
        }
    }
    return false;
}

bool metrics_agree(const struct metric_traits *traits, const struct metric_traits *other)
{
    if (differ_in_mixed_units(traits, other))
        return false;
    return differ_by_implied_unit(traits, other) ||
           (traits && other && string_equals(traits->unit, other->unit) &&
            traits->better == other->better);
}

double metrics_factor(const struct metric_traits *from, const struct metric_traits *to)
{
    if (differ_in_mixed_units(from, to))
        return NAN;
    if (differ_by_implied_unit(from, to))
        return 1;
    if (!from || !to || from->better != to->better)
        return NAN;
    return string_equals(from->unit, to->unit) ? 1 : unit_factor(from->unit, to->unit);
}

struct sampling figures_sampling(enum goal_kind goal, struct rule rule)
{
    bool adaptive = rule.precision > 0 || goals[goal]->sequential;
    return (struct sampling){adaptive ? INTERVAL_SEQUENTIAL : INTERVAL_FIXED, rule.spread > 1};
}

struct metric_summary *figures_summary(struct arena *arena, const struct reading *reading)
{
    const struct side *side = &reading->side;
    const struct summary *all = &side->summary;
    if (side->runs.n == 0)
        return NULL;
    struct metric_summary *summary = arena_new(arena, struct metric_summary);
    *summary = (struct metric_summary){.n = (int)all->n,
                                       .median = all->median.value,
                                       .min = all->min,
                                       .max = all->max,
                                       .mean = all->mean,
                                       .low = side->median.low,
                                       .high = side->median.high,
                                       .stddev = all->stddev,
                                       .q1 = all->q1,
                                       .q3 = all->q3};
    summary->distribution = BLANK(distribution);
    AUTO_FREE enum outlier_mark *marks = xcalloc(side->runs.n, sizeof *marks);
    outliers_mark(side->runs.values, side->runs.n, reading->samples.tick, marks);
    for (size_t i = 0; i < side->runs.n; i++)
        if (marks[i] == OUTLIER_FLAGGED)
            *APPEND(arena, &summary->outliers) = reading->samples.repetitions[i];
    return summary;
}

void figures_shape(struct arena *arena, struct distribution *distribution,
                   const struct reading *reading, const struct settings *settings)
{
    size_t n = reading->side.runs.n;
    const double *values = reading->side.runs.values;
    AUTO_FREE double *sorted = order_sorted(values, n);
    double *deciles = arena_zeroed(arena, DECILE_COUNT, sizeof *deciles);
    shape_deciles(sorted, n, deciles);
    distribution->deciles = (struct numbers){.items = deciles, .count = DECILE_COUNT};
    distribution->histogram = shape_histogram(arena, sorted, n, (size_t)settings->bins);
    if (settings->trim == 0 || (size_t)settings->trim >= n)
        return;
    AUTO_FREE bool *farthest = xcalloc(n, sizeof *farthest);
    AUTO_FREE double *kept = xcalloc(n, sizeof *kept);
    shape_farthest(values, n, (size_t)settings->trim, farthest);
    struct trimmed_summary *trimmed = distribution->trimmed =
        arena_new(arena, struct trimmed_summary);
    for (size_t i = 0; i < n; i++)
        if (farthest[i])
            *APPEND(arena, &trimmed->left_out) = reading->samples.repetitions[i];
        else
            kept[trimmed->n++] = values[i];
    struct summary rest = summarize(kept, (size_t)trimmed->n, INTERVAL_FIXED);
    trimmed->median = rest.median.value;
    trimmed->min = rest.min;
    trimmed->max = rest.max;
    trimmed->mean = rest.mean;
}

/* Judges the interval that the stopping rule saw, and warns if the reported one is wider. */
void figures_certainty(struct arena *arena, struct configuration_result *entry,
                       const struct reading *reading, struct rule rule)
{
    const struct side *side = &reading->side;
    double within = stopping_precision(side->summary.median, reading->samples.tick);
    double overall = stopping_precision(side->median, reading->samples.tick);
    double achieved = side->spread ? overall : within;
    double wanted = rule.precision > 0 ? rule.precision : DEFAULT_PRECISION;
    if (!side->spread && overall > wanted && within <= wanted)
        add_warning(arena, &entry->warnings, "allocations-differ",
                    "it needed several jobs, and their allocations differ by more than its runs "
                    "do, which widens the interval; set slurm.spread to measure that difference");
    else if (side->spread && overall > wanted && overall > within &&
             side->allocations.count < ENOUGH_ALLOCATIONS)
        add_warning(arena, &entry->warnings, "few-allocations",
                    "so few allocations say little about the next one, which widens the interval; "
                    "add some with campaignctl extend --precision %g%%, or set slurm.spread to %d "
                    "or more",
                    100 * wanted, ENOUGH_ALLOCATIONS);
    enum maybe reached = achieved <= rule.precision ? SAID_YES : SAID_NO;
    entry->precision = (struct precision){rule.precision, isfinite(achieved) ? achieved : NAN,
                                          rule.precision > 0 ? reached : UNSAID};
    entry->scope = side->allocations.count ? IN_ONE_ALLOCATION : IN_NO_ALLOCATION;
    if (side->allocations.count < 2)
        return;
    entry->scope = IN_SEVERAL_ALLOCATIONS;
    entry->allocations =
        (struct allocations_summary){.variation = allocations_variation(&side->allocations),
                                     .widened = side->median.low < side->summary.median.low ||
                                                side->median.high > side->summary.median.high,
                                     .each = side->allocations};
    record_keep(allocations_summary, &entry->allocations, arena);
}

const struct metric_summary *summary_in(const struct configuration_result *entry,
                                        const char *metric)
{
    const struct named_summary *found = FIND(entry->metrics, metric);
    return found ? found->summary : NULL;
}

double median_in(const struct configuration_result *entry, const char *metric)
{
    const struct metric_summary *summary = summary_in(entry, metric);
    return summary ? summary->median : NAN;
}

void figures_check_start_up(struct arena *arena, struct configuration_result *entry,
                            const struct settings *settings)
{
    double time = median_in(entry, "time");
    double launch = median_in(entry, "launch_time");
    if (!string_equals(settings->primary, "time") || isnan(launch))
        return;
    const char *own = NULL;
    double longest = 0;
    FOR_EACH (metric, settings->metrics) {
        /* A member times only a part of the program. */
        double median = metric->family ? NAN : median_in(entry, metric->name);
        if (!metric->built_in && string_equals(metric->unit, "s") && median > longest) {
            own = metric->name;
            longest = median;
        }
    }
    if (own && (longest < small_own_share * time || launch > large_launch_share * time))
        add_warning(arena, &entry->warnings, "start-up",
                    "much of the wall time lies outside the program's own '%s', which hides "
                    "speed-up; set primary: %s",
                    own, own);
    else if (launch > large_launch_share * time)
        add_warning(arena, &entry->warnings, "start-up",
                    "the launcher takes more than a tenth of the wall time, which hides speed-up; "
                    "make the runs longer, or make the program's own timer the primary metric");
}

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

void symptoms_explain(struct arena *arena, struct outlier *outlier, const struct odd_run *run)
{
    AUTO_STRINGS struct strings causes = {0};
    if (run->worse && run->slow_node)
        strings_add_owned(&causes, xformat("on the slow node %s", run->slow_node));
    if (run->worse && run->first)
        strings_add(&causes, "the first in its job");
    for (enum usage usage = 0; usage < USAGE_COUNT; usage++) {
        *APPEND(arena, &outlier->usage) = (struct named_use){
            usage_names[usage], {run->used[usage], run->typical[usage], differs(run, usage)}};
        if (differs(run, usage))
            strings_add_owned(&causes, describe_use(run, usage));
    }
    bool took_longer =
        run->used[USAGE_TIME] > usages[USAGE_CPU_TIME].factor * run->typical[USAGE_TIME] &&
        run->used[USAGE_TIME] - run->typical[USAGE_TIME] > usages[USAGE_CPU_TIME].amount;
    if (run->worse && took_longer && !isnan(run->used[USAGE_CPU_TIME]) &&
        !differs(run, USAGE_CPU_TIME))
        strings_add(&causes, "the usual CPU time, so it waited");
    outlier->cause = causes.count ? arena_keep(arena, strings_join(&causes, "; ")) : NULL;
}
