#include "core/results/figures.h"

#include "campaign/text.h"
#include "model/codec.h"
#include "stats/order.h"
#include "stats/outliers.h"
#include "stats/shape.h"
#include "stats/stopping.h"

#include <math.h>
#include <stdlib.h>

/* A tenth of fixed cost caps any speed-up at 10. */
static const double large_launch_share = 0.1;
/* Programs time their main loop, so some of the wall time always lies outside it. */
static const double small_own_share = 0.75;

bool figures_higher_is_better(json_object *settings, const char *metric)
{
    return string_equals(field_text(field(field(settings, "metrics"), metric), "better"), "higher");
}

bool figures_are_duels(json_object *settings)
{
    return string_equals(field_text(settings, "goal"), "compare");
}

struct sampling figures_sampling(json_object *settings, struct rule rule)
{
    bool adaptive = rule.precision > 0 || figures_are_duels(settings);
    return (struct sampling){adaptive ? INTERVAL_SEQUENTIAL : INTERVAL_FIXED, rule.spread > 1};
}

void put_estimate(json_object *entry, const char *key, struct estimate estimate)
{
    json_object *view = put(entry, key, isfinite(estimate.value) ? json_object_new_object() : NULL);
    if (!view)
        return;
    put_number(view, "value", estimate.value);
    put_number(view, "low", estimate.low);
    put_number(view, "high", estimate.high);
}

struct estimate estimate_in(json_object *figure, const char *key)
{
    return (struct estimate){field_number(figure, key), field_number(figure, "low"),
                             field_number(figure, "high")};
}

static json_object *flag_outliers(const struct series_of_runs *runs)
{
    struct measurements measured = runs->side->runs;
    AUTO_FREE enum outlier_mark *marks = xcalloc(measured.n, sizeof *marks);
    outliers_mark(measured.values, measured.n, runs->tick, marks);
    json_object *flagged = json_object_new_array();
    for (size_t i = 0; i < measured.n; i++)
        if (marks[i] == OUTLIER_FLAGGED)
            list_add(flagged, json_object_new_int(runs->repetitions[i]));
    return flagged;
}

static json_object *summary_view(const struct summary *summary)
{
    json_object *view = json_object_new_object();
    put_int(view, "n", (int64_t)summary->n);
    put_number(view, "median", summary->median.value);
    put_number(view, "min", summary->min);
    put_number(view, "max", summary->max);
    put_number(view, "mean", summary->mean);
    return view;
}

json_object *figures_metric(const struct series_of_runs *runs)
{
    const struct side *side = runs->side;
    if (side->runs.n == 0)
        return NULL;
    json_object *view = summary_view(&side->summary);
    put_number(view, "low", side->median.low);
    put_number(view, "high", side->median.high);
    put_number(view, "stddev", side->summary.stddev);
    put_number(view, "q1", side->summary.q1);
    put_number(view, "q3", side->summary.q3);
    put(view, "outliers", flag_outliers(runs));
    return view;
}

static json_object *histogram_view(const double *sorted, size_t n, size_t intervals)
{
    AUTO_ARENA struct arena arena = {0};
    struct histogram histogram = shape_histogram(&arena, sorted, n, intervals);
    return record_encode(histogram, &histogram);
}

static json_object *trimmed_view(const struct series_of_runs *runs, size_t trim)
{
    struct measurements measured = runs->side->runs;
    if (trim == 0 || trim >= measured.n)
        return NULL;
    AUTO_FREE bool *farthest = xcalloc(measured.n, sizeof *farthest);
    AUTO_FREE double *kept = xcalloc(measured.n, sizeof *kept);
    shape_farthest(measured.values, measured.n, trim, farthest);
    json_object *left_out = json_object_new_array();
    size_t count = 0;
    for (size_t i = 0; i < measured.n; i++)
        if (farthest[i])
            list_add(left_out, json_object_new_int(runs->repetitions[i]));
        else
            kept[count++] = measured.values[i];
    struct summary summary = summarize(kept, count, INTERVAL_FIXED);
    json_object *view = summary_view(&summary);
    put(view, "left_out", left_out);
    return view;
}

void figures_distribution(json_object *view, const struct series_of_runs *runs,
                          json_object *settings)
{
    size_t n = runs->side->runs.n;
    AUTO_FREE double *sorted = order_sorted(runs->side->runs.values, n);
    double deciles[DECILE_COUNT];
    shape_deciles(sorted, n, deciles);
    json_object *list = put(view, "deciles", json_object_new_array());
    for (size_t i = 0; i < DECILE_COUNT; i++)
        list_add(list, json_number(deciles[i]));
    put(view, "histogram", histogram_view(sorted, n, (size_t)field_int(settings, "bins", 0)));
    put(view, "trimmed", trimmed_view(runs, (size_t)field_int(settings, "trim", 0)));
}

json_object *figures_allocations(const struct side *side)
{
    if (side->allocations.count < 2)
        return NULL;
    json_object *view = json_object_new_object();
    put_number(view, "variation", allocations_variation(&side->allocations));
    put_bool(view, "widened",
             side->median.low < side->summary.median.low ||
                 side->median.high > side->summary.median.high);
    json_object *each = put(view, "each", json_object_new_array());
    for (size_t i = 0; i < side->allocations.count; i++) {
        json_object *entry = list_add(each, json_object_new_object());
        put_int(entry, "job", side->allocations.items[i].job);
        put_int(entry, "n", (int64_t)side->allocations.items[i].n);
        put_number(entry, "median", side->allocations.items[i].median);
    }
    return view;
}

json_object *figures_precision(const struct series_of_runs *runs, struct rule rule,
                               json_object *warnings)
{
    const struct side *side = runs->side;
    double within = stopping_precision(side->summary.median, runs->tick);
    double overall = stopping_precision(side->median, runs->tick);
    double achieved = side->spread ? overall : within;
    double wanted = rule.precision > 0 ? rule.precision : DEFAULT_PRECISION;
    if (!side->spread && overall > wanted && within <= wanted)
        warning_add(warnings, "allocations-differ",
                    "it needed several jobs, and their allocations differ by more than its runs "
                    "do, which widens the interval; set slurm.spread to measure that difference");
    else if (side->spread && overall > wanted && overall > within &&
             side->allocations.count < ENOUGH_ALLOCATIONS)
        warning_add(warnings, "few-allocations",
                    "so few allocations say little about the next one, which widens the interval; "
                    "add some with campaignctl extend --precision %g%%, or set slurm.spread to %d "
                    "or more",
                    100 * wanted, ENOUGH_ALLOCATIONS);
    json_object *view = json_object_new_object();
    put_number(view, "target", rule.precision > 0 ? rule.precision : NAN);
    put_number(view, "achieved", achieved);
    put(view, "reached",
        rule.precision > 0 ? json_object_new_boolean(achieved <= rule.precision) : NULL);
    return view;
}

void figures_check_start_up(json_object *metrics, json_object *settings, json_object *warnings)
{
    double time = field_number(field(metrics, "time"), "median");
    double launch = field_number(field(metrics, "launch_time"), "median");
    if (!string_equals(field_text(settings, "primary"), "time") || isnan(launch))
        return;
    const char *own = NULL;
    double longest = 0;
    json_object_object_foreach (field(settings, "metrics"), name, traits) {
        double median = field_number(field(metrics, name), "median");
        if (!field_bool(traits, "built_in") && string_equals(field_text(traits, "unit"), "s") &&
            median > longest) {
            own = name;
            longest = median;
        }
    }
    if (own && (longest < small_own_share * time || launch > large_launch_share * time))
        warning_add(warnings, "start-up",
                    "much of the wall time lies outside the program's own '%s', which hides "
                    "speed-up; set primary: %s",
                    own, own);
    else if (launch > large_launch_share * time)
        warning_add(warnings, "start-up",
                    "the launcher takes more than a tenth of the wall time, which hides speed-up; "
                    "make the runs longer, or make the program's own timer the primary metric");
}
