#include "core/results/changes.h"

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
    {VERDICT_FASTER, "faster", false},
    {VERDICT_SAME, "the same", false},
    {VERDICT_UNDECIDED, "undecided", false},
    {VERDICT_ADDED, "new", false},
};

void tell_change(struct text *text, double ratio, bool better, const char *unit)
{
    static const char *const words[2][2] = {{"worse", "better"}, {"slower", "faster"}};
    double factor = fmax(ratio, 1 / ratio);
    const char *word = words[string_equals(unit, "s")][better];
    if (factor < 2)
        text_printf(text, "%s %s", rough_percent(fabs(ratio - 1)).text, word);
    else
        text_printf(text, "%s times %s", rough_factor(factor).text, word);
}

/* One without a ratio has left or reached 0, which is more than any factor. */
static double size_of(const struct contrast *contrast)
{
    return isnan(contrast->ratio.value) ? INFINITY : fabs(log(contrast->ratio.value));
}

static void add_change(struct text *text, const struct contrast *contrast, enum verdict verdict,
                       const char *unit)
{
    if (!isnan(contrast->ratio.value)) {
        tell_change(text, contrast->ratio.value, verdict == VERDICT_FASTER, unit);
        return;
    }
    AUTO_FREE char *amount = rough_quantity(fabs(contrast->difference.value), unit);
    text_printf(text, "%s %s", amount, verdict == VERDICT_FASTER ? "better" : "worse");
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

static void tell_pair(struct text *text, const struct comparison_reply *reply,
                      const struct compared_pair *pair)
{
    const char *reason = pair->contrast.reason;
    bool apart = reply->base.id != reply->new.id;
    bool changed = pair->verdict == VERDICT_SLOWER || pair->verdict == VERDICT_FASTER;
    bool failing = pair->verdict == VERDICT_FAILING;
    bool open = reason && !changed && !failing;
    text_printf(text, "In %s, %s", reply->metric, open ? "there is no verdict on " : "");
    add_side(text, pair->new, reply->new.id, apart);
    if (open) {
        text_append(text, " against ");
    } else if (failing) {
        text_append(text, " fails more often than ");
    } else if (changed) {
        text_append(text, " is ");
        add_change(text, &pair->contrast, pair->verdict, reply->unit);
        text_append(text, " than ");
    } else {
        text_printf(text, " is within %s of ", rough_percent(reply->threshold).text);
    }
    add_side(text, pair->base, reply->base.id, apart);
    text_printf(text, "%s%s.", !reason ? "" : changed ? "; " : ": ", reason ? reason : "");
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

static void tell_many(struct text *text, const struct comparison_reply *reply)
{
    text_printf(text, "Of %zu configurations compared in %s", reply->comparisons.count,
                reply->metric);
    for (size_t i = 0; i < reply->counts.count; i++) {
        int count = reply->counts.items[i].count;
        if (count)
            text_printf(text, ", %d %s %s", count, count == 1 ? "is" : "are",
                        verdicts[i].predicate);
    }
    const struct compared_pair *loss = largest_with(reply->comparisons, VERDICT_SLOWER);
    const struct compared_pair *largest =
        loss ? loss : largest_with(reply->comparisons, VERDICT_FASTER);
    if (largest) {
        text_printf(text, "; the largest %s is %s, ", loss ? "loss" : "gain", largest->new->name);
        add_change(text, &largest->contrast, largest->verdict, reply->unit);
    }
    text_append(text, ".");
}

void comparison_conclude(struct arena *arena, struct comparison_reply *reply)
{
    int counts[VERDICT_COUNT] = {0};
    FOR_EACH (pair, reply->comparisons)
        counts[pair->verdict]++;
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        enum verdict verdict = verdicts[i].verdict;
        *APPEND(arena, &reply->counts) =
            (struct verdict_total){verdict_names[verdict], counts[verdict]};
        reply->regression |= verdicts[i].regression && counts[verdict];
    }
    struct text text = {0};
    if (reply->comparisons.count == 1)
        tell_pair(&text, reply, reply->comparisons.items);
    else
        tell_many(&text, reply);
    reply->finding = arena_keep(arena, text_take(&text));
}

struct change_count {
    size_t compared, changed; /* configurations */
    const struct history_point *latest;
    const char *name; /* of the configuration that has it */
};

static void count_changes(struct change_count *changes,
                          const struct configuration_history *configuration)
{
    bool compared = false;
    bool changed = false;
    FOR_EACH (point, configuration->points) {
        compared = compared || point->base;
        if (point->change == VERDICT_UNDECIDED)
            continue;
        changed = true;
        const struct history_point *latest = changes->latest;
        if (!latest || point->campaign > latest->campaign ||
            (point->campaign == latest->campaign &&
             size_of(&point->contrast) > size_of(&latest->contrast))) {
            changes->latest = point;
            changes->name = configuration->name;
        }
    }
    changes->compared += compared;
    changes->changed += changed;
}

char *finding_of_history(const struct history *history)
{
    size_t campaigns = history->campaigns.count;
    const char *metric = history->metric;
    struct change_count changes = {0};
    FOR_EACH (configuration, history->configurations)
        count_changes(&changes, configuration);
    if (!changes.compared)
        return xformat("There is nothing to compare: no configuration has a %s in two campaigns.",
                       metric);
    if (!changes.latest)
        return xformat("Over %zu campaigns, %s shows no change beyond what allocations may "
                       "differ by.",
                       campaigns, metric);
    struct text text = {0};
    text_printf(&text, "Over %zu campaigns, %s changed", campaigns, metric);
    if (changes.compared > 1)
        text_printf(&text, " in %zu of %zu configurations", changes.changed, changes.compared);
    bool failing = changes.latest->change == VERDICT_FAILING;
    text_printf(&text, ". Most recently, %s %s",
                string_equals(changes.name, "default") ? "it" : changes.name,
                failing ? "failed more often" : "became ");
    if (!failing)
        add_change(&text, &changes.latest->contrast, changes.latest->change, history->unit);
    text_printf(&text, " in campaign %" PRId64 ".", changes.latest->campaign);
    return text_take(&text);
}
