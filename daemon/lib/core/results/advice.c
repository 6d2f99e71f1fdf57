#include "core/results/advice.h"

#include "campaign/text.h"
#include "core/results/figures.h"
#include "stats/scaling.h"
#include "stats/speedup.h"

#include <math.h>
#include <stdlib.h>

/* One doubling beyond real curves, this factor either way held the truth five times in six. */
static const double PREDICTION_FACTOR = 1.5;
/* Curves that the model misses by more than this were predicted half as well. */
static const double GOOD_FIT = 0.05;

static double value_of(json_object *entry, const char *key)
{
    return field_number(field(entry, key), "value");
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

static int by_series_and_scale(const void *left, const void *right)
{
    json_object *a = *(json_object *const *)left;
    json_object *b = *(json_object *const *)right;
    int order = compare_numbers(field_number(a, "series"), field_number(b, "series"));
    order = order ? order : compare_numbers(field_number(a, "scale"), field_number(b, "scale"));
    return order ? order : compare_numbers(value_of(b, "speedup"), value_of(a, "speedup"));
}

json_object *advice_curves(json_object *entries)
{
    AUTO_JSON json_object *sorted = json_object_new_array();
    for (size_t i = 0; i < list_length(entries); i++)
        if (value_of(list_item(entries, i), "efficiency") > 0)
            list_add(sorted, json_object_get(list_item(entries, i)));
    json_object_array_sort(sorted, by_series_and_scale);
    json_object *curves = json_object_new_array();
    json_object *curve = NULL;
    json_object *last = NULL;
    for (size_t i = 0; i < list_length(sorted); i++) {
        json_object *entry = list_item(sorted, i);
        bool begins = field_number(entry, "series") != field_number(last, "series");
        if (begins)
            curve = list_add(curves, json_object_new_array());
        if (begins || field_number(entry, "scale") != field_number(last, "scale"))
            list_add(curve, json_object_get(entry));
        last = entry;
    }
    return curves;
}

json_object *advice_largest_efficient(json_object *curve, double efficiency)
{
    for (size_t i = list_length(curve); i-- > 0;)
        if (value_of(list_item(curve, i), "efficiency") >= efficiency)
            return list_item(curve, i);
    return NULL;
}

json_object *advice_fastest(json_object *curve)
{
    json_object *fastest = list_item(curve, 0);
    for (size_t i = 1; i < list_length(curve); i++)
        if (value_of(list_item(curve, i), "speedup") > value_of(fastest, "speedup"))
            fastest = list_item(curve, i);
    return fastest;
}

struct estimate advice_lead(json_object *entry, json_object *other)
{
    return estimate_ratio(estimate_in(field(entry, "speedup"), "value"),
                          estimate_in(field(other, "speedup"), "value"));
}

static json_object *scale_view(json_object *entry)
{
    static const char *const keys[] = {"name", "scale", "speedup", "efficiency", "core_hours"};
    json_object *view = entry ? json_object_new_object() : NULL;
    for (size_t i = 0; view && i < COUNT_OF(keys); i++)
        put_from(view, keys[i], entry);
    return view;
}

/* The models describe a cost: the inverse of the speed-up, or under weak scaling of the
 * efficiency. So they serve rates as well as times. */
static double cost_of(json_object *entry, bool weak)
{
    return 1 / value_of(entry, weak ? "efficiency" : "speedup");
}

static json_object *predict(const struct scaling_fit *fit, json_object *last, json_object *settings)
{
    const char *primary = field_text(settings, "primary");
    bool weak = fit->model == SCALING_LOGARITHMIC;
    bool total = field_bool(field(field(settings, "metrics"), primary), "total");
    double scale = 2 * field_number(last, "scale");
    double gain = cost_of(last, weak) / scaling_time(fit, scale);
    double speed = weak && total ? 2 * gain : gain;
    double median = field_number(field(field(last, "metrics"), primary), "median");
    double value = figures_higher_is_better(settings, primary) ? median * speed : median / speed;
    json_object *view = json_object_new_object();
    put_int(view, "scale", (int64_t)scale);
    put_number(view, "value", value);
    put_number(view, "low", value / PREDICTION_FACTOR);
    put_number(view, "high", value * PREDICTION_FACTOR);
    put_number(view, "speedup", value_of(last, "speedup") * speed);
    put_number(view, "efficiency", value_of(last, "efficiency") * (weak ? gain : gain / 2));
    return view;
}

static json_object *advise(json_object *curve, json_object *settings, double efficiency)
{
    bool weak = string_equals(field_text(settings, "scaling"), "weak");
    size_t count = list_length(curve);
    json_object *last = list_item(curve, count - 1);
    json_object *view = json_object_new_object();
    put_from(view, "series", last);
    put_text(view, "model", weak ? "logarithmic" : "amdahl");
    json_object *scales = put(view, "scales", json_object_new_array());
    AUTO_FREE struct scaling_point *points = xcalloc(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        json_object *entry = list_item(curve, i);
        points[i] = (struct scaling_point){field_number(entry, "scale"), cost_of(entry, weak)};
        list_add(scales, scale_view(entry));
    }
    struct scaling_fit fit =
        scaling_fit(weak ? SCALING_LOGARITHMIC : SCALING_AMDAHL, points, count);
    put_number(view, "a", fit.a);
    put_number(view, "b", fit.b);
    put_number(view, "error", fit.error);
    put_bool(view, "fits_well", fit.error <= GOOD_FIT);
    put_estimate(view, "serial_fraction", fit.serial_fraction);
    put(view, "largest_efficient", scale_view(advice_largest_efficient(curve, efficiency)));
    /* Amdahl's curve only ever falls, so it cannot continue one that has turned. */
    json_object *fastest = advice_fastest(curve);
    struct estimate lead = advice_lead(fastest, last);
    bool turned = !weak && lead.value > 1 + COMPARE_THRESHOLD && (isnan(lead.low) || lead.low > 1);
    put(view, "slows_after", turned ? scale_view(fastest) : NULL);
    put(view, "estimate", turned ? NULL : predict(&fit, last, settings));
    return view;
}

json_object *advice_for(json_object *entries, json_object *settings, double efficiency)
{
    AUTO_JSON json_object *curves = advice_curves(entries);
    json_object *advice = json_object_new_array();
    for (size_t i = 0; i < list_length(curves); i++)
        if (list_length(list_item(curves, i)) >= FEWEST_SCALES)
            list_add(advice, advise(list_item(curves, i), settings, efficiency));
    return advice;
}
