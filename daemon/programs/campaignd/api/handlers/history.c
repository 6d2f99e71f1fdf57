/* history.c - serve each configuration of an experiment over its campaigns, with its changes. */
#include "api/routes.h"

#include "api/answers/caveats.h"
#include "api/answers/differences.h"
#include "api/answers/lineage.h"
#include "api/answers/naming.h"
#include "core/results/finding.h"
#include "core/results/ruling.h"
#include "stats/changes.h"
#include "store/bridge.h" /* BRIDGE */

#include <math.h>
#include <microhttpd.h>
#include <stdlib.h>

/* From one campaign's point to a later one. */
struct step {
    json_object *point;
    struct origin from, to;
    size_t era; /* of the later */
    struct level before, after;
    bool one_host;
    double threshold;
    struct ruling ruling;
};

struct history {
    struct lineage lineage;
    bool **chosen; /* for each era, by position; NULL for all */
    const char *metric;
    double threshold; /* NAN to learn it from the history */
    struct step *steps;
    size_t step_count;
    json_object *machines;
};

static void history_clear(struct history *history)
{
    for (size_t i = 0; history->chosen && i < history->lineage.count; i++)
        free(history->chosen[i]);
    free(history->chosen);
    free(history->steps);
    lineage_clear(&history->lineage);
    json_object_put(history->machines);
}

/* Fails only if no campaign has it. */
static int choose(struct history *history, const char *name, struct error *err)
{
    const struct lineage *lineage = &history->lineage;
    bool any = false;
    history->chosen = xcalloc(lineage->count, sizeof *history->chosen);
    for (size_t i = lineage->count; i-- > 0;)
        any |= configurations_among(lineage->store, lineage->eras[i].campaign.id, name,
                                    &history->chosen[i], err) == 0;
    return any ? 0 : -1;
}

static json_object *traits_in(const struct history *history, size_t era)
{
    return field(field(history->lineage.eras[era].campaign.settings_json, "metrics"),
                 history->metric);
}

/* A configuration in one campaign. */
struct station {
    struct origin origin;
    size_t era;
    struct reading reading;
    struct outcomes outcomes;
    const char *host;
    bool given_up;
};

static void add_step(struct history *history, const struct station *from, const struct station *to,
                     json_object *point)
{
    struct measurements before = from->reading.side.runs;
    struct measurements after = to->reading.side.runs;
    history->steps = xgrow(history->steps, history->step_count, sizeof *history->steps);
    history->steps[history->step_count++] =
        (struct step){.point = point,
                      .from = from->origin,
                      .to = to->origin,
                      .era = to->era,
                      .before = level_of(before, from->reading.samples.tick),
                      .after = level_of(after, to->reading.samples.tick),
                      .one_host = is_one_host(from->host, to->host),
                      .ruling = {.absence = to->given_up ? "it was given up" : NULL,
                                 .comparison = compare_samples(before, after, COMPARE_ALPHA),
                                 .failures = {from->outcomes, to->outcomes}}};
}

static json_object *point_view(const struct history *history, const struct station *station,
                               const struct configuration_row *row)
{
    static const char *const of_steps[] = {"base",   "ratio",  "difference", "offset",
                                           "change", "reason", "differences"};
    json_object *point =
        reading_with_caveats(history->lineage.store, &history->lineage.eras[station->era].campaign,
                             row, &station->reading, history->metric);
    put_int(point, "campaign", station->origin.campaign);
    for (size_t i = 0; i < COUNT_OF(of_steps); i++)
        put(point, of_steps[i], NULL);
    return point;
}

static bool is_solid(const struct station *station)
{
    return station->reading.samples.count >= COMPARE_FEWEST;
}

/* Adds the key's points, oldest first, and the steps between them. A trial of a run or two must not
 * hide a small change between its neighbours, so solid points step over those that are not. */
static void walk(struct history *history, const char *key, json_object *points)
{
    struct lineage *lineage = &history->lineage;
    AUTO_FREE struct station *stations = xcalloc(lineage->count, sizeof *stations);
    const struct station *last = NULL;
    const struct station *last_solid = NULL;
    for (size_t era = lineage->count; era-- > 0;) {
        const struct campaign *campaign = &lineage->eras[era].campaign;
        const struct configuration_row *row = era_row(&lineage->eras[era], key);
        if (!row || !metrics_agree(traits_in(history, era), traits_in(history, 0)))
            continue;
        struct station *here = &stations[era];
        *here = (struct station){.origin = {campaign->id, row->position},
                                 .era = era,
                                 .reading =
                                     reading_load(lineage->store, campaign, row, history->metric),
                                 .outcomes = outcomes_of(lineage->store, campaign, row),
                                 .given_up = row->state == PROGRESS_GIVEN_UP};
        here->host = lineage_host(lineage, campaign, &here->reading);
        if (!here->reading.samples.count && !here->given_up)
            continue;
        json_object *point = list_add(points, point_view(history, here, row));
        if (last)
            add_step(history, is_solid(here) && last_solid ? last_solid : last, here, point);
        last = here->reading.samples.count ? here : last;
        last_solid = is_solid(here) ? here : last_solid;
    }
    for (size_t era = 0; era < lineage->count; era++)
        reading_clear(&stations[era].reading);
}

/* Each step is held against what the others show. */
static void allow_for_offsets(struct step *steps, size_t count)
{
    AUTO_FREE double *sizes = xcalloc(count, sizeof *sizes);
    for (size_t i = 0; i < count; i++)
        sizes[i] = steps[i].one_host ? NAN : offset_step(&steps[i].before, &steps[i].after);
    for (size_t i = 0; i < count; i++) {
        if (steps[i].one_host)
            continue;
        size_t first = i < USUAL_CAMPAIGNS ? 0 : i - USUAL_CAMPAIGNS;
        size_t end = count < i + USUAL_CAMPAIGNS ? count : i + USUAL_CAMPAIGNS;
        double own = sizes[i];
        sizes[i] = NAN;
        struct offset others = offset_of_steps(sizes + first, end - first);
        sizes[i] = own;
        steps[i].ruling.allowance = offsets_allow(&steps[i].ruling.comparison, &steps[i].before,
                                                  &steps[i].after, others, COMPARE_ALPHA);
    }
}

/* On one host the intervals allow for no offset, so the threshold must. */
static double learn_threshold(const struct step *steps, size_t count)
{
    AUTO_FREE double *ratios = xcalloc(count, sizeof *ratios);
    size_t known = 0;
    bool apart = false;
    for (size_t i = 0; i < count; i++) {
        double ratio = steps[i].ruling.comparison.ratio.value;
        apart |= steps[i].ruling.allowance.source != OFFSET_NONE;
        if (steps[i].one_host && !isnan(ratio))
            ratios[known++] = ratio;
    }
    return apart && !known ? COMPARE_THRESHOLD : changes_limit(ratios, known);
}

static json_object *trace(struct history *history, const char *key, const char *name)
{
    json_object *view = json_object_new_object();
    put_text(view, "name", name);
    put_text(view, "key", key);
    size_t first = history->step_count;
    walk(history, key, put(view, "points", json_object_new_array()));
    size_t count = history->step_count - first;
    struct step *steps = count ? history->steps + first : NULL;
    allow_for_offsets(steps, count);
    double threshold =
        isnan(history->threshold) ? learn_threshold(steps, count) : history->threshold;
    put_number(view, "threshold", threshold);
    for (size_t i = 0; i < count; i++)
        steps[i].threshold = threshold;
    return view;
}

static void mark(const struct history *history, const struct step *step,
                 const struct ruling *ruling)
{
    static const char *const changes[] = {"faster", "slower", "failing"};
    struct verdict_terms terms = {
        COMPARE_ALPHA, step->threshold,
        figures_higher_is_better(history->lineage.eras->campaign.settings_json, history->metric)};
    const char *verdict = ruling->absence ? "failing" : ruling_verdict(ruling, terms);
    put_int(step->point, "base", step->from.campaign);
    ruling_describe(step->point, ruling, terms);
    if (string_index(verdict, changes, COUNT_OF(changes)) < 0)
        return;
    put_text(step->point, "change", verdict);
    put(step->point, "differences",
        differences_between(history->lineage.store, step->from, step->to, history->machines));
}

static int by_era(const void *first, const void *second)
{
    size_t a = ((const struct step *)first)->era;
    size_t b = ((const struct step *)second)->era;
    return (a > b) - (a < b);
}

/* The steps into one campaign are weighed together, as `compare` weighs its pairs. */
static void mark_changes(struct history *history)
{
    struct step *steps = history->steps;
    if (!steps)
        return;
    qsort(steps, history->step_count, sizeof *steps, by_era);
    AUTO_FREE struct ruling *rulings = xcalloc(history->step_count, sizeof *rulings);
    for (size_t first = 0, end = 0; first < history->step_count; first = end) {
        struct verdict_terms terms = {.alpha = COMPARE_ALPHA};
        for (; end < history->step_count && steps[end].era == steps[first].era; end++) {
            rulings[end] = steps[end].ruling;
            terms.threshold = fmax(terms.threshold, steps[end].threshold);
        }
        rulings_weigh(rulings + first, end - first, 0, terms);
    }
    for (size_t i = 0; i < history->step_count; i++)
        mark(history, &steps[i], &rulings[i]);
}

/* In the order of the newest definition, and then those that it has dropped. */
static json_object *traces(struct history *history)
{
    json_object *entries = json_object_new_array();
    AUTO_JSON json_object *seen = json_object_new_object();
    for (size_t i = 0; i < history->lineage.count; i++) {
        const struct era *era = &history->lineage.eras[i];
        json_object_object_foreach (era->positions, key, position) {
            (void)position;
            const struct configuration_row *row = era_row(era, key);
            if (field(seen, key) || !row || is_baseline_twin(&era->campaign, row) ||
                (history->chosen[i] && !history->chosen[i][row->position]))
                continue;
            put_bool(seen, key, true);
            list_add(entries, trace(history, key, row->name));
        }
    }
    mark_changes(history);
    return entries;
}

static json_object *campaign_views(const struct lineage *lineage)
{
    json_object *views = json_object_new_array();
    for (size_t i = lineage->count; i-- > 0;) {
        const struct campaign *campaign = &lineage->eras[i].campaign;
        json_object *view = list_add(views, json_object_new_object());
        put_int(view, "id", campaign->id);
        put_int(view, "revision", campaign->revision);
        put_text(view, "state", campaign_state_names[campaign->state]);
        put_number(view, "created", campaign->created);
        put(view, "tags", json_store_tags(lineage->store, campaign->id));
        put(view, "warnings", campaign_caveats(lineage->store, campaign));
    }
    return views;
}

int get_history(struct request *request, struct error *err)
{
    const char *experiment = request->arguments.items[0];
    __attribute__((cleanup(history_clear))) struct history history = {
        .lineage = lineage_start(request->store),
        .metric = request_parameter(request, "metric"),
        .threshold = NAN,
        .machines = json_object_new_object()};
    struct lineage *lineage = &history.lineage;
    struct page page;
    if (request_page(request, &page, err) < 0 ||
        request_fraction(request, "threshold", &history.threshold, err) < 0)
        return -1;
    lineage_load(lineage, experiment, page.cursor,
                 request_parameter(request, "limit") ? (size_t)page.limit : USUAL_CAMPAIGNS);
    if (!lineage->count)
        return error_set(err, ERROR_NOT_FOUND,
                         "there is no %scampaign of an experiment named '%.200s'",
                         page.cursor ? "earlier " : "", experiment);
    if (metric_named(&lineage->eras->campaign, &history.metric, err) < 0 ||
        choose(&history, request_parameter(request, "configuration"), err) < 0)
        return -1;

    json_object *reply = json_object_new_object();
    put_text(reply, "experiment", experiment);
    put_text(reply, "metric", history.metric);
    put_from(reply, "unit", traits_in(&history, 0));
    put_from(reply, "better", traits_in(&history, 0));
    put(reply, "campaigns", campaign_views(lineage));
    put(reply, "configurations", traces(&history));
    put_cursor(reply, lineage->more, lineage->eras[lineage->count - 1].campaign.id);
    AUTO_FREE char *finding = finding_of_history(reply);
    put_text(reply, "finding", finding);
    return reply_json(request, MHD_HTTP_OK, reply);
}
