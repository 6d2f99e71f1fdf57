#include "api/answers/summaries.h"

#include "api/answers/sizes.h"
#include "api/answers/status.h"
#include "campaign/clock.h"
#include "core/decisions/contest.h"
#include "core/results/symptoms.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/exclusions.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { SECONDS_PER_HOUR = 3600, REASONS_SHOWN = 3 };

struct inquiry {
    struct request *request;
    const struct summaries *summaries;
    const char *detailed;
};

static int round_of_race(const struct readings *readings)
{
    int round = 0;
    for (size_t i = 0; i < readings->rows.count; i++) {
        const struct configuration_row *row = &readings->rows.items[i];
        if (row->rule.raced)
            return 0;
        if (row->state != PROGRESS_GIVEN_UP && row->rule.runs > round)
            round = row->rule.runs;
    }
    return round;
}

/* Those still in a race are those that were asked for the most runs. */
static void add_race(const struct inquiry *inquiry, const struct configuration_row *row,
                     json_object *entry)
{
    bool races = contest_from_json(inquiry->request->campaign.settings_json).goal == GOAL_BEST;
    bool racing = row->rule.runs == inquiry->summaries->round && row->state != PROGRESS_GIVEN_UP;
    put_text(entry, "race",
             !races            ? NULL
             : row->rule.raced ? "won"
             : racing          ? "racing"
                               : "dropped");
    put_number(entry, "raced", row->rule.raced ? (double)row->rule.raced : NAN);
    if (row->rule.raced && !is_measured_afresh(row))
        warning_add(field(entry, "warnings"), "not-afresh",
                    "its figures are still those of the race, and having been chosen by them "
                    "flatters it");
}

static json_object *metric_view(const struct inquiry *inquiry, const struct configuration_row *row,
                                const char *metric, json_object *entry, json_object *warnings)
{
    const struct campaign *campaign = &inquiry->request->campaign;
    bool leads = string_equals(metric, inquiry->summaries->primary.metric);
    AUTO_READING struct reading other = {0};
    if (!leads)
        other = reading_load(inquiry->request->store, campaign, row, metric);
    const struct reading *reading =
        leads ? &inquiry->summaries->primary.items[row->position] : &other;
    struct series_of_runs runs = {metric, &reading->side, reading->samples.repetitions,
                                  reading->samples.tick};
    json_object *view = figures_metric(&runs);
    if (view && (leads || string_equals(metric, inquiry->detailed))) {
        AUTO_JSON json_object *unheard = json_object_new_array();
        figures_distribution(view, &runs, campaign->settings_json);
        symptoms_check(view, &runs, campaign->settings_json, leads ? warnings : unheard);
    }
    if (leads)
        put(entry, "precision", figures_precision(&runs, row->rule, warnings));
    return view;
}

static void warn_of_exclusions(json_object *exclusions, json_object *warnings)
{
    size_t count = list_length(exclusions);
    AUTO_TEXT struct text runs = {0};
    for (size_t i = 0; i < count && i < REASONS_SHOWN; i++)
        text_printf(&runs, "%srun %" PRId64 " (%s)", i ? ", " : "",
                    field_int(list_item(exclusions, i), "run", 0),
                    field_text(list_item(exclusions, i), "reason"));
    if (count > REASONS_SHOWN)
        text_printf(&runs, " and %zu more", count - REASONS_SHOWN);
    if (count)
        warning_add(warnings, "excluded",
                    "you excluded %s; the interval's guarantee holds only if the reason was not "
                    "the value itself",
                    runs.data);
}

static void add_metrics(const struct inquiry *inquiry, const struct configuration_row *row,
                        json_object *entry)
{
    struct store *store = inquiry->request->store;
    const struct campaign *campaign = &inquiry->request->campaign;
    json_object *warnings = json_store_warnings(store, campaign->id, row->position);
    json_object *metrics = put(entry, "metrics", json_object_new_object());
    json_object_object_foreach (field(campaign->settings_json, "metrics"), name, traits) {
        (void)traits;
        put(metrics, name, metric_view(inquiry, row, name, entry, warnings));
    }
    put_number(entry, "core_hours",
               field_number(field(metrics, "time"), "median") * field_number(entry, "ranks") *
                   field_number(entry, "threads") / SECONDS_PER_HOUR);
    warn_of_exclusions(
        put(entry, "excluded", json_store_exclusions(store, campaign->id, row->position)),
        warnings);
    figures_check_start_up(metrics, campaign->settings_json, warnings);
    put(entry, "warnings", warnings);
}

static json_object *describe(const struct inquiry *inquiry, const struct configuration_row *row)
{
    static const char *const planned[] = {
        "name",           "key",     "variant",       "parameters", "nodes", "ranks",
        "ranks_per_node", "threads", "gpus_per_rank", "description"};
    struct request *request = inquiry->request;
    const struct side *side = &inquiry->summaries->primary.items[row->position].side;
    AUTO_JSON json_object *spec =
        json_store_spec(request->store, request->campaign.id, row->position);
    json_object *entry = json_object_new_object();
    for (size_t i = 0; i < COUNT_OF(planned); i++)
        put_from(entry, planned[i], spec);
    struct configuration_status status = configuration_status(request, row); /* BRIDGE */
    AUTO_JSON json_object *state = record_encode(configuration_status, &status);
    json_object_object_foreach (state, state_key, state_value)
        put(entry, state_key, json_object_get(state_value));
    put_int(entry, "jobs", row->jobs);
    put_text(entry, "scope",
             side->allocations.count == 0   ? NULL
             : side->allocations.count == 1 ? "one-allocation"
                                            : "several-allocations");
    put(entry, "allocations", figures_allocations(side));
    put_int(entry, "series", row->series + 1);
    sizes_describe(entry, request->store, &request->campaign, row);
    put_number(entry, "ranking", row->ranking < 0 ? NAN : (double)row->ranking + 1);
    put_bool(entry, "starved", row->starved);
    add_metrics(inquiry, row, entry);
    add_race(inquiry, row, entry);
    return entry;
}

static void read_samples(struct summaries *summaries, struct request *request, size_t position)
{
    struct readings *primary = &summaries->primary;
    /* Each handler reads the campaign afresh. */
    primary->campaign = &request->campaign;
    primary->metric = field_text(request->campaign.settings_json, "primary");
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

static void relate(struct summaries *summaries, struct request *request)
{
    json_object *settings = request->campaign.settings_json;
    const struct configuration_rows *rows = &summaries->primary.rows;
    struct standpoint *all = summaries->standpoints = xcalloc(rows->count, sizeof *all);
    for (size_t i = 0; i < rows->count; i++) {
        const struct configuration_row *row = &rows->items[i];
        all[i] = (struct standpoint){
            .name = row->name,
            .side = &summaries->primary.items[i].side,
            .scale = sizes_scale(request->store, &request->campaign, row),
            .ranking = row->ranking,
            .group = row->group,
            .won = row->rule.raced > 0,
            .reference = (size_t)row->reference < rows->count ? &all[row->reference] : NULL,
        };
    }
    standings_choose_references(all, rows->count, settings);
    standings_find_distant_rivals(all, rows->count);
    summaries->places = xcalloc(rows->count, sizeof *summaries->places);
    standings_rank(all, rows->count, settings, summaries->places);
    summaries->round = round_of_race(&summaries->primary);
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
    if (!summaries->standpoints)
        relate(summaries, request);
    return true;
}

json_object *summaries_entry(struct summaries *summaries, struct request *request, size_t position,
                             const char *detailed)
{
    const struct standpoint *self = &summaries->standpoints[position];
    size_t reference =
        self->reference ? (size_t)(self->reference - summaries->standpoints) : position;
    if (summaries->lean)
        read_samples(summaries, request, position);
    if (summaries->lean && reference != position)
        read_samples(summaries, request, reference);
    json_object *entry = describe(&(struct inquiry){request, summaries, detailed},
                                  &summaries->primary.rows.items[position]);
    standings_scaling(entry, self, request->campaign.settings_json);
    int place = summaries->places[position];
    put_number(entry, "rank", place ? (double)place : NAN);
    if (summaries->lean) {
        drop_samples(summaries, position);
        drop_samples(summaries, reference);
    }
    return entry;
}

void summaries_clear(struct summaries *summaries)
{
    readings_clear(&summaries->primary);
    free(summaries->standpoints);
    free(summaries->places);
    *summaries = (struct summaries){0};
}

json_object *summaries_heading(const struct campaign *campaign)
{
    static const char *const settings[] = {"description", "primary", "scaling",    "over",
                                           "goal",        "metrics", "past_result"};
    json_object *reply = json_object_new_object();
    put_int(reply, "id", campaign->id);
    put_text(reply, "experiment", campaign->experiment);
    put_text(reply, "state", campaign_state_names[campaign->state]);
    put_int(reply, "generation", campaign->generation);
    put_number(reply, "confidence", STATS_CONFIDENCE);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        put_from(reply, settings[i], campaign->settings_json);
    return reply;
}
