/* samples.c - serve one metric of every run that enters the figures, compactly, for charts. */
#include "api/handlers/handlers.h"

#include "api/answers/naming.h"
#include "api/answers/reading.h"

#include <math.h>
#include <microhttpd.h>

/* A page ends with the configuration that takes it past this. */
enum { SAMPLES_A_PAGE = 50000 };
/* Finer deviations would only lengthen the reply. */
static const double DEVIATION_STEPS = 1e6;

struct samples_writer {
    struct request *request;
    const bool *chosen;
    const struct configuration_rows *rows;
    size_t first, served;
    struct sample_page page;
};

static bool next_samples(void *context, size_t position, struct arena *arena, void *item)
{
    struct samples_writer *self = context;
    if (position < self->first || self->served >= SAMPLES_A_PAGE ||
        (self->chosen && !self->chosen[position]))
        return false;
    struct request *request = self->request;
    const struct configuration_row *row = &self->rows->items[position];
    AUTO_READING struct reading reading =
        reading_load(request->store, &request->campaign, row, self->page.metric);
    const struct samples *samples = &reading.samples;
    double median = reading.side.median.value;
    struct configuration_samples *entry = item;
    entry->name = row->name;
    for (size_t i = 0; i < samples->count; i++) {
        double deviation = (samples->values[i] - median) / fabs(median);
        *APPEND(arena, &entry->runs) = samples->runs[i];
        *APPEND(arena, &entry->repetitions) = samples->repetitions[i];
        *APPEND(arena, &entry->values) = samples->values[i];
        *APPEND(arena, &entry->deviations) = round(deviation * DEVIATION_STEPS) / DEVIATION_STEPS;
    }
    self->served += samples->count;
    self->page.next =
        page_cursor(request, self->served >= SAMPLES_A_PAGE && position + 1 < self->rows->count,
                    (int64_t)position + 1);
    return true;
}

int get_samples(struct request *request, struct error *err)
{
    const struct campaign *campaign = &request->campaign;
    const char *metric = request_parameter(request, "metric");
    int64_t cursor = 0;
    AUTO_FREE bool *chosen = NULL;
    if (metric_named(campaign, &metric, err) < 0 ||
        request_integer(request, "cursor", 0, INT32_MAX, &cursor, err) < 0 ||
        configurations_named(request, request_parameter(request, "configuration"), &chosen, err) <
            0)
        return -1;
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_configurations(request->store, campaign->id);
    struct samples_writer writer = {request, chosen, &rows, .first = (size_t)cursor};
    writer.page = (struct sample_page){
        campaign->id, campaign->generation, metric, FIND(campaign->settings.metrics, metric)->unit,
        .configurations = {rows.count, next_samples, .context = &writer}};
    return reply_record(request, MHD_HTTP_OK, sample_page, &writer.page);
}
