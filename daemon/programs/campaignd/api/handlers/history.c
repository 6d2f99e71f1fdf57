/* history.c - serve each configuration of an experiment over its campaigns, with its changes. */
#include "api/handlers/handlers.h"

#include "api/answers/apart.h"
#include "api/answers/naming.h"
#include "core/results/finding.h"
#include "core/results/ruling.h"

#include <math.h>
#include <microhttpd.h>

struct tracer {
    struct arena *arena;
    struct lineage *lineage;
    const struct metric_traits *metric;
    double threshold; /* NAN to learn it from the history */
    LIST_OF(history_steps, struct history_step) steps;
};

/* A configuration in one campaign. */
struct station {
    struct configuration_id id;
    struct reading reading;
    struct level level;
    struct outcomes outcomes;
    const char *host;
    bool given_up;
};

static struct history_step step_between(const struct tracer *tracer, const struct station *from,
                                        const struct station *to)
{
    struct unlikeness unlike = readings_unlike(
        tracer->lineage->store, tracer->arena,
        (struct placed_reading){from->id.campaign, from->id.position, &from->reading},
        (struct placed_reading){to->id.campaign, to->id.position, &to->reading});
    struct measurements before = unlike.reason ? (struct measurements){0} : from->reading.side.runs;
    struct measurements after = to->reading.side.runs;
    return (struct history_step){
        .from = from->id.position,
        .to = to->id.position,
        .before = unlike.reason ? level_of(before, NAN) : from->level,
        .after = to->level,
        .ruling = {.absence = to->given_up ? "it was given up" : NULL,
                   .unlike = unlike,
                   .comparison = compare_samples(before, after, COMPARE_ALPHA),
                   .failures = {from->outcomes, to->outcomes},
                   .one_host = is_one_host(from->host, to->host)}};
}

/* Gives the key's points, oldest first, and adds the steps to them. A trial of a run or two must
 * not hide a small change between its neighbours, so solid points step over those that are not. */
static struct history_point_list walk(struct tracer *tracer, const char *key)
{
    struct lineage *lineage = tracer->lineage;
    struct history_point_list points = {0};
    AUTO_FREE struct station *stations = xcalloc(lineage->count, sizeof *stations);
    const struct station *last = NULL;
    const struct station *last_solid = NULL;
    for (size_t era = lineage->count; era-- > 0;) {
        const struct campaign *campaign = &lineage->eras[era].campaign;
        const struct configuration_row *row = era_row(&lineage->eras[era], key);
        if (!row || isnan(metrics_factor(FIND(campaign->settings.metrics, tracer->metric->name),
                                         tracer->metric)))
            continue;
        struct station *here = &stations[era];
        *here = (struct station){
            .id = {campaign->id, row->position},
            .reading = reading_load(lineage->store, campaign, row, tracer->metric->name),
            .outcomes = outcomes_of(lineage->store, campaign, row),
            .given_up = row->state == PROGRESS_GIVEN_UP};
        reading_convert(&here->reading, campaign, row, tracer->metric);
        here->host = lineage_host(lineage, campaign, &here->reading);
        if (!here->reading.samples.count && !here->given_up)
            continue;
        here->level = level_read(lineage->store, campaign, row, &here->reading);
        bool solid = here->reading.samples.count >= COMPARE_FEWEST;
        const struct station *base = solid && last_solid ? last_solid : last;
        *APPEND(tracer->arena, &points) = (struct history_point){
            .campaign = campaign->id,
            .figure = figure_of(lineage->store, tracer->arena, campaign, row, &here->reading),
            .base = base ? base->id.campaign : 0,
            .contrast = BLANK(contrast)};
        if (base)
            *APPEND(tracer->arena, &tracer->steps) = step_between(tracer, base, here);
        last = here->reading.samples.count ? here : last;
        last_solid = solid ? here : last_solid;
    }
    for (size_t era = 0; era < lineage->count; era++)
        reading_clear(&stations[era].reading);
    return points;
}

static struct configuration_history trace(struct tracer *tracer, const char *key, const char *name)
{
    size_t first = tracer->steps.count;
    struct history_point_list points = walk(tracer, key);
    size_t count = tracer->steps.count - first;
    struct history_step *steps = count ? tracer->steps.items + first : NULL;
    /* From the first point that has a base, each has one. */
    for (size_t i = 0; i < count; i++)
        steps[i].point = &points.items[points.count - count + i];
    return (struct configuration_history){name, key, points,
                                          steps_prepare(steps, count, tracer->threshold)};
}

/* In the order of the newest definition, and then those that it has dropped. */
static struct configuration_history_list trace_all(struct tracer *tracer)
{
    struct configuration_history_list entries = {0};
    AUTO_TABLE struct text_set seen = {0};
    for (size_t i = 0; i < tracer->lineage->count; i++) {
        const struct era *era = &tracer->lineage->eras[i];
        FOR_EACH_KEY (key, era->positions) {
            const struct configuration_row *row = era_row(era, key);
            if (row && !is_baseline_twin(&era->campaign, row) &&
                (!era->chosen || era->chosen[row->position]) && set_add(&seen, key))
                *APPEND(tracer->arena, &entries) = trace(tracer, key, row->name);
        }
    }
    steps_judge(tracer->arena, tracer->steps.items, tracer->steps.count,
                tracer->metric->better == BETTER_HIGHER);
    FOR_EACH (step, tracer->steps)
        if (step->point->change != VERDICT_UNDECIDED)
            step->point->differences =
                differences_between(tracer->lineage, tracer->arena,
                                    (struct configuration_id){step->point->base, step->from},
                                    (struct configuration_id){step->point->campaign, step->to});
    return entries;
}

static struct history_campaign_list list_campaigns(struct arena *arena,
                                                   const struct lineage *lineage,
                                                   const struct metric_traits *metric)
{
    struct history_campaign_list list = {0};
    for (size_t i = lineage->count; i-- > 0;) {
        const struct campaign *campaign = &lineage->eras[i].campaign;
        *APPEND(arena, &list) = (struct history_campaign){
            .id = campaign->id,
            .revision = campaign->revision,
            .state = campaign->state,
            .created = campaign->created,
            .tags = store_tags(lineage->store, arena, campaign->id),
            .warnings = campaign_caveats(lineage->store, arena, campaign)};
        const struct metric_traits *own = FIND(campaign->settings.metrics, metric->name);
        if (!own || !isnan(metrics_factor(own, metric)))
            continue;
        struct history_campaign *entry = &list.items[list.count - 1];
        entry->remedy = reread_like(lineage->store, arena, campaign->id, lineage->eras->campaign.id,
                                    metric->name);
        add_warning(arena, &entry->warnings, "other-definition",
                    "it is left out, as it gives %s another unit or direction, until it is reread",
                    metric->name);
    }
    return list;
}

int get_history(struct request *request, struct error *err)
{
    const char *experiment = request->arguments.items[0];
    const char *metric = request_parameter(request, "metric");
    AUTO_LINEAGE struct lineage lineage = {.store = request->store};
    struct tracer tracer = {&request->arena, &lineage, .threshold = NAN};
    struct paging page;
    if (request_page(request, &page, err) < 0 ||
        request_fraction(request, "threshold", &tracer.threshold, err) < 0)
        return -1;
    lineage_load(&lineage, experiment, page.cursor,
                 request_parameter(request, "limit") ? (size_t)page.limit : USUAL_CAMPAIGNS);
    if (!lineage.count)
        return error_set(err, ERROR_NOT_FOUND,
                         "there is no %scampaign of an experiment named '%.200s'",
                         page.cursor ? "earlier " : "", experiment);
    if (metric_named(&lineage.eras->campaign, &metric, err) < 0)
        return -1;
    const char *name = request_parameter(request, "configuration");
    bool known = false;
    for (size_t i = lineage.count; i-- > 0;)
        known |= configurations_among(lineage.store, lineage.eras[i].campaign.id, name,
                                      &lineage.eras[i].chosen, err) == 0;
    if (!known)
        return -1;

    tracer.metric = FIND(lineage.eras->campaign.settings.metrics, metric);
    struct history history = {
        .experiment = experiment,
        .metric = metric,
        .unit = tracer.metric->unit,
        .better = tracer.metric->better,
        .campaigns = list_campaigns(tracer.arena, &lineage, tracer.metric),
        .configurations = trace_all(&tracer),
        .next = page_cursor(request, lineage.more, lineage.eras[lineage.count - 1].campaign.id)};
    history.finding = arena_keep(tracer.arena, finding_of_history(tracer.arena, &history));
    return reply_record(request, MHD_HTTP_OK, history, &history);
}
