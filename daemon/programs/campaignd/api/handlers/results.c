/* results.c - serve a campaign's figures, computed from its samples once for each generation. */
#include "api/handlers/handlers.h"

#include "api/answers/cache.h"
#include "api/answers/families.h"
#include "api/answers/naming.h"
#include "api/answers/status.h"
#include "api/answers/summaries.h"
#include "api/answers/verdicts.h"
#include "core/goals/goal.h"
#include "core/results/finding.h"
#include "core/results/races.h"
#include "loop/slow_nodes.h"
#include "model/scheduler.h"
#include "store/runs.h"

#include <math.h>
#include <microhttpd.h>

struct results_writer {
    struct request *request;
    const char *metric;
    const bool *chosen;
    struct summaries *summaries;
    struct overview overview;
    struct entrant_list entrants;
    struct results reply;
};

/* A winner's figures leave out its first runs, so those are read again. */
static void add_entrant(struct results_writer *self, size_t position,
                        const struct configuration_result *entry)
{
    const struct campaign *campaign = &self->request->campaign;
    const char *primary = campaign->settings.primary;
    AUTO_SAMPLES struct samples samples =
        store_included_samples(self->request->store, campaign->id, (int)position, primary);
    struct measurements runs = samples_measured(&samples);
    /* On one machine, only entrants that were added later ran apart from the others. */
    if (!scheduler_allocates(campaign->scheduler) && !campaign->settings.batches.count)
        runs.jobs = NULL;
    entrants_add(&self->request->arena, &self->entrants, entry, (int)position, primary, runs,
                 samples.tick);
}

static bool next_entry(void *context, size_t position, struct arena *arena, void *item)
{
    struct results_writer *self = context;
    if (self->chosen && !self->chosen[position])
        return false;
    struct configuration_result *entry = item;
    *entry = summaries_entry(self->summaries, self->request, arena, position, self->metric);
    overview_add(&self->request->arena, &self->overview, entry, (int)position, self->metric);
    if (entry->race && !self->summaries->other_peers)
        add_entrant(self, position, entry);
    return true;
}

/* The advice and the finding rest on all the entries, and so come after them. */
static void conclude(void *context)
{
    struct results_writer *self = context;
    self->reply.races =
        races_describe(&self->request->arena, self->entrants,
                       primary_metric(&self->request->campaign.settings), self->overview.widener);
    results_conclude(&self->request->arena, &self->reply, &self->overview);
}

static int reply_results(struct request *request, struct error *err)
{
    const struct campaign *campaign = &request->campaign;
    const char *metric = request_parameter(request, "metric");
    const char *members = NULL;
    double efficiency = DEFAULT_EFFICIENCY;
    AUTO_FREE bool *chosen = NULL;
    if (metric_or_family_named(campaign, &metric, err) < 0 ||
        request_choice(request, "members", (const char *const[]){"all"}, 1, &members, err) < 0 ||
        request_fraction(request, "efficiency", &efficiency, err) < 0 ||
        configurations_named(request, request_parameter(request, "configuration"), &chosen, err) <
            0)
        return -1;
    AUTO_SUMMARIES struct summaries summaries = {0};
    summaries_load(&summaries, request, INFINITY);
    summaries_turn_to(&summaries, request, metric);
    summaries.every_member = members || members_are_few(&campaign->settings, &summaries, chosen);
    bool of_family = FIND(campaign->settings.metrics, metric)->is_family;
    struct results_writer writer = {request, metric, chosen, .summaries = &summaries};
    writer.overview.widener = summaries_widener(&summaries, request);
    writer.reply =
        (struct results){.heading = summaries_heading(&request->arena, campaign),
                         .metric = metric,
                         .members_left_out = !summaries.every_member,
                         .reason = campaign->reason,
                         .configurations = {summaries.loaded, next_entry, &writer, conclude},
                         .efficiency_target = efficiency,
                         .warnings = lasting_warnings(request, &request->arena, WHOLE_CAMPAIGN),
                         .slow_nodes = find_slow_nodes(request->store, &request->arena, campaign)};
    struct family_choice choice = {chosen, of_family && !members ? metric : NULL, members != NULL};
    if (families_tabulate(request, &summaries, choice, &writer.reply.families, err) < 0)
        return -1;
    struct pairing pairing = pairing_planned(
        &request->arena, summaries.other.items ? &summaries.other : &summaries.primary, chosen);
    if (goals[campaign->settings.goal.kind]->sequential && pairing.pairs.count && !of_family)
        writer.reply.comparison =
            verdicts_reply(request->store, &request->arena, &pairing, verdicts_threshold(campaign));
    warn_of_slow_nodes(&request->arena, &writer.reply.warnings, writer.reply.slow_nodes);
    return reply_record(request, MHD_HTTP_OK, results, &writer.reply);
}

int get_results(struct request *request, struct error *err)
{
    return cache_reply(request, "results", reply_results, err);
}
