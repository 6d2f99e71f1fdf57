/* samples.c - serve one metric of every run that enters the figures, compactly, for charts. */
#include "api/routes.h"

#include "api/answers/naming.h"
#include "api/answers/reading.h"

#include <math.h>
#include <microhttpd.h>

/* A page ends with the configuration that takes it past this. */
enum { SAMPLES_A_PAGE = 50000 };
/* Finer deviations would only lengthen the reply. */
static const double DEVIATION_STEPS = 1e6;

static json_object *samples_view(const char *name, const struct reading *reading)
{
    const struct samples *samples = &reading->samples;
    double median = reading->side.median.value;
    json_object *view = json_object_new_object();
    put_text(view, "name", name);
    json_object *runs = put(view, "runs", json_object_new_array());
    json_object *repetitions = put(view, "repetitions", json_object_new_array());
    json_object *values = put(view, "values", json_object_new_array());
    json_object *deviations = put(view, "deviations", json_object_new_array());
    for (size_t i = 0; i < samples->count; i++) {
        double deviation = (samples->values[i] - median) / fabs(median);
        list_add(runs, json_object_new_int64(samples->runs[i]));
        list_add(repetitions, json_object_new_int(samples->repetitions[i]));
        list_add(values, json_number(samples->values[i]));
        list_add(deviations, json_number(round(deviation * DEVIATION_STEPS) / DEVIATION_STEPS));
    }
    return view;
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
    json_object *reply = json_object_new_object();
    put_int(reply, "id", campaign->id);
    put_int(reply, "generation", campaign->generation);
    put_text(reply, "metric", metric);
    put_from(reply, "unit", field(field(campaign->settings_json, "metrics"), metric));
    json_object *entries = put(reply, "configurations", json_object_new_array());
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_configurations(request->store, campaign->id);
    size_t next = (size_t)cursor;
    for (size_t served = 0; next < rows.count && served < SAMPLES_A_PAGE; next++) {
        if (chosen && !chosen[next])
            continue;
        AUTO_READING struct reading reading =
            reading_load(request->store, campaign, &rows.items[next], metric);
        list_add(entries, samples_view(rows.items[next].name, &reading));
        served += reading.samples.count;
    }
    put_cursor(reply, next < rows.count, (int64_t)next);
    return reply_json(request, MHD_HTTP_OK, reply);
}
