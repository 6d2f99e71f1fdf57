#include "api/answers/verdicts.h"

#include "api/answers/caveats.h"
#include "api/answers/differences.h"
#include "api/answers/twins.h"
#include "core/decisions/contest.h"
#include "core/results/finding.h"
#include "core/results/phrases.h"
#include "core/results/ruling.h"
#include "stats/sequential.h"
#include "store/bridge.h" /* BRIDGE */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct judge {
    struct store *store;
    const struct readings *base, *new;
    bool one_campaign;
    size_t challengers; /* 0 unless the runs went on until a verdict */
    struct verdict_terms terms;
    json_object *machines;
    struct lineage earlier; /* loaded by the first pair that needs it */
    struct twins twins;
    /* Whether any pair is so: */
    bool assumed, coarse, unchecked;
    bool one_host; /* its sides ran on one machine, at different times */
};

void pairs_add(struct pairs *pairs, int base, int new)
{
    pairs->items = xgrow(pairs->items, pairs->count, sizeof *pairs->items);
    pairs->items[pairs->count++] = (struct pair){base, new};
}

void pairs_free(struct pairs *pairs)
{
    free(pairs->items);
}

struct pairs pairs_planned(const struct readings *readings, const bool *chosen)
{
    const struct configuration_rows *rows = &readings->rows;
    struct pairs pairs = {.left_out =
                              chosen ? NULL : field(readings->campaign->settings_json, "left_out")};
    for (size_t i = 0; i < rows->count; i++) {
        size_t reference = (size_t)rows->items[i].reference;
        if (reference < rows->count && reference != i && (!chosen || chosen[i]))
            pairs_add(&pairs, (int)reference, (int)i);
    }
    return pairs;
}

double verdicts_threshold(const struct campaign *campaign)
{
    struct contest contest = contest_from_json(campaign->settings_json);
    return contest.goal == GOAL_NONE ? COMPARE_THRESHOLD : contest.threshold;
}

static bool is_coarse(const struct reading *reading, double threshold)
{
    return reading->side.median.value != 0 &&
           reading->samples.tick > threshold * fabs(reading->side.median.value);
}

static bool were_interleaved(const struct judge *judge, const struct side *base,
                             const struct side *new)
{
    return judge->one_campaign &&
           (allocations_shared(&base->allocations, &new->allocations) ||
            (judge->challengers && base->runs.jobs && base->runs.jobs[0] == new->runs.jobs[0]));
}

/* The later side is left out, as its step is the one in question. */
static struct offset earlier_offset(struct judge *judge, int position)
{
    const struct campaign *base = judge->base->campaign;
    int64_t new = judge->new->campaign->id;
    if (judge->one_campaign)
        return (struct offset){0};
    if (!judge->earlier.count)
        lineage_load(&judge->earlier, base->experiment, new > base->id ? new : base->id,
                     USUAL_CAMPAIGNS);
    AUTO_JSON json_object *spec = json_store_spec(judge->store, base->id, position);
    return lineage_offset(&judge->earlier, field_text(spec, "key"), base, judge->base->metric);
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
    judge->coarse |= is_coarse(base, judge->terms.threshold) && judge->terms.threshold > 0 &&
                     fabs(base->side.median.value - new->side.median.value) <= base->samples.tick;
    if (were_interleaved(judge, &base->side, &new->side))
        return;
    if (is_one_host(lineage_host(&judge->earlier, judge->base->campaign, base),
                    lineage_host(&judge->earlier, judge->new->campaign, new))) {
        judge->one_host = true;
        return;
    }
    struct level before = level_of(a, base->samples.tick);
    struct level after = level_of(b, new->samples.tick);
    ruling->allowance = offsets_allow(&ruling->comparison, &before, &after,
                                      earlier_offset(judge, pair.base), judge->terms.alpha);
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
    struct ruling ruling = ruling_start();
    ruling.added = pair.base < 0 && pair.new >= 0;
    ruling.absence = absence_of(judge, pair);
    if (pair.base < 0 || pair.new < 0)
        return ruling;
    const struct configuration_row *base = &judge->base->rows.items[pair.base];
    measure(judge, pair, &ruling);
    ruling.failures = (struct failure_pair){
        outcomes_of(judge->store, judge->base->campaign, base),
        outcomes_of(judge->store, judge->new->campaign, &judge->new->rows.items[pair.new])};
    if (is_baseline_twin(judge->base->campaign, base)) {
        struct twin_check check =
            twin_check(&judge->twins, base, judge->base->metric, judge->terms.threshold);
        ruling.unreproduced = check.fault;
        judge->unchecked |= !check.checked;
    } else if (base->changed && !base->progress.done) {
        ruling.unreproduced = xstrdup(base->error);
    }
    return ruling;
}

static json_object *side_view(struct store *store, const struct readings *readings, int position)
{
    if (position < 0)
        return NULL;
    const struct configuration_row *row = &readings->rows.items[position];
    json_object *view = reading_with_caveats(store, readings->campaign, row,
                                             &readings->items[position], readings->metric);
    put_text(view, "name", row->name);
    return view;
}

static json_object *pair_view(const struct judge *judge, struct pair pair,
                              const struct ruling *ruling)
{
    json_object *view = json_object_new_object();
    put(view, "base", side_view(judge->store, judge->base, pair.base));
    put(view, "new", side_view(judge->store, judge->new, pair.new));
    put_text(view, "verdict", ruling_verdict(ruling, judge->terms));
    ruling_describe(view, ruling, judge->terms);
    put_number(view, "p", ruling->comparison.p);
    put_number(view, "adjusted_p", ruling->comparison.adjusted_p);
    put(view, "differences",
        isnan(ruling->comparison.p)
            ? json_object_new_array()
            : differences_between(
                  judge->store, (struct origin){judge->base->campaign->id, pair.base},
                  (struct origin){judge->new->campaign->id, pair.new}, judge->machines));
    return view;
}

/* It has no twin in this campaign, and so no runs. */
static json_object *left_out_view(struct judge *judge, const char *name)
{
    struct pair nothing = {-1, -1};
    struct ruling ruling = gather(judge, nothing);
    json_object *view = pair_view(judge, nothing, &ruling);
    json_object *base =
        put(view, "base", reading_view(&(struct reading){.side.median = {NAN, NAN, NAN}}));
    put_int(base, "failed", 0);
    put(base, "warnings", json_object_new_array());
    put_text(base, "name", name);
    return view;
}

static void add_counts(json_object *reply)
{
    json_object *entries = field(reply, "comparisons");
    json_object *counts = put(reply, "counts", json_object_new_object());
    for (size_t i = 0; i < PAIR_VERDICT_COUNT; i++)
        put_int(counts, pair_verdicts[i].name, 0);
    for (size_t i = 0; i < list_length(entries); i++) {
        const char *verdict = field_text(list_item(entries, i), "verdict");
        put_int(counts, verdict, field_int(counts, verdict, 0) + 1);
    }
    bool regression = false;
    for (size_t i = 0; i < PAIR_VERDICT_COUNT; i++)
        regression |= pair_verdicts[i].regression && field_int(counts, pair_verdicts[i].name, 0);
    put_bool(reply, "regression", regression);
}

static void add_comparisons(json_object *reply, struct judge *judge, const struct pairs *pairs)
{
    AUTO_FREE struct ruling *rulings = xcalloc(pairs->count, sizeof *rulings);
    for (size_t i = 0; i < pairs->count; i++)
        rulings[i] = gather(judge, pairs->items[i]);
    rulings_weigh(rulings, pairs->count, judge->challengers, judge->terms);
    json_object *entries = put(reply, "comparisons", json_object_new_array());
    for (size_t i = 0; i < pairs->count; i++) {
        list_add(entries, pair_view(judge, pairs->items[i], &rulings[i]));
        free(rulings[i].unreproduced);
    }
    for (size_t i = 0; i < list_length(pairs->left_out); i++)
        list_add(entries, left_out_view(judge, list_text(pairs->left_out, i)));
    add_counts(reply);
}

static void warn_of_campaign(json_object *warnings, struct store *store,
                             const struct readings *readings)
{
    const struct campaign *campaign = readings->campaign;
    size_t excluded = 0;
    for (size_t i = 0; i < readings->rows.count; i++)
        excluded += readings->items[i].samples.excluded;
    if (!campaign_has_ended(campaign->state))
        warning_add(warnings, "unfinished",
                    "campaign %" PRId64 " is %s, so the verdicts may change", campaign->id,
                    campaign_state_names[campaign->state]);
    if (campaign->state == CAMPAIGN_CANCELLED)
        warning_add(warnings, "cancelled",
                    "campaign %" PRId64 " was cancelled, so it may lack the runs for a verdict",
                    campaign->id);
    if (excluded)
        warning_add(warnings, "excluded",
                    "campaign %" PRId64 " has runs that you excluded, %zu in all; see its results",
                    campaign->id, excluded);
    AUTO_JSON json_object *caveats = campaign_caveats(store, campaign);
    for (size_t i = 0; i < list_length(caveats); i++)
        warning_add(warnings, field_text(list_item(caveats, i), "code"), "campaign %" PRId64 ": %s",
                    campaign->id, field_text(list_item(caveats, i), "message"));
}

static void warn_of_allocations(json_object *warnings, const struct judge *judge)
{
    AUTO_FREE char *remedy =
        judge->one_campaign
            ? xstrdup("set slurm.spread or slurm.pack")
            : xformat("to interleave the two, use campaignctl submit FILE --against %" PRId64,
                      judge->base->campaign->id);
    if (judge->assumed)
        warning_add(warnings, "other-allocations",
                    "the sides ran in different allocations, and too few are known to tell how "
                    "those differ, so the verdicts assume at least %s; %s",
                    phrase_percent(ASSUMED_OFFSET).text, remedy);
    else if (judge->one_host && !judge->one_campaign)
        warning_add(warnings, "other-allocations",
                    "the base ran at another time, and other work on the machine can pass for a "
                    "change; %s",
                    remedy);
}

static json_object *warnings_of(const struct judge *judge)
{
    json_object *warnings = json_object_new_array();
    warn_of_campaign(warnings, judge->store, judge->new);
    if (!judge->one_campaign)
        warn_of_campaign(warnings, judge->store, judge->base);
    warn_of_allocations(warnings, judge);
    if (judge->unchecked)
        warning_add(warnings, "baseline-unchecked",
                    "campaign %" PRId64 " left no result in %s for some of its configurations, so "
                    "nothing shows that the baseline runs as it did",
                    field_int(judge->base->campaign->settings_json, "against", 0),
                    judge->new->metric);
    if (judge->coarse)
        warning_add(warnings, "coarse-metric",
                    "%s has too few digits to show a change of the threshold's size; print more, "
                    "or set its resolution if it is exact",
                    judge->new->metric);
    return warnings;
}

static json_object *campaign_view(const struct campaign *campaign)
{
    json_object *view = json_object_new_object();
    put_int(view, "id", campaign->id);
    put_text(view, "experiment", campaign->experiment);
    put_text(view, "state", campaign_state_names[campaign->state]);
    put_int(view, "generation", campaign->generation);
    return view;
}

json_object *verdicts_reply(struct store *store, const struct readings *base,
                            const struct readings *new, const struct pairs *pairs, double threshold)
{
    json_object *settings = new->campaign->settings_json;
    json_object *traits = field(field(settings, "metrics"), new->metric);
    AUTO_JSON json_object *machines = json_object_new_object();
    struct judge judge = {.store = store,
                          .base = base,
                          .new = new,
                          .one_campaign = base->campaign->id == new->campaign->id,
                          .machines = machines,
                          .earlier = lineage_start(store),
                          .twins = twins_of(store, base->campaign)};
    if (judge.one_campaign && figures_are_duels(settings)) {
        size_t planned = (size_t)contest_from_json(settings).challengers;
        judge.challengers = planned > pairs->count ? planned : pairs->count;
    }
    judge.terms =
        (struct verdict_terms){judge.challengers ? SEQUENTIAL_ALPHA : COMPARE_ALPHA, threshold,
                               figures_higher_is_better(settings, new->metric)};

    json_object *reply = json_object_new_object();
    put(reply, "base", campaign_view(base->campaign));
    put(reply, "new", campaign_view(new->campaign));
    put_text(reply, "metric", new->metric);
    put_from(reply, "unit", traits);
    put_from(reply, "better", traits);
    put_number(reply, "threshold", threshold);
    put_number(reply, "alpha", judge.terms.alpha);
    put_bool(reply, "sequential", judge.challengers > 0);
    add_comparisons(reply, &judge, pairs);
    put(reply, "warnings", warnings_of(&judge));
    AUTO_FREE char *finding = finding_of_comparison(reply);
    put_text(reply, "finding", finding);
    lineage_clear(&judge.earlier);
    twins_clear(&judge.twins);
    return reply;
}
