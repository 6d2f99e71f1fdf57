/* changes.c - what comparisons and histories find: see finding.h. */
#include "core/results/finding.h"

#include "campaign/text.h"
#include "model/notation.h"

#include <inttypes.h>
#include <math.h>

/* The worst first. */
static const struct {
    enum verdict verdict;
    const char *predicate; /* "3 are ..." */
    bool regression;       /* it fails the gate */
} verdicts[VERDICT_COUNT] = {
    {VERDICT_SLOWER, "slower", true},
    {VERDICT_FAILING, "failing more often", true},
    {VERDICT_MISSING, "missing", true},
    {VERDICT_NOT_REPRODUCED, "without a verdict, as the baseline was not reproduced", true},
    {VERDICT_INCOMPARABLE, "without a verdict, as the two sides were not read alike", true},
    {VERDICT_FASTER, "faster", false},
    {VERDICT_SAME, "the same", false},
    {VERDICT_UNDECIDED, "undecided", false},
    {VERDICT_ADDED, "new", false},
};

const char *say_change(struct arena *arena, double ratio, bool better, const char *unit)
{
    static const char *const words[2][2] = {{"worse", "better"}, {"slower", "faster"}};
    double factor = fmax(ratio, 1 / ratio);
    const char *word = words[string_equals(unit, "s")][better];
    return factor < 2 ? arena_format(arena, "%s %s", rough_percent(fabs(ratio - 1)).text, word)
                      : arena_format(arena, "%s times %s", rough_factor(factor).text, word);
}

/* One without a ratio has left or reached 0, which is more than any factor. */
static double size_of(const struct contrast *contrast)
{
    return isnan(contrast->ratio.value) ? INFINITY : fabs(log(contrast->ratio.value));
}

static const char *say_contrast(struct arena *arena, const struct contrast *contrast,
                                enum verdict verdict, const char *unit)
{
    if (!isnan(contrast->ratio.value))
        return say_change(arena, contrast->ratio.value, verdict == VERDICT_FASTER, unit);
    AUTO_FREE char *amount = rough_quantity(fabs(contrast->difference.value), unit);
    return arena_format(arena, "%s %s", amount, verdict == VERDICT_FASTER ? "better" : "worse");
}

/* "gcc", "campaign 7" or "gcc of campaign 7". */
static void add_side(struct text *text, const struct named_figure *side, int64_t campaign,
                     bool apart)
{
    bool named = side && (!apart || !string_equals(side->name, "default"));
    text_printf(text, "%s%s", named ? side->name : "", named && apart ? " of " : "");
    if (apart)
        text_printf(text, "campaign %" PRId64, campaign);
}

static void tell_pair(struct arena *arena, struct text *text, const struct comparison_reply *reply)
{
    const struct compared_pair *pair = reply->comparisons.items;
    const char *reason = pair->contrast.reason;
    bool apart = reply->base.id != reply->new.id;
    bool changed = pair->verdict == VERDICT_SLOWER || pair->verdict == VERDICT_FASTER;
    bool failing = pair->verdict == VERDICT_FAILING;
    bool open = reason && !changed && !failing;
    text_printf(text, "In %s, %s", reply->metric, open ? "there is no verdict on " : "");
    add_side(text, pair->new, reply->new.id, apart);
    if (open || failing)
        text_append(text, open ? " against " : " fails more often than ");
    else if (changed)
        text_printf(text, " is %s than ",
                    say_contrast(arena, &pair->contrast, pair->verdict, reply->unit));
    else
        text_printf(text, " is within %s of ", rough_percent(reply->threshold).text);
    add_side(text, pair->base, reply->base.id, apart);
    if (reason)
        text_printf(text, "%s %s", changed ? ";" : ":", reason);
}

static const struct compared_pair *largest_with(struct compared_pair_list pairs,
                                                enum verdict verdict)
{
    const struct compared_pair *largest = NULL;
    FOR_EACH (pair, pairs)
        if (pair->verdict == verdict &&
            (!largest || size_of(&pair->contrast) > size_of(&largest->contrast)))
            largest = pair;
    return largest;
}

static void tell_largest(struct arena *arena, struct text *text,
                         const struct comparison_reply *reply)
{
    const struct compared_pair *loss = largest_with(reply->comparisons, VERDICT_SLOWER);
    const struct compared_pair *largest =
        loss ? loss : largest_with(reply->comparisons, VERDICT_FASTER);
    if (largest)
        text_printf(text, "; the largest %s is %s, %s", loss ? "loss" : "gain", largest->new->name,
                    say_contrast(arena, &largest->contrast, largest->verdict, reply->unit));
}

void comparison_conclude(struct arena *arena, struct comparison_reply *reply)
{
    AUTO_TEXT struct text counts = {0};
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        int count = 0;
        FOR_EACH (pair, reply->comparisons)
            count += pair->verdict == verdicts[i].verdict;
        *APPEND(arena, &reply->counts) =
            (struct verdict_total){verdict_names[verdicts[i].verdict], count};
        reply->regression |= verdicts[i].regression && count;
        if (count)
            text_printf(&counts, ", %d %s %s", count, count == 1 ? "is" : "are",
                        verdicts[i].predicate);
    }
    AUTO_TEXT struct text text = {0};
    if (reply->comparisons.count == 1) {
        tell_pair(arena, &text, reply);
    } else {
        text_printf(&text, "Of %zu configurations compared in %s%s", reply->comparisons.count,
                    reply->metric, text_string(&counts));
        tell_largest(arena, &text, reply);
    }
    reply->finding = arena_format(arena, "%s.", text.data);
}

/* Within one campaign, the larger change counts as the later. */
static bool is_later(const struct history_point *point, const struct history_point *other)
{
    return !other || point->campaign > other->campaign ||
           (point->campaign == other->campaign &&
            size_of(&point->contrast) > size_of(&other->contrast));
}

/* Of the latest campaign that could not be compared with the next, or NULL. */
static char *tell_gap(const struct history *history)
{
    const struct history_point *latest = NULL;
    FOR_EACH (configuration, history->configurations)
        FOR_EACH (point, configuration->points)
            if (point->contrast.remedy && (!latest || point->campaign > latest->campaign))
                latest = point;
    if (latest)
        return xformat("There is no verdict on %s from campaign %" PRId64 " to %" PRId64 ": %s.",
                       history->metric, latest->base, latest->campaign, latest->contrast.reason);
    int64_t left_out = 0;
    FOR_EACH (campaign, history->campaigns)
        left_out = campaign->remedy ? campaign->id : left_out;
    return left_out ? xformat("There is no verdict on campaign %" PRId64 ", which gives %s another "
                              "unit or direction, until it is reread.",
                              left_out, history->metric)
                    : NULL;
}

char *finding_of_history(struct arena *arena, const struct history *history)
{
    size_t compared = 0;
    size_t changed = 0;
    const struct history_point *latest = NULL;
    const char *name = NULL;
    FOR_EACH (configuration, history->configurations) {
        bool has_base = false;
        bool has_change = false;
        FOR_EACH (point, configuration->points) {
            has_base |= point->base != 0;
            has_change |= point->change != VERDICT_UNDECIDED;
            if (point->change != VERDICT_UNDECIDED && is_later(point, latest)) {
                latest = point;
                name = string_equals(configuration->name, "default") ? "it" : configuration->name;
            }
        }
        compared += has_base;
        changed += has_change;
    }
    AUTO_FREE char *gap = tell_gap(history);
    if (gap && !latest)
        return xstrdup(gap);
    if (!compared)
        return xformat("There is nothing to compare: no configuration has a %s in two campaigns.",
                       history->metric);
    struct text text = {0};
    text_printf(&text, "Over %zu campaigns, %s %s", history->campaigns.count, history->metric,
                latest ? "changed" : "shows no change beyond what allocations may differ by.");
    if (!latest)
        return text_take(&text);
    if (compared > 1)
        text_printf(&text, " in %zu of %zu configurations", changed, compared);
    bool failing = latest->change == VERDICT_FAILING;
    text_printf(&text, ". Most recently, %s %s%s in campaign %" PRId64 ".", name,
                failing ? "failed more often" : "became ",
                failing ? ""
                        : say_contrast(arena, &latest->contrast, latest->change, history->unit),
                latest->campaign);
    if (gap)
        text_printf(&text, " %s", gap);
    return text_take(&text);
}
