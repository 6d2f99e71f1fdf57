#include "api/answers/verdicts.h"

#include "api/answers/apart.h"
#include "core/goals/goal.h"
#include "core/results/finding.h"
#include "core/results/ruling.h"
#include "model/notation.h"
#include "stats/stopping.h"

#include <inttypes.h>
#include <math.h>

struct judge {
    struct store *store;
    struct arena *arena;
    const struct readings *base, *new;
    bool one_campaign;
    size_t challengers; /* 0 unless the runs went on until a verdict */
    struct verdict_terms terms;
    struct lineage earlier; /* loaded by the first pair that needs it */
    struct twins twins;
    /* Whether any pair is so: */
    bool assumed, coarse;
    bool one_host; /* its sides ran on one machine, at different times */
};

struct pairing pairing_planned(struct arena *arena, const struct readings *readings,
                               const bool *chosen)
{
    const struct configuration_rows *rows = &readings->rows;
    struct pairing pairing = {.base = readings, .new = readings};
    if (!chosen)
        pairing.left_out = readings->campaign->settings.left_out;
    for (size_t i = 0; i < rows->count; i++) {
        size_t reference = (size_t)rows->items[i].reference;
        if (reference < rows->count && reference != i && (!chosen || chosen[i]))
            *APPEND(arena, &pairing.pairs) = (struct pair){(int)reference, (int)i};
    }
    return pairing;
}

double verdicts_threshold(const struct campaign *campaign)
{
    const struct goal_terms *goal = &campaign->settings.goal;
    return goal->kind == GOAL_NONE ? COMPARE_THRESHOLD : goal->threshold;
}

static bool were_interleaved(const struct judge *judge, const struct reading *base,
                             const struct reading *new)
{
    return judge->one_campaign &&
           (shared_jobs(base, new) ||
            (judge->challengers && base->samples.jobs[0] == new->samples.jobs[0]));
}

/* The later side is left out, as its step is the one in question. */
static struct offset earlier_offset(struct judge *judge, int position, bool on_one_host)
{
    const struct campaign *base = judge->base->campaign;
    int64_t new = judge->new->campaign->id;
    if (judge->one_campaign && !on_one_host && !base->settings.batches.count)
        return (struct offset){0};
    if (!judge->earlier.count)
        lineage_load(&judge->earlier, base->experiment, new > base->id ? new : base->id,
                     USUAL_CAMPAIGNS);
    AUTO_ARENA struct arena arena = {0};
    const struct spec *spec = store_spec(judge->store, &arena, base->id, position);
    return lineage_offset(&judge->earlier, spec ? spec->key : NULL, base, judge->base->metric,
                          on_one_host);
}

/* Of its first runs. */
static struct level level_at(const struct judge *judge, const struct readings *readings,
                             int position, size_t runs)
{
    struct reading first = readings->items[position];
    first.side.runs.n = first.samples.count = runs;
    return level_read(judge->store, readings->campaign, &readings->rows.items[position], &first);
}

static void measure(struct judge *judge, struct pair pair, struct ruling *ruling)
{
    const struct reading *base = &judge->base->items[pair.base];
    const struct reading *new = &judge->new->items[pair.new];
    struct measurements a = base->side.runs;
    struct measurements b = new->side.runs;
    /* A base goes on for other challengers: only the rounds that both were in count. */
    if (judge->challengers)
        a.n = b.n = a.n < b.n ? a.n : b.n;
    ruling->comparison = compare_samples(a, b, judge->terms.alpha);
    if (isnan(ruling->comparison.p))
        return;
    double level = base->side.median.value;
    judge->coarse |= level != 0 && judge->terms.threshold > 0 &&
                     base->samples.tick > judge->terms.threshold * fabs(level) &&
                     fabs(level - new->side.median.value) <= base->samples.tick;
    if (were_interleaved(judge, base, new))
        return;
    ruling->one_host = is_one_host(lineage_host(&judge->earlier, judge->base->campaign, base),
                                   lineage_host(&judge->earlier, judge->new->campaign, new));
    judge->one_host |= ruling->one_host;
    struct level before = level_at(judge, judge->base, pair.base, a.n);
    struct level after = level_at(judge, judge->new, pair.new, b.n);
    struct offset history = earlier_offset(judge, pair.base, ruling->one_host);
    /* With an assumed offset, a stored baseline on a workstation could never give `same`. */
    ruling->allowance =
        (ruling->one_host && !judge->one_campaign ? offsets_allow_known : offsets_allow)(
            &ruling->comparison, &before, &after, history, judge->terms.alpha);
    judge->assumed |= ruling->allowance.source == OFFSET_ASSUMED;
}

/* Why the new side has nothing to judge, or NULL. */
static const char *absence_of(const struct judge *judge, struct pair pair)
{
    if (pair.new < 0)
        return "the new campaign has no such configuration";
    if (judge->new->rows.items[pair.new].state == PROGRESS_GIVEN_UP)
        return "it failed";
    return judge->new->items[pair.new].samples.count ? NULL : "it has no runs to compare";
}

static struct ruling gather(struct judge *judge, struct pair pair)
{
    struct measurements none = {0};
    struct ruling ruling = {.added = pair.base < 0 && pair.new >= 0,
                            .absence = absence_of(judge, pair),
                            .comparison = compare_samples(none, none, COMPARE_ALPHA)};
    if (pair.base < 0 || pair.new < 0)
        return ruling;
    const struct configuration_row *base = &judge->base->rows.items[pair.base];
    if (!judge->one_campaign || is_baseline_twin(judge->base->campaign, base))
        ruling.unlike =
            readings_unlike(judge->store, judge->arena,
                            (struct placed_reading){judge->base->campaign->id, pair.base,
                                                    &judge->base->items[pair.base]},
                            (struct placed_reading){judge->new->campaign->id, pair.new,
                                                    &judge->new->items[pair.new]});
    if (!ruling.unlike.reason)
        measure(judge, pair, &ruling);
    ruling.failures = (struct failure_pair){
        outcomes_of(judge->store, judge->base->campaign, base),
        outcomes_of(judge->store, judge->new->campaign, &judge->new->rows.items[pair.new])};
    if (is_baseline_twin(judge->base->campaign, base))
        ruling.unreproduced = twin_fault(&judge->twins, judge->arena, base, judge->base->metric,
                                         judge->terms.threshold);
    else if (base->changed && !base->progress.done)
        ruling.unreproduced = base->error;
    return ruling;
}

static struct named_figure *side_at(const struct judge *judge, const struct readings *readings,
                                    int position)
{
    if (position < 0)
        return NULL;
    const struct configuration_row *row = &readings->rows.items[position];
    struct named_figure *side = arena_new(judge->arena, struct named_figure);
    side->name = row->name;
    side->figure =
        figure_of(judge->store, judge->arena, readings->campaign, row, &readings->items[position]);
    return side;
}

static struct compared_pair describe(struct judge *judge, struct pair pair,
                                     const struct ruling *ruling)
{
    struct compared_pair entry = {.base = side_at(judge, judge->base, pair.base),
                                  .new = side_at(judge, judge->new, pair.new),
                                  .verdict = ruling_verdict(ruling, judge->terms),
                                  .contrast = ruling_contrast(judge->arena, ruling, judge->terms),
                                  .p = ruling->comparison.p,
                                  .adjusted_p = ruling->comparison.adjusted_p};
    if (!isnan(entry.p) || ruling->unlike.reason)
        entry.differences =
            differences_between(&judge->earlier, judge->arena,
                                (struct configuration_id){judge->base->campaign->id, pair.base},
                                (struct configuration_id){judge->new->campaign->id, pair.new});
    return entry;
}

static struct compared_pair_list compare_pairs(struct judge *judge, struct pairs pairs,
                                               struct texts left_out)
{
    AUTO_FREE struct ruling *rulings = xcalloc(pairs.count, sizeof *rulings);
    for (size_t i = 0; i < pairs.count; i++)
        rulings[i] = gather(judge, pairs.items[i]);
    rulings_weigh(rulings, pairs.count, judge->challengers, judge->terms);
    struct compared_pair_list entries = {0};
    for (size_t i = 0; i < pairs.count; i++)
        *APPEND(judge->arena, &entries) = describe(judge, pairs.items[i], &rulings[i]);
    /* These have no twin in this campaign, and so no runs. */
    FOR_EACH (name, left_out) {
        struct pair nothing = {-1, -1};
        struct ruling ruling = gather(judge, nothing);
        struct compared_pair entry = describe(judge, nothing, &ruling);
        entry.base = arena_new(judge->arena, struct named_figure);
        *entry.base = (struct named_figure){*name, BLANK(figure)};
        *APPEND(judge->arena, &entries) = entry;
    }
    return entries;
}

static void warn_of_campaign(const struct judge *judge, struct warning_list *warnings,
                             const struct readings *readings)
{
    const struct campaign *campaign = readings->campaign;
    size_t excluded = 0;
    for (size_t i = 0; i < readings->rows.count; i++)
        excluded += readings->items[i].samples.excluded;
    if (!campaign_has_ended(campaign->state))
        add_warning(judge->arena, warnings, "unfinished",
                    "campaign %" PRId64 " is %s, so the verdicts may change", campaign->id,
                    campaign_state_names[campaign->state]);
    if (campaign->state == CAMPAIGN_CANCELLED)
        add_warning(judge->arena, warnings, "cancelled",
                    "campaign %" PRId64 " was cancelled, so it may lack the runs for a verdict",
                    campaign->id);
    if (excluded)
        add_warning(judge->arena, warnings, "excluded",
                    "campaign %" PRId64 " has runs that you excluded, %zu in all; see its results",
                    campaign->id, excluded);
    struct warning_list caveats = campaign_caveats(judge->store, judge->arena, campaign);
    FOR_EACH (caveat, caveats)
        add_warning(judge->arena, warnings, caveat->code, "campaign %" PRId64 ": %s", campaign->id,
                    caveat->message);
}

static void warn_of_pairs(const struct judge *judge, struct warning_list *warnings)
{
    AUTO_FREE char *remedy =
        judge->one_campaign
            ? xstrdup("set slurm.spread or slurm.pack")
            : xformat("to interleave the two, use campaignctl submit FILE --against %" PRId64,
                      judge->base->campaign->id);
    if (judge->assumed && judge->one_campaign &&
        (judge->one_host || judge->base->campaign->settings.batches.count))
        add_warning(judge->arena, warnings, "other-allocations",
                    "some sides ran at different times, so their verdicts assume that the machine "
                    "varies by at least %s; to interleave them, submit the experiment again",
                    rough_percent(ASSUMED_OFFSET).text);
    else if (judge->assumed)
        add_warning(judge->arena, warnings, "other-allocations",
                    "the sides ran in different allocations, and too few are known to tell how "
                    "those differ, so the verdicts assume at least %s; %s",
                    rough_percent(ASSUMED_OFFSET).text, remedy);
    else if (judge->one_host && !judge->one_campaign)
        add_warning(judge->arena, warnings, "other-allocations",
                    "the base ran at another time, and the verdicts allow only for those changes "
                    "of the machine that CPU times or earlier campaigns show; %s",
                    remedy);
    if (judge->twins.unchecked)
        add_warning(judge->arena, warnings, "baseline-unchecked",
                    "campaign %" PRId64 " left no result in %s for some of its configurations, so "
                    "nothing shows that the baseline runs as it did",
                    judge->base->campaign->settings.against, judge->new->metric);
    if (judge->coarse)
        add_warning(judge->arena, warnings, "coarse-metric",
                    "%s has too few digits to show a change of the threshold's size; print more, "
                    "or set its resolution if it is exact",
                    judge->new->metric);
}

struct comparison_reply *verdicts_reply(struct store *store, struct arena *arena,
                                        const struct pairing *pairing, double threshold)
{
    const struct campaign *base = pairing->base->campaign;
    const struct campaign *new = pairing->new->campaign;
    const struct metric_traits *metric = FIND(new->settings.metrics, pairing->new->metric);
    struct judge judge = {.store = store,
                          .arena = arena,
                          .base = pairing->base,
                          .new = pairing->new,
                          .one_campaign = base->id == new->id,
                          .earlier.store = store,
                          .twins = twins_of(store, base)};
    if (judge.one_campaign && goals[new->settings.goal.kind]->sequential) {
        size_t planned = (size_t) new->settings.goal.challengers;
        judge.challengers = planned > pairing->pairs.count ? planned : pairing->pairs.count;
    }
    judge.terms = (struct verdict_terms){judge.challengers ? SEQUENTIAL_ALPHA : COMPARE_ALPHA,
                                         threshold, metric->better == BETTER_HIGHER};

    struct comparison_reply *reply = arena_new(arena, struct comparison_reply);
    *reply = (struct comparison_reply){
        .base = mark_of(base),
        .new = mark_of(new),
        .metric = metric->name,
        .unit = metric->unit,
        .better = metric->better,
        .threshold = threshold,
        .alpha = judge.terms.alpha,
        .sequential = judge.challengers > 0,
        .comparisons = compare_pairs(&judge, pairing->pairs, pairing->left_out)};
    warn_of_campaign(&judge, &reply->warnings, judge.new);
    if (!judge.one_campaign)
        warn_of_campaign(&judge, &reply->warnings, judge.base);
    warn_of_pairs(&judge, &reply->warnings);
    comparison_conclude(arena, reply);
    lineage_clear(&judge.earlier);
    lineage_clear(&judge.twins.baseline);
    return reply;
}
