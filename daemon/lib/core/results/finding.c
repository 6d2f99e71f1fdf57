#include "core/results/finding.h"

#include "campaign/text.h"
#include "core/results/families.h"
#include "core/results/races.h"
#include "model/notation.h"
#include "stats/stopping.h"

#include <math.h>

void overview_add(struct arena *arena, struct overview *overview,
                  const struct configuration_result *entry, int position, const char *metric)
{
    const struct metric_summary *figure = summary_in(entry, metric);
    struct headline *line = APPEND(arena, &overview->all);
    *line = (struct headline){
        .point = {entry->name, entry->scale, entry->speedup, entry->efficiency, entry->core_hours},
        .reference = entry->reference,
        .position = position,
        .series = entry->series,
        .ranking = entry->ranking,
        .n = figure ? figure->n : 0,
        .median =
            figure ? (struct estimate){figure->median, figure->low, figure->high} : BLANK(estimate),
        .precision = entry->precision.achieved};
    bool failed = entry->status.state == CONFIGURATION_FAILED;
    overview->done += entry->status.state == CONFIGURATION_DONE;
    overview->failed += failed;
    overview->succeeded += (size_t)entry->status.runs.ok > entry->excluded.count;
    overview->imprecise += entry->precision.reached == SAID_NO;
    overview->unreliable += figure && !figure->distribution.reliable;
    overview->exposed += !isnan(line->median.low) && FIND(entry->warnings, "across-allocations");
    overview->excluded += entry->excluded.count;
    overview->racing += entry->race == RACE_RACING;
    if (!entry->starved)
        return;
    overview->starved++;
    overview->unrun += failed;
    overview->precision =
        fmax(overview->precision, isnan(line->precision) ? INFINITY : line->precision);
}

/* What the sentences draw on. */
struct topic {
    struct arena *arena;
    const struct results *results;
    struct headlines all;
    const struct metric_traits *metric;
    bool is_primary;
    size_t measured;
    const struct headline *best, *second, *worst;
    struct widener widener;
};

static struct estimate ratio_of(const struct topic *topic, const struct headline *b,
                                const struct headline *a)
{
    struct estimate ratio = estimate_ratio(b->median, a->median);
    topic->widener.widen(topic->widener.context, topic->metric->name, b->position, a->position,
                         &ratio);
    return ratio;
}

static bool beats(const struct topic *topic, const struct headline *entry,
                  const struct headline *other)
{
    return !other ||
           (topic->metric->better == BETTER_HIGHER ? entry->median.value > other->median.value
                                                   : entry->median.value < other->median.value);
}

static struct topic topic_of(struct arena *arena, const struct results *results,
                             struct headlines all)
{
    struct topic topic = {arena, results, all,
                          .metric = FIND(results->heading.metrics, results->metric),
                          .is_primary = string_equals(results->metric, results->heading.primary)};
    FOR_EACH (entry, all) {
        if (isnan(entry->median.value))
            continue;
        topic.measured++;
        if (beats(&topic, entry, topic.best)) {
            topic.second = topic.best;
            topic.best = entry;
        } else if (beats(&topic, entry, topic.second)) {
            topic.second = entry;
        }
        if (!topic.worst || !beats(&topic, entry, topic.worst))
            topic.worst = entry;
    }
    return topic;
}

static const char *say_median(const struct topic *topic, const struct headline *entry)
{
    return arena_keep(topic->arena, rough_quantity(entry->median.value, topic->metric->unit));
}

static void tell_single(struct text *text, const struct topic *topic)
{
    const struct headline *entry = topic->best;
    size_t n = (size_t)entry->n;
    double precision = fmax(stopping_precision(entry->median, 0), entry->precision);
    text_printf(text, "The median %s", topic->metric->name);
    if (!string_equals(entry->point.name, "default"))
        text_printf(text, " of %s", entry->point.name);
    text_printf(text, " is %s", say_median(topic, entry));
    if (isfinite(precision))
        text_printf(text, ", known to %s", rough_percent(precision).text);
    text_printf(text, " from %zu run%s%s", n, n == 1 ? "" : "s",
                isnan(precision) ? ", too few for an interval" : "");
}

static void tell_ranking(struct text *text, const struct topic *topic)
{
    struct estimate ratio = ratio_of(topic, topic->best, topic->second);
    const char *second = topic->second->point.name;
    text_printf(text, "Of %zu configurations, %s has the best %s, %s", topic->measured,
                topic->best->point.name, topic->metric->name, say_median(topic, topic->best));
    if (isnan(topic->best->median.low) || isnan(topic->second->median.low))
        text_printf(text, ", but the runs are too few to tell it from %s", second);
    else if (isnan(ratio.low))
        text_printf(text, ", and %s comes next", second);
    else if (ratio.low <= 1 && ratio.high >= 1)
        text_printf(text, ", but the runs cannot tell it from %s", second);
    else
        text_printf(text, ": %s than %s%s",
                    say_change(topic->arena, ratio.value, true, topic->metric->unit), second,
                    topic->measured > 2 ? ", which comes next" : "");
}

static void add_doubt(struct text *text, const struct topic *topic)
{
    struct estimate ratio = ratio_of(topic, topic->best, topic->second);
    if (ratio.low <= 1 && ratio.high >= 1)
        text_printf(text, ", but the runs cannot tell %s from %s", topic->best->point.name,
                    topic->second->point.name);
}

static void tell_range(struct text *text, const struct topic *topic)
{
    text_printf(text, "Over %zu configurations, %s goes from %s at best (%s) to %s at worst (%s)",
                topic->measured, topic->metric->name, say_median(topic, topic->best),
                topic->best->point.name, say_median(topic, topic->worst), topic->worst->point.name);
    add_doubt(text, topic);
}

/* Only what the intervals show: that one leads all others, or at least the last. */
static void tell_turn(struct text *text, struct headlines curve, const struct headline *last)
{
    const struct headline *fastest = advice_fastest(curve);
    struct estimate lead = advice_lead(fastest, last);
    if (!(lead.value > 1 + COMPARE_THRESHOLD && lead.low > 1))
        return;
    bool leads_all = true;
    FOR_EACH (other, curve)
        leads_all = leads_all && (other == fastest || advice_lead(fastest, other).low > 1);
    if (leads_all)
        text_printf(text, "; %s is the fastest", fastest->point.name);
    else
        text_printf(text, "; %s is faster than %s", fastest->point.name, last->point.name);
}

/* Whether the intervals show that it keeps the target, and that no larger scale does. */
static bool is_surely_largest(struct headlines curve, const struct headline *efficient,
                              double target)
{
    for (const struct headline *larger = efficient + 1; larger < curve.items + curve.count;
         larger++)
        if (!(larger->point.efficiency.high < target))
            return false;
    return efficient == curve.items || efficient->point.efficiency.low >= target;
}

/* Only a loss that the runs show has a cause. */
static void add_culprit(struct text *text, const struct topic *topic, const struct headline *entry)
{
    struct estimate efficiency = entry->point.efficiency;
    if (topic->is_primary && efficiency.value < 1 - COMPARE_THRESHOLD && !(efficiency.high >= 1))
        tell_culprit(text, topic->results, entry->point.name);
}

/* " in solve", where it is not the primary metric that a figure is of. */
static const char *say_metric(const struct topic *topic)
{
    return topic->is_primary ? "" : arena_format(topic->arena, " in %s", topic->metric->name);
}

static void tell_curve(struct text *text, const struct topic *topic, struct headlines curve)
{
    const struct results *results = topic->results;
    const struct headline *last = &curve.items[curve.count - 1];
    double target = results->efficiency_target;
    const struct headline *efficient = advice_largest_efficient(curve, target);
    const char *reference = last->reference;
    bool weak = results->heading.scaling == SCALING_WEAK;
    if (string_equals(last->point.name, reference))
        last = curve.items;
    struct label efficiency = rough_percent(last->point.efficiency.value);
    if (weak)
        text_printf(text, "Weak scaling from %s to %s has an efficiency of %s%s", reference,
                    last->point.name, efficiency.text, say_metric(topic));
    else
        text_printf(text, "From %s to %s the speed-up%s is %s, an efficiency of %s", reference,
                    last->point.name, say_metric(topic),
                    rough_factor(last->point.speedup.value).text, efficiency.text);
    struct estimate speedup = last->point.speedup;
    if (!weak && speedup.low <= 1 && speedup.high >= 1)
        text_append(text, ", but the runs cannot tell which is faster");
    /* Against any other reference, keeping an efficiency means little. */
    if (!string_equals(reference, curve.items->point.name))
        efficient = NULL;
    if (!weak)
        tell_turn(text, curve, last);
    if (efficient && efficient != last)
        text_printf(text, "; the largest scale that keeps %.4g%% %s %s", 100 * target,
                    is_surely_largest(curve, efficient, target) ? "is" : "seems to be",
                    efficient->point.name);
    add_culprit(text, topic, last);
}

static bool tell_scaling(struct text *text, const struct topic *topic, struct curves curves)
{
    const struct headlines *only = NULL;
    const struct headline *lowest = NULL;
    const struct headline *highest = NULL;
    size_t count = 0;
    FOR_EACH (curve, curves) {
        if (curve->count < 2)
            continue;
        const struct headline *end = &curve->items[curve->count - 1];
        double efficiency = end->point.efficiency.value;
        lowest = !lowest || efficiency < lowest->point.efficiency.value ? end : lowest;
        highest = !highest || efficiency >= highest->point.efficiency.value ? end : highest;
        only = count++ ? NULL : curve;
    }
    if (only)
        tell_curve(text, topic, *only);
    if (only || !lowest || !highest)
        return only;
    text_printf(text, "At their largest scales, the efficiency of %zu series goes from %s (%s)",
                count, rough_percent(lowest->point.efficiency.value).text, lowest->point.name);
    text_printf(text, " to %s (%s); %s has the best %s, %s",
                rough_percent(highest->point.efficiency.value).text, highest->point.name,
                topic->best->point.name, topic->metric->name, say_median(topic, topic->best));
    add_doubt(text, topic);
    add_culprit(text, topic, lowest);
    return true;
}

/* Without the full stop. */
static void tell_answer(struct text *text, const struct topic *topic, struct curves curves)
{
    if (!topic->second)
        tell_single(text, topic);
    else if (races_tell(text, topic->results->races) || tell_scaling(text, topic, curves))
        return;
    else if (topic->best->ranking && topic->best->ranking == topic->second->ranking &&
             topic->best->ranking == topic->worst->ranking)
        tell_ranking(text, topic);
    else
        tell_range(text, topic);
}

static const char *say_share(struct arena *arena, size_t count, size_t all)
{
    return all > 1 ? arena_format(arena, " for %zu of %zu configurations", count, all) : "";
}

static const char *say_starvation(struct arena *arena, const struct overview *overview)
{
    const char *share = say_share(arena, overview->starved, overview->all.count);
    if (overview->unrun)
        return arena_format(arena, "before %zu of %zu configurations had a run", overview->unrun,
                            overview->all.count);
    if (overview->racing)
        return "before the race ended";
    if (isinf(overview->precision))
        return arena_format(arena, "early%s", share);
    return arena_format(arena, "at a precision of %s%s%s", rough_percent(overview->precision).text,
                        overview->starved > 1 ? " or better" : "", share);
}

/* The one thing that most limits the answer. */
static void tell_caveat(struct arena *arena, struct text *text, enum campaign_state state,
                        const struct overview *overview)
{
    size_t all = overview->all.count;
    bool failed = state == CAMPAIGN_FAILED;
    if (overview->starved && overview->failed == overview->unrun)
        text_printf(text, " The budget ran out %s.", say_starvation(arena, overview));
    else if (overview->failed && all > 1)
        text_printf(text, " But %zu of %zu configurations failed%s.", overview->failed, all,
                    failed ? "" : ", and the campaign is unfinished");
    else if (failed && overview->done < all)
        text_append(text, " But the campaign failed before it had all its runs.");
    else if (overview->done < all && state != CAMPAIGN_DONE)
        text_printf(text, " The campaign %s %s, so this is not final.",
                    state == CAMPAIGN_CANCELLED ? "was" : "is", campaign_state_names[state]);
    else if (overview->exposed)
        text_append(text, " This compares different allocations, and the intervals leave out what "
                          "differs between those.");
    else if (overview->unreliable)
        text_printf(text,
                    " The runs drift or depend on each other, and are too few to allow for "
                    "it, so the interval is unreliable%s.",
                    say_share(arena, overview->unreliable, all));
    else if (overview->excluded)
        text_printf(text, " This leaves out %zu excluded run%s.", overview->excluded,
                    overview->excluded == 1 ? "" : "s");
    else if (overview->imprecise)
        text_printf(text, " The target precision was not reached%s.",
                    say_share(arena, overview->imprecise, all));
}

static void tell_nothing(struct text *text, const struct results *results,
                         const struct overview *overview)
{
    enum campaign_state state = results->heading.campaign.state;
    if (overview->succeeded && !string_equals(results->metric, results->heading.primary))
        text_printf(text, "There is no result, as no successful run has given %s.",
                    results->metric);
    else if (overview->excluded)
        text_append(text, "There is no result, as every successful run is excluded.");
    else if (overview->unrun == overview->all.count)
        text_append(text, "There is no result, as the budget does not reach to a run.");
    else if (state == CAMPAIGN_FAILED || overview->failed == overview->all.count)
        text_append(text, "There is no result, as no run succeeded.");
    else if (state == CAMPAIGN_CANCELLED || state == CAMPAIGN_DONE)
        text_append(text, "There is no result, as the campaign ended before a run succeeded.");
    else
        text_printf(text, "There is no result yet; the campaign is %s.",
                    campaign_state_names[state]);
}

void results_conclude(struct arena *arena, struct results *results, const struct overview *overview)
{
    struct curves curves = advice_give(arena, results, overview->all);
    struct topic topic = topic_of(arena, results, overview->all);
    topic.widener = overview->widener;
    const struct family_result *family = FIND(results->families, results->metric);
    bool has_result = topic.best || (family && family->tables.count);
    struct text text = {0};
    if (!has_result) {
        tell_nothing(&text, results, overview);
    } else if (family) {
        tell_family(&text, results, family);
        text_append(&text, ".");
    } else if (results->comparison) {
        text_append(&text, results->comparison->finding);
    } else {
        tell_answer(&text, &topic, curves);
        text_append(&text, ".");
    }
    if (has_result)
        tell_caveat(arena, &text, results->heading.campaign.state, overview);
    results->finding = arena_keep(arena, text_take(&text));
}
