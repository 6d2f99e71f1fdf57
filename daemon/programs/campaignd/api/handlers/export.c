/* export.c - stream a campaign's summaries or runs, a few milliseconds' worth at a time. */
#include "api/handlers/handlers.h"

#include "api/answers/families.h"
#include "api/answers/naming.h"
#include "api/answers/replay.h"
#include "api/answers/status.h"
#include "api/answers/summaries.h"
#include "api/http/download.h"
#include "campaign/clock.h"
#include "formats/export.h"

#include <microhttpd.h>
#include <stdlib.h>

static const char *const format_names[EXPORT_FORMAT_COUNT] = {"csv", "json", "markdown", "extrap",
                                                              "yaml"};
static const char *const row_names[] = {"summaries", "runs"};

static const struct {
    const char *type, *extension;
} media[EXPORT_FORMAT_COUNT] = {
    [EXPORT_CSV] = {"text/csv; charset=utf-8", "csv"},
    [EXPORT_JSON] = {"application/json", "json"},
    [EXPORT_MARKDOWN] = {"text/markdown; charset=utf-8", "md"},
    [EXPORT_EXTRAP] = {"application/x-ndjson", "jsonl"},
    [EXPORT_YAML] = {"application/yaml", "yaml"},
};

struct exporting {
    struct export_sheet sheet;
    bool *chosen;
    size_t points_read;
    struct summaries summaries;
    size_t *order;      /* of the configurations, unless that of the definition */
    int64_t done, last; /* runs, or configurations; runs that come later are left out */
};

static void exporting_free(void *state)
{
    struct exporting *self = state;
    summaries_clear(&self->summaries);
    free(self->chosen);
    free(self->order);
    free(self);
}

static void name_file(struct request *request, enum export_format format, bool of_runs)
{
    AUTO_FREE char *name =
        xformat("%.100s-%lld%s.%s", request->campaign.experiment, (long long)request->campaign.id,
                of_runs ? "-runs" : "", media[format].extension);
    reply_as_attachment(request, name);
}

static void send_run(struct request *request, int64_t id)
{
    struct exporting *self = request->state;
    AUTO_ARENA struct arena arena = {0};
    struct run run;
    /* The campaign may have grown since its columns were read. */
    if (!store_run(request->store, &arena, request->campaign.id, id, &run) ||
        (size_t)run.configuration >= self->sheet.points.count ||
        (self->chosen && !self->chosen[run.configuration]))
        return;
    struct run_reply row = run_reply_of(request, &arena, &run);
    export_run(&self->sheet, &request->chunk, (size_t)run.configuration, &row);
}

static void send_summary(struct request *request, size_t place)
{
    struct exporting *self = request->state;
    size_t position = self->order ? self->order[place] : place;
    if (self->chosen && !self->chosen[position])
        return;
    AUTO_ARENA struct arena arena = {0};
    struct configuration_result row =
        summaries_entry(&self->summaries, request, &arena, position, self->sheet.metric);
    export_summary(&self->sheet, &request->chunk, position, &row);
}

static double last_reread(struct reread_list rereads)
{
    return rereads.count ? rereads.items[rereads.count - 1].at : 0;
}

/* No export may mix two readings. */
static int check_reading(const struct request *request, struct error *err)
{
    const struct exporting *self = request->state;
    if (last_reread(self->sheet.heading.rereads) == last_reread(request->campaign.settings.rereads))
        return 0;
    return error_set(err, ERROR_CONFLICT, "the campaign was reread meanwhile; try again");
}

static int send_rows(struct request *request, struct error *err)
{
    if (check_reading(request, err) < 0)
        return -1;
    struct exporting *self = request->state;
    double deadline = request_turn_end();
    if (!self->done)
        export_begin(&self->sheet, &request->chunk);
    while (self->done < self->last) {
        if (self->sheet.of_runs)
            send_run(request, ++self->done);
        else
            send_summary(request, (size_t)self->done++);
        if (clock_monotonic() > deadline)
            return request_yield(request, send_rows);
    }
    export_end(&self->sheet, &request->chunk);
    return 0;
}

static int reply_definition(struct request *request, struct error *err)
{
    struct exporting *self = request->state;
    AUTO_FREE char *yaml = replay_file(request, err);
    if (!yaml)
        return -1;
    struct text file = {0};
    text_append(&file, yaml);
    export_comments(&self->sheet, &file);
    reply_content(request, MHD_HTTP_OK, media[EXPORT_YAML].type, &file);
    name_file(request, EXPORT_YAML, false);
    return 0;
}

static void read_figure(struct request *request, struct arena *arena, size_t position)
{
    const struct exporting *self = request->state;
    const struct campaign *campaign = &request->campaign;
    struct configuration_row row;
    if ((self->chosen && !self->chosen[position]) ||
        !store_configuration(request->store, arena, campaign->id, (int)position, &row))
        return;
    AUTO_READING struct reading reading =
        reading_load(request->store, campaign, &row,
                     self->sheet.of_family ? campaign->settings.primary : self->sheet.metric);
    self->sheet.figures[position] =
        (struct named_figure){arena_text(&request->arena, row.name),
                              figure_of(request->store, &request->arena, campaign, &row, &reading)};
}

static int add_families(struct request *request, struct error *err)
{
    struct exporting *self = request->state;
    struct export_sheet *sheet = &self->sheet;
    if (!sheet->every_metric && !sheet->of_family)
        return 0;
    struct family_choice choice = {self->chosen, .family = sheet->of_family ? sheet->metric : NULL};
    if (families_tabulate(request, &self->summaries, choice, &sheet->families, err) < 0)
        return -1;
    /* Each handler reads the campaign afresh. */
    FOR_EACH (family, sheet->families)
        record_keep(family_result, family, &request->arena);
    return 0;
}

/* The columns, and the references, are known only once all configurations have been seen. */
static int prepare(struct request *request, struct error *err)
{
    if (check_reading(request, err) < 0)
        return -1;
    struct exporting *self = request->state;
    struct export_sheet *sheet = &self->sheet;
    double deadline = request_turn_end();
    while (self->points_read < sheet->points.count) {
        AUTO_ARENA struct arena arena = {0};
        size_t position = self->points_read++;
        const struct spec *spec =
            store_spec(request->store, &arena, request->campaign.id, (int)position);
        if (sheet->of_runs || sheet->format == EXPORT_YAML)
            read_figure(request, &arena, position);
        if (spec)
            points_add(&request->arena, &sheet->points, position, spec);
        if (clock_monotonic() > deadline)
            return request_yield(request, prepare);
    }
    if (sheet->format == EXPORT_YAML)
        return reply_definition(request, err);
    if (!sheet->of_runs && !summaries_load(&self->summaries, request, deadline))
        return request_yield(request, prepare);
    if (sheet->format == EXPORT_MARKDOWN && !sheet->of_runs && add_families(request, err) < 0)
        return -1;
    if (sheet->format == EXPORT_EXTRAP && !points_choose_axes(&sheet->points))
        return error_set(err, ERROR_CONFLICT,
                         "Extra-P needs a parameter that takes several numbers, and this campaign "
                         "has none; use csv or json");
    /* It takes a file of one line for another format. */
    if (sheet->format == EXPORT_EXTRAP && extrap_choose_grid(&request->arena, sheet) < 2)
        return error_set(err, ERROR_CONFLICT,
                         "Extra-P needs at least two successful runs that gave %.200s, and this "
                         "campaign lacks them; use csv or json",
                         sheet->metric);
    if (sheet->format == EXPORT_MARKDOWN && !sheet->of_runs && sheet->heading.goal == GOAL_BEST)
        self->order = peers_by_rank(self->summaries.peers, sheet->points.count);
    self->last = sheet->of_runs ? store_last_run(request->store, request->campaign.id)
                                : (int64_t)sheet->points.count;
    reply_stream(request, media[sheet->format].type, -1, send_rows);
    name_file(request, sheet->format, sheet->of_runs);
    return 0;
}

int get_export(struct request *request, struct error *err)
{
    const char *format_name = NULL;
    const char *rows = NULL;
    bool guard = true;
    const char *metric = request_parameter(request, "metric");
    bool every_metric = !metric;
    const char *configuration = request_parameter(request, "configuration");
    if (request_choice(request, "format", format_names, EXPORT_FORMAT_COUNT, &format_name, err) <
            0 ||
        request_choice(request, "rows", row_names, COUNT_OF(row_names), &rows, err) < 0 ||
        request_flag(request, "guard", &guard, err) < 0 ||
        metric_or_family_named(&request->campaign, &metric, err) < 0)
        return -1;
    enum export_format format =
        format_name ? string_index(format_name, format_names, EXPORT_FORMAT_COUNT) : EXPORT_CSV;
    if (format == EXPORT_YAML && (rows || !every_metric || configuration))
        return error_set(err, ERROR_INVALID,
                         "yaml is the whole campaign's definition, and has no rows, metric or "
                         "configuration to choose");
    if (!guard && format != EXPORT_CSV)
        return error_set(err, ERROR_INVALID, "only csv has a guard against formulas to leave out");
    /* It needs samples at the same points throughout, which a family's members need not have. */
    if (format == EXPORT_EXTRAP && metric_named(&request->campaign, &metric, err) < 0)
        return -1;
    if (format == EXPORT_EXTRAP && string_equals(rows, "summaries"))
        return error_set(err, ERROR_INVALID, "Extra-P takes runs, and makes its own summaries");

    struct exporting *self = xcalloc(1, sizeof *self);
    request->state = self;
    request->free_state = exporting_free;
    self->summaries.lean = true;
    self->summaries.every_member = format == EXPORT_JSON || (format == EXPORT_CSV && every_metric);
    bool of_runs = format == EXPORT_EXTRAP || string_equals(rows, "runs");
    size_t count = (size_t)store_workload(request->store, request->campaign.id).configurations;
    self->sheet = (struct export_sheet){
        .format = format,
        .of_runs = of_runs,
        .heading = summaries_heading(&request->arena, &request->campaign),
        .warnings = campaign_caveats(request->store, &request->arena, &request->campaign),
        .figures = arena_zeroed(&request->arena, count, sizeof(struct named_figure)),
        .metric = arena_text(&request->arena, metric),
        .of_family = FIND(request->campaign.settings.metrics, metric)->is_family,
        .every_metric = every_metric,
        .unguarded = !guard,
        .points.count = count,
    };
    /* Each handler reads the campaign afresh. */
    record_keep(heading, &self->sheet.heading, &request->arena);
    return configurations_named(request, configuration, &self->chosen, err) < 0
               ? -1
               : request_defer(request, NULL, prepare);
}
