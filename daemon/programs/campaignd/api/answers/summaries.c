#include "api/answers/summaries.h"

#include "api/answers/status.h"
#include "campaign/clock.h"
#include "core/goals/goal.h"
#include "core/results/work.h"
#include "store/runs.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { SECONDS_PER_HOUR = 3600, REASONS_SHOWN = 3 };

/* The winner of a heat is out if that of another has done better. */
static void add_race(struct arena *arena, struct configuration_result *entry,
                     const struct configuration_row *row, bool racing, int rank)
{
    entry->race = row->rule.raced && rank <= 1 ? RACE_WON : racing ? RACE_RACING : RACE_DROPPED;
    entry->raced = row->rule.raced;
    if (row->rule.raced && !is_measured_afresh(row))
        add_warning(arena, &entry->warnings, "not-afresh",
                    "its figures are still those of the race, and having been chosen by them "
                    "flatters it");
}

static void warn_of_exclusions(struct arena *arena, struct configuration_result *entry)
{
    size_t count = entry->excluded.count;
    AUTO_TEXT struct text runs = {0};
    for (size_t i = 0; i < count && i < REASONS_SHOWN; i++)
        text_printf(&runs, "%srun %" PRId64 " (%s)", i ? ", " : "", entry->excluded.items[i].run,
                    entry->excluded.items[i].reason);
    if (count > REASONS_SHOWN)
        text_printf(&runs, " and %zu more", count - REASONS_SHOWN);
    if (count)
        add_warning(arena, &entry->warnings, "excluded",
                    "you excluded %s; the interval's guarantee holds only if the reason was not "
                    "the value itself",
                    runs.data);
}

static bool is_listed(const struct summaries *summaries, const struct metric_traits *metric,
                      const char *detailed)
{
    return !metric->is_family &&
           (!metric->family || summaries->every_member || string_equals(metric->family, detailed) ||
            string_equals(metric->name, detailed) ||
            string_equals(metric->name, summaries->primary.metric));
}

/* The stopping rule looked at the primary metric alone, so no other has reached or missed it. */
static void add_certainty(struct arena *arena, struct configuration_result *entry,
                          const struct reading *reading, struct rule rule, bool is_primary)
{
    size_t warnings = entry->warnings.count;
    figures_certainty(arena, entry, reading, rule);
    if (is_primary)
        return;
    entry->warnings.count = warnings;
    entry->precision.reached = UNSAID;
}

/* Only the leading metric's symptoms become warnings. */
static void add_metrics(const struct summaries *summaries, struct request *request,
                        struct arena *arena, struct configuration_result *entry,
                        const struct configuration_row *row, const char *detailed)
{
    const struct settings *settings = &request->campaign.settings;
    const struct readings *leader =
        summaries->other.items ? &summaries->other : &summaries->primary;
    struct warning_list unheard = {0};
    FOR_EACH (metric, settings->metrics) {
        if (!is_listed(summaries, metric, detailed))
            continue;
        bool leads = string_equals(metric->name, leader->metric);
        bool is_primary = string_equals(metric->name, settings->primary);
        AUTO_READING struct reading other = {0};
        if (!leads)
            other = reading_of(request->store, &request->campaign, row, metric);
        const struct reading *reading = leads ? &leader->items[row->position] : &other;
        warn_of_literal(arena, &entry->warnings, &request->campaign, reading);
        struct metric_summary *summary = figures_summary(arena, reading);
        *APPEND(arena, &entry->metrics) = (struct named_summary){metric->name, summary};
        if (summary && (is_primary || string_equals(metric->name, detailed))) {
            summary->distribution =
                symptoms_check(arena, reading, leads ? &entry->warnings : &unheard);
            figures_shape(arena, &summary->distribution, reading, settings);
        }
        if (leads)
            add_certainty(arena, entry, reading, row->rule, is_primary);
    }
}

static struct configuration_result describe(const struct summaries *summaries,
                                            struct request *request, struct arena *arena,
                                            const struct configuration_row *row,
                                            const char *detailed)
{
    struct store *store = request->store;
    const struct campaign *campaign = &request->campaign;
    const struct spec *stored = store_spec(store, arena, campaign->id, row->position);
    struct spec spec = stored ? *stored : BLANK(spec);
    struct size_as_run size = size_as_run(store, campaign, row, &spec);
    struct configuration_result entry = {
        .name = row->name,
        .key = spec.key,
        .race_name = spec.race,
        .variant = spec.variant,
        .parameters = spec.parameters,
        .description = spec.description,
        .nodes = spec.nodes,
        .threads = spec.threads,
        .gpus_per_rank = spec.gpus_per_rank,
        .ranks = isnan(size.ranks) ? 0 : (int)size.ranks,
        .ranks_per_node = isnan(size.ranks_per_node) ? 0 : (int)size.ranks_per_node,
        .scale = isfinite(size.scale) ? llround(size.scale) : -1,
        .status = configuration_status(request, row),
        .jobs = row->jobs,
        .series = row->series + 1,
        .ranking = row->ranking + 1,
        .starved = row->starved,
        .allocations = BLANK(allocations_summary),
        .excluded = store_exclusions(store, arena, campaign->id, row->position),
        .warnings = store_warnings(store, arena, campaign->id, row->position)};
    add_metrics(summaries, request, arena, &entry, row, detailed);
    entry.core_hours = median_in(&entry, "time") * size.ranks * spec.threads / SECONDS_PER_HOUR;
    warn_of_exclusions(arena, &entry);
    if (!summaries->other_peers)
        figures_check_start_up(arena, &entry, &campaign->settings);
    return entry;
}

static void read_samples(struct summaries *summaries, struct request *request, size_t position)
{
    struct readings *primary = &summaries->primary;
    /* Each handler reads the campaign afresh. */
    primary->campaign = &request->campaign;
    primary->metric = request->campaign.settings.primary;
    reading_clear(&primary->items[position]);
    primary->items[position] = reading_load(request->store, primary->campaign,
                                            &primary->rows.items[position], primary->metric);
}

static void drop_samples(struct summaries *summaries, size_t position)
{
    struct reading *reading = &summaries->primary.items[position];
    struct estimate median = reading->side.median;
    reading_clear(reading);
    *reading = (struct reading){.side.median = median};
}

/* Those still in a heat are those that were asked for the most runs. The caller frees the marks. */
static bool *find_racing(const struct configuration_rows *rows, struct integers heats)
{
    AUTO_TABLE struct counts rounds = {0};
    bool *racing = xcalloc(rows->count, sizeof *racing);
    FOR_EACH (row, *rows) {
        AUTO_FREE char *heat = xformat("%zu %d", goal_heat(heats, row->position), row->ranking);
        long long *round = TABLE_PUT(&rounds, heat);
        if (row->rule.raced)
            *round = LLONG_MAX;
        else if (row->state != PROGRESS_GIVEN_UP && row->rule.runs > *round)
            *round = row->rule.runs;
    }
    FOR_EACH (row, *rows) {
        AUTO_FREE char *heat = xformat("%zu %d", goal_heat(heats, row->position), row->ranking);
        racing[row->position] =
            row->state != PROGRESS_GIVEN_UP && row->rule.runs == *TABLE_PUT(&rounds, heat);
    }
    return racing;
}

static void relate(struct summaries *summaries, struct request *request)
{
    const struct configuration_rows *rows = &summaries->primary.rows;
    struct peer *all = summaries->peers = xcalloc(rows->count, sizeof *all);
    for (size_t i = 0; i < rows->count; i++) {
        const struct configuration_row *row = &rows->items[i];
        all[i] = (struct peer){
            .name = row->name,
            .side = &summaries->primary.items[i].side,
            .scale = size_as_run(request->store, &request->campaign, row, NULL).scale,
            .position = row->position,
            .series = row->series,
            .ranking = row->ranking,
            .group = row->group,
            .won = row->rule.raced > 0,
            .reference = (size_t)row->reference < rows->count ? &all[row->reference] : NULL,
        };
    }
    peers_relate(all, rows->count, &request->campaign.settings);
    if (goals[request->campaign.settings.goal.kind]->eliminates)
        summaries->racing = find_racing(rows, request->campaign.settings.batches);
}

bool summaries_load(struct summaries *summaries, struct request *request, double deadline)
{
    struct readings *primary = &summaries->primary;
    if (!primary->items) {
        primary->rows = store_configurations(request->store, request->campaign.id);
        primary->items = xcalloc(primary->rows.count, sizeof *primary->items);
    }
    while (summaries->loaded < primary->rows.count) {
        read_samples(summaries, request, summaries->loaded);
        if (summaries->lean)
            drop_samples(summaries, summaries->loaded);
        if (++summaries->loaded < primary->rows.count && clock_monotonic() > deadline)
            return false;
    }
    if (!summaries->peers)
        relate(summaries, request);
    return true;
}

void summaries_turn_to(struct summaries *summaries, struct request *request, const char *metric)
{
    struct settings *settings = &summaries->other_settings;
    *settings = request->campaign.settings;
    if (string_equals(metric, settings->primary))
        return;
    settings->primary = metric;
    if (!primary_metric(settings)->is_family)
        summaries->other = readings_load(request->store, &request->campaign, metric);
    summaries->other_peers =
        peers_by_other(summaries->peers, summaries->loaded, summaries->other.items, settings);
}

struct stored_runs {
    struct request *request;
    const struct configuration_rows *rows;
};

static struct reading load_stored(void *context, const struct peer *peer,
                                  const struct metric_traits *metric)
{
    const struct stored_runs *runs = context;
    return reading_of(runs->request->store, &runs->request->campaign,
                      &runs->rows->items[peer->position], metric);
}

static bool has_other_work(const struct summaries *summaries, struct request *request,
                           const struct peer *self)
{
    const struct metric_traits *shown = primary_metric(&summaries->other_settings);
    struct stored_runs runs = {request, &summaries->primary.rows};
    struct reading_source source = {load_stored, reading_clear, &runs};
    return !shown->total && summaries->other_peers[self->position].reference &&
           !work_growth(&request->campaign.settings, source, self, self->reference,
                        shown->better == BETTER_LOWER ? shown->family : NULL)
                .is_as_said;
}

struct configuration_result summaries_entry(struct summaries *summaries, struct request *request,
                                            struct arena *arena, size_t position,
                                            const char *detailed)
{
    const struct peer *self = &summaries->peers[position];
    size_t reference = self->reference ? (size_t)(self->reference - summaries->peers) : position;
    if (summaries->lean)
        read_samples(summaries, request, position);
    if (summaries->lean && reference != position)
        read_samples(summaries, request, reference);
    const struct settings *settings = &request->campaign.settings;
    const struct configuration_row *row = &summaries->primary.rows.items[position];
    struct configuration_result entry = describe(summaries, request, arena, row, detailed);
    if (goals[settings->goal.kind]->eliminates)
        add_race(arena, &entry, row, summaries->racing[position], self->rank);
    if (summaries->other_peers)
        summaries->other_peers[position].has_other_work = has_other_work(summaries, request, self);
    const struct peer *peer = summaries->other_peers ? &summaries->other_peers[position] : self;
    peer_describe(arena, &entry, peer,
                  summaries->other_peers ? &summaries->other_settings : settings,
                  summaries_widener(summaries, request));
    if (summaries->lean) {
        drop_samples(summaries, position);
        drop_samples(summaries, reference);
    }
    return entry;
}

struct widener summaries_widener(struct summaries *summaries, struct request *request)
{
    return apart_widener(&summaries->apart, request->store, &request->campaign,
                         &summaries->primary.rows);
}

void summaries_clear(struct summaries *summaries)
{
    apart_clear(&summaries->apart);
    readings_clear(&summaries->primary);
    readings_clear(&summaries->other);
    free(summaries->peers);
    free(summaries->racing);
    free(summaries->other_peers);
    *summaries = (struct summaries){0};
}

struct heading summaries_heading(struct arena *arena, const struct campaign *campaign)
{
    const struct settings *settings = &campaign->settings;
    return (struct heading){.campaign = mark_of(campaign),
                            .confidence = STATS_CONFIDENCE,
                            .description = settings->description,
                            .primary = settings->primary,
                            .scaling = settings->scaling,
                            .over = settings->over,
                            .goal = settings->goal.kind,
                            .metrics = metrics_measured(arena, settings),
                            .rereads = settings->rereads,
                            .past_result = settings->past_result};
}
