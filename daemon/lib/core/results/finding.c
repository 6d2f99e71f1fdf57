#include "core/results/finding.h"

#include "core/results/advice.h"
#include "core/results/figures.h"
#include "core/results/phrases.h"
#include "stats/speedup.h"
#include "stats/stopping.h"

#include <math.h>

/* What the sentences about one reply of results draw on. */
struct subject {
    json_object *results, *entries;
    const char *metric, *unit;
    bool higher_is_better;
    size_t measured;
    json_object *best, *second, *worst;
};

static const char *name_of(json_object *entry)
{
    return field_text(entry, "name");
}

static struct estimate median_of(const struct subject *subject, json_object *entry)
{
    return estimate_in(field(field(entry, "metrics"), subject->metric), "median");
}

static bool beats(const struct subject *subject, json_object *entry, json_object *other)
{
    double own = median_of(subject, entry).value;
    double theirs = median_of(subject, other).value;
    return !other || (subject->higher_is_better ? own > theirs : own < theirs);
}

static struct subject subject_of(json_object *results)
{
    const char *metric = field_text(results, "primary");
    struct subject subject = {.results = results,
                              .entries = field(results, "configurations"),
                              .metric = metric,
                              .unit = field_text(field(field(results, "metrics"), metric), "unit"),
                              .higher_is_better = figures_higher_is_better(results, metric)};
    for (size_t i = 0; i < list_length(subject.entries); i++) {
        json_object *entry = list_item(subject.entries, i);
        if (isnan(median_of(&subject, entry).value))
            continue;
        subject.measured++;
        if (beats(&subject, entry, subject.best)) {
            subject.second = subject.best;
            subject.best = entry;
        } else if (beats(&subject, entry, subject.second)) {
            subject.second = entry;
        }
        if (!subject.worst || !beats(&subject, entry, subject.worst))
            subject.worst = entry;
    }
    return subject;
}

static void add_median(struct text *text, const struct subject *subject, json_object *entry)
{
    phrase_quantity(text, median_of(subject, entry).value, subject->unit);
}

static void tell_single(struct text *text, const struct subject *subject)
{
    json_object *entry = subject->best;
    size_t n = (size_t)field_int(field(field(entry, "metrics"), subject->metric), "n", 0);
    double precision = fmax(stopping_precision(median_of(subject, entry), 0),
                            field_number(field(entry, "precision"), "achieved"));
    text_printf(text, "The median %s", subject->metric);
    if (!string_equals(name_of(entry), "default"))
        text_printf(text, " of %s", name_of(entry));
    text_append(text, " is ");
    add_median(text, subject, entry);
    if (isfinite(precision))
        text_printf(text, ", known to %s", phrase_percent(precision).text);
    text_printf(text, " from %zu run%s%s.", n, phrase_plural(n),
                isnan(precision) ? ", too few for an interval" : "");
}

static void tell_ranking(struct text *text, const struct subject *subject)
{
    struct estimate ratio =
        estimate_ratio(median_of(subject, subject->best), median_of(subject, subject->second));
    const char *second = name_of(subject->second);
    text_printf(text, "Of %zu configurations, %s has the best %s, ", subject->measured,
                name_of(subject->best), subject->metric);
    add_median(text, subject, subject->best);
    if (isnan(median_of(subject, subject->best).low) ||
        isnan(median_of(subject, subject->second).low)) {
        text_printf(text, ", but the runs are too few to tell it from %s.", second);
    } else if (isnan(ratio.low)) {
        text_printf(text, ", and %s comes next.", second);
    } else if (ratio.low <= 1 && ratio.high >= 1) {
        text_printf(text, ", but the runs cannot tell it from %s.", second);
    } else {
        text_append(text, ": ");
        phrase_change(text, ratio.value, true, subject->unit);
        text_printf(text, " than %s%s.", second, subject->measured > 2 ? ", which comes next" : "");
    }
}

static json_object *first_in_race(const struct subject *subject, const char *standing,
                                  size_t *count)
{
    json_object *first = NULL;
    *count = 0;
    for (size_t i = 0; i < list_length(subject->entries); i++) {
        json_object *entry = list_item(subject->entries, i);
        if (!string_equals(field_text(entry, "race"), standing))
            continue;
        ++*count;
        if (!isnan(median_of(subject, entry).value) && beats(subject, entry, first))
            first = entry;
    }
    return first;
}

/* Losers have too few runs for intervals, so their distance is given as a rough one. */
static void tell_lead(struct text *text, const struct subject *subject, json_object *winner,
                      json_object *next)
{
    struct estimate ratio = estimate_ratio(median_of(subject, winner), median_of(subject, next));
    if (!beats(subject, winner, next) || (ratio.low <= 1 && ratio.high >= 1)) {
        text_printf(text, ", but the runs cannot tell it from %s", name_of(next));
    } else if (isfinite(ratio.value)) {
        text_append(text, isnan(ratio.low) ? ", about " : ", ");
        phrase_change(text, ratio.value, true, subject->unit);
        text_printf(text, " than %s", name_of(next));
    }
}

static bool tell_race(struct text *text, const struct subject *subject)
{
    size_t all = list_length(subject->entries);
    size_t count = 0;
    json_object *leader = first_in_race(subject, "racing", &count);
    if (leader) {
        text_printf(text, "The race has no winner: %s leads with ", name_of(leader));
        add_median(text, subject, leader);
        text_printf(text, ", and %zu of %zu configurations are still in it.", count, all);
        return true;
    }
    json_object *winner = first_in_race(subject, "won", &count);
    json_object *next = first_in_race(subject, "dropped", &count);
    if (!winner || !next)
        return false;
    bool afresh = field_int(field(winner, "runs"), "ok", 0) > field_int(winner, "raced", 0);
    text_printf(text, "Of %zu configurations, %s won the race; %s, its %s is ", all,
                name_of(winner), afresh ? "measured afresh" : "by the race's own runs",
                subject->metric);
    add_median(text, subject, winner);
    tell_lead(text, subject, winner, next);
    text_append(text, ".");
    return true;
}

static void add_doubt(struct text *text, const struct subject *subject, json_object *rival)
{
    struct estimate ratio =
        estimate_ratio(median_of(subject, subject->best), median_of(subject, rival));
    if (ratio.low <= 1 && ratio.high >= 1)
        text_printf(text, ", but the runs cannot tell %s from %s", name_of(subject->best),
                    name_of(rival));
}

static void tell_range(struct text *text, const struct subject *subject)
{
    text_printf(text, "Over %zu configurations, %s goes from ", subject->measured, subject->metric);
    add_median(text, subject, subject->best);
    text_printf(text, " at best (%s) to ", name_of(subject->best));
    add_median(text, subject, subject->worst);
    text_printf(text, " at worst (%s)", name_of(subject->worst));
    add_doubt(text, subject, subject->second);
    text_append(text, ".");
}

static double ratio_of(json_object *entry, const char *key)
{
    return field_number(field(entry, key), "value");
}

/* Only what the intervals show: that one leads all others, or at least the last. */
static void tell_turn(struct text *text, json_object *curve, json_object *last)
{
    json_object *fastest = advice_fastest(curve);
    struct estimate lead = advice_lead(fastest, last);
    if (!(lead.value > 1 + COMPARE_THRESHOLD && lead.low > 1))
        return;
    bool leads_all = true;
    for (size_t i = 0; i < list_length(curve); i++) {
        json_object *other = list_item(curve, i);
        leads_all = leads_all && (other == fastest || advice_lead(fastest, other).low > 1);
    }
    if (leads_all)
        text_printf(text, "; %s is the fastest", name_of(fastest));
    else
        text_printf(text, "; %s is faster than %s", name_of(fastest), name_of(last));
}

/* Whether the intervals show that it keeps the target, and that no larger scale does. */
static bool is_surely_largest(json_object *curve, json_object *efficient, double target)
{
    for (size_t i = list_length(curve) - 1; list_item(curve, i) != efficient; i--)
        if (!(field_number(field(list_item(curve, i), "efficiency"), "high") < target))
            return false;
    return efficient == list_item(curve, 0) ||
           field_number(field(efficient, "efficiency"), "low") >= target;
}

static void tell_curve(struct text *text, json_object *results, json_object *curve)
{
    json_object *last = list_item(curve, list_length(curve) - 1);
    double target = field_number(results, "efficiency_target");
    json_object *efficient = advice_largest_efficient(curve, target);
    const char *reference = field_text(last, "reference");
    bool weak = string_equals(field_text(results, "scaling"), "weak");
    if (string_equals(name_of(last), reference))
        last = list_item(curve, 0);
    struct label efficiency = phrase_percent(ratio_of(last, "efficiency"));
    if (weak)
        text_printf(text, "Weak scaling from %s to %s has an efficiency of %s", reference,
                    name_of(last), efficiency.text);
    else
        text_printf(text, "From %s to %s the speed-up is %s, an efficiency of %s", reference,
                    name_of(last), phrase_factor(ratio_of(last, "speedup")).text, efficiency.text);
    struct estimate speedup = estimate_in(field(last, "speedup"), "value");
    if (!weak && speedup.low <= 1 && speedup.high >= 1)
        text_append(text, ", but the runs cannot tell which is faster");
    /* Against any other reference, keeping an efficiency means little. */
    if (!string_equals(reference, name_of(list_item(curve, 0))))
        efficient = NULL;
    if (!weak)
        tell_turn(text, curve, last);
    if (efficient && efficient != last)
        text_printf(text, "; the largest scale that keeps %.4g%% %s %s", 100 * target,
                    is_surely_largest(curve, efficient, target) ? "is" : "seems to be",
                    name_of(efficient));
    text_append(text, ".");
}

static void tell_curves(struct text *text, const struct subject *subject, json_object *ends)
{
    json_object *lowest = list_item(ends, 0);
    json_object *highest = lowest;
    for (size_t i = 1; i < list_length(ends); i++) {
        json_object *end = list_item(ends, i);
        lowest = ratio_of(end, "efficiency") < ratio_of(lowest, "efficiency") ? end : lowest;
        highest = ratio_of(end, "efficiency") >= ratio_of(highest, "efficiency") ? end : highest;
    }
    text_printf(text, "At their largest scales, the efficiency of %zu series goes from %s (%s)",
                list_length(ends), phrase_percent(ratio_of(lowest, "efficiency")).text,
                name_of(lowest));
    text_printf(text, " to %s (%s); %s has the best %s, ",
                phrase_percent(ratio_of(highest, "efficiency")).text, name_of(highest),
                name_of(subject->best), subject->metric);
    add_median(text, subject, subject->best);
    add_doubt(text, subject, subject->second);
    text_append(text, ".");
}

static bool tell_scaling(struct text *text, const struct subject *subject)
{
    AUTO_JSON json_object *curves = advice_curves(subject->entries);
    AUTO_JSON json_object *ends = json_object_new_array();
    json_object *only = NULL;
    for (size_t i = 0; i < list_length(curves); i++) {
        json_object *curve = list_item(curves, i);
        if (list_length(curve) < 2)
            continue;
        list_add(ends, json_object_get(list_item(curve, list_length(curve) - 1)));
        only = curve;
    }
    if (list_length(ends) == 1)
        tell_curve(text, subject->results, only);
    else if (only)
        tell_curves(text, subject, ends);
    return only != NULL;
}

static void tell_answer(struct text *text, const struct subject *subject)
{
    json_object *comparison = field(subject->results, "comparison");
    if (list_length(field(comparison, "comparisons")))
        text_append(text, field_text(comparison, "finding"));
    else if (subject->measured == 1)
        tell_single(text, subject);
    else if (tell_race(text, subject) || tell_scaling(text, subject))
        return;
    else if (field(subject->best, "ranking") &&
             field_number(subject->best, "ranking") == field_number(subject->second, "ranking") &&
             field_number(subject->best, "ranking") == field_number(subject->worst, "ranking"))
        tell_ranking(text, subject);
    else
        tell_range(text, subject);
}

struct tally {
    size_t all, done, failed, imprecise, unreliable, excluded;
    size_t racing;
    size_t exposed;        /* compared across allocations, by intervals that leave those out */
    size_t starved, unrun; /* by the budget; and of those, without a run */
    double precision;      /* the worst of the starved; infinite if one has no interval */
};

static bool has_warning(json_object *entry, const char *code)
{
    json_object *warnings = field(entry, "warnings");
    for (size_t i = 0; i < list_length(warnings); i++)
        if (string_equals(field_text(list_item(warnings, i), "code"), code))
            return true;
    return false;
}

static struct tally tally_of(const struct subject *subject)
{
    struct tally tally = {.all = list_length(subject->entries)};
    for (size_t i = 0; i < tally.all; i++) {
        json_object *entry = list_item(subject->entries, i);
        json_object *precision = field(entry, "precision");
        json_object *figure = field(field(entry, "metrics"), subject->metric);
        tally.done += string_equals(field_text(entry, "state"), "done");
        tally.failed += string_equals(field_text(entry, "state"), "failed");
        tally.imprecise += field(precision, "target") && !field_bool(precision, "reached");
        tally.unreliable += figure && !field_bool(figure, "reliable");
        tally.exposed += field(figure, "low") && has_warning(entry, "across-allocations");
        tally.excluded += list_length(field(entry, "excluded"));
        tally.racing += string_equals(field_text(entry, "race"), "racing");
        if (!field_bool(entry, "starved"))
            continue;
        double achieved = field_number(precision, "achieved");
        tally.starved++;
        tally.unrun += string_equals(field_text(entry, "state"), "failed");
        tally.precision = fmax(tally.precision, isnan(achieved) ? INFINITY : achieved);
    }
    return tally;
}

static void add_share(struct text *text, size_t count, size_t all)
{
    if (all > 1)
        text_printf(text, " for %zu of %zu configurations", count, all);
    text_append(text, ".");
}

static void tell_starvation(struct text *text, struct tally tally)
{
    text_append(text, " The budget ran out");
    if (tally.unrun) {
        text_printf(text, " before %zu of %zu configurations had a run.", tally.unrun, tally.all);
        return;
    }
    if (tally.racing) {
        text_append(text, " before the race ended.");
        return;
    }
    if (isinf(tally.precision))
        text_append(text, " early");
    else
        text_printf(text, " at a precision of %s%s", phrase_percent(tally.precision).text,
                    tally.starved > 1 ? " or better" : "");
    add_share(text, tally.starved, tally.all);
}

/* The one thing that most limits the answer. */
static void tell_caveat(struct text *text, const struct subject *subject, struct tally tally)
{
    const char *state = field_text(subject->results, "state");
    bool failed = string_equals(state, "failed");
    if (tally.starved && tally.failed == tally.unrun) {
        tell_starvation(text, tally);
    } else if (tally.failed && tally.all > 1) {
        text_printf(text, " But %zu of %zu configurations failed%s.", tally.failed, tally.all,
                    failed ? "" : ", and the campaign is unfinished");
    } else if (failed && tally.done < tally.all) {
        text_append(text, " But the campaign failed before it had all its runs.");
    } else if (tally.done < tally.all && !string_equals(state, "done")) {
        text_printf(text, " The campaign %s %s, so this is not final.",
                    string_equals(state, "cancelled") ? "was" : "is", state);
    } else if (tally.exposed) {
        text_append(text, " This compares different allocations, and the intervals leave out what "
                          "differs between those.");
    } else if (tally.unreliable) {
        text_append(text, " The runs drift or depend on each other, and are too few to allow for "
                          "it, so the interval is unreliable");
        add_share(text, tally.unreliable, tally.all);
    } else if (tally.excluded) {
        text_printf(text, " This leaves out %zu excluded run%s.", tally.excluded,
                    phrase_plural(tally.excluded));
    } else if (tally.imprecise) {
        text_append(text, " The target precision was not reached");
        add_share(text, tally.imprecise, tally.all);
    }
}

static void tell_nothing(struct text *text, const char *state, struct tally tally)
{
    if (tally.excluded)
        text_append(text, "There is no result, as every successful run is excluded.");
    else if (tally.unrun == tally.all)
        text_append(text, "There is no result, as the budget does not reach to a run.");
    else if (string_equals(state, "failed") || tally.failed == tally.all)
        text_append(text, "There is no result, as no run succeeded.");
    else if (string_equals(state, "cancelled") || string_equals(state, "done"))
        text_append(text, "There is no result, as the campaign ended before a run succeeded.");
    else
        text_printf(text, "There is no result yet; the campaign is %s.", state);
}

char *finding_of_results(json_object *results)
{
    struct subject subject = subject_of(results);
    struct tally tally = tally_of(&subject);
    struct text text = {0};
    if (subject.measured) {
        tell_answer(&text, &subject);
        tell_caveat(&text, &subject, tally);
    } else {
        tell_nothing(&text, field_text(results, "state"), tally);
    }
    return text_take(&text);
}
