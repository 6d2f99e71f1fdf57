#include "core/results/work.h"

#include "campaign/text.h"
#include "stats/summary.h"

#include <math.h>

/* A time bears out a kind of scaling if it then misses the rate's efficiency by no more than this
 * part of what the rate has lost. */
static const double AGREEMENT = 0.25;

struct inquiry {
    const struct settings *settings;
    struct reading_source source;
    const struct peer *self, *reference;
    double speedup, tolerance;
};

/* A member that most runs lack takes no time in a typical one. */
static double time_at(const struct inquiry *inquiry, const struct peer *peer,
                      const struct metric_traits *metric)
{
    struct reading reading = inquiry->source.load(inquiry->source.context, peer, metric);
    size_t n = reading.side.runs.n;
    double time =
        n && (!metric->family || 2 * n > peer->side->runs.n) ? reading.side.median.value : 0;
    inquiry->source.clear(&reading);
    return time;
}

static double growth_by(const struct inquiry *inquiry, const struct metric_traits *metric)
{
    return inquiry->speedup * time_at(inquiry, inquiry->self, metric) /
           time_at(inquiry, inquiry->reference, metric);
}

/* A total among the members doubles both sums, and leaves their ratio alone. */
static double growth_by_members(const struct inquiry *inquiry, const char *family)
{
    double own = 0;
    double reference = 0;
    FOR_EACH (metric, inquiry->settings->metrics) {
        if (!metric->family || !metric_is_timer(metric->unit, metric->better))
            continue;
        family = family ? family : metric->family;
        if (!string_equals(metric->family, family))
            continue;
        own += time_at(inquiry, inquiry->self, metric);
        reference += time_at(inquiry, inquiry->reference, metric);
    }
    return own > 0 && reference > 0 ? inquiry->speedup * own / reference : NAN;
}

static bool agrees(const struct inquiry *inquiry, double growth, double expected)
{
    return fabs(log(growth / expected)) <= inquiry->tolerance;
}

static bool own_time_agrees(const struct inquiry *inquiry, double expected)
{
    FOR_EACH (metric, inquiry->settings->metrics)
        if (!metric->built_in && !metric->is_family && !metric->family &&
            metric_is_timer(metric->unit, metric->better) &&
            agrees(inquiry, growth_by(inquiry, metric), expected))
            return true;
    return false;
}

/* The time of a run says nothing of work that took longer than that. */
static bool run_time_agrees(const struct inquiry *inquiry, double expected)
{
    const double slack = 1.1;
    const struct metric_traits *time = FIND(inquiry->settings->metrics, "time");
    if (!agrees(inquiry, growth_by(inquiry, time), expected))
        return false;
    double longest = slack * time_at(inquiry, inquiry->reference, time);
    FOR_EACH (metric, inquiry->settings->metrics) {
        double seconds = metric->built_in ? NAN : metric_seconds(metric->unit, metric->better);
        if (!metric->is_family && seconds > 0 &&
            seconds * time_at(inquiry, inquiry->reference, metric) > longest)
            return false;
    }
    return true;
}

struct work_growth work_growth(const struct settings *settings, struct reading_source source,
                               const struct peer *self, const struct peer *reference,
                               const char *family)
{
    double scales = self->scale / reference->scale;
    bool is_weak = settings->scaling == SCALING_WEAK;
    struct work_growth said = {is_weak ? scales : 1, .is_as_said = true};
    struct estimate speedup = estimate_ratio(self->side->median, reference->side->median);
    if (!primary_metric(settings)->total || scales == 1 || !(speedup.value / scales > 0))
        return said;
    double tolerance = fmax(AGREEMENT * fabs(log(speedup.value / scales)), COMPARE_THRESHOLD);
    struct inquiry inquiry = {settings, source, self, reference, speedup.value, tolerance};
    if (own_time_agrees(&inquiry, said.factor) || run_time_agrees(&inquiry, said.factor))
        return said;
    double measured = growth_by_members(&inquiry, family);
    if (agrees(&inquiry, measured, said.factor))
        return said;
    double other_kind = is_weak ? 1 : scales;
    if (own_time_agrees(&inquiry, other_kind))
        return (struct work_growth){.factor = other_kind};
    double error = fmax(speedup.high - speedup.value, speedup.value - speedup.low) / speedup.value;
    return (struct work_growth){measured, .error = isfinite(error) ? error : 0};
}
