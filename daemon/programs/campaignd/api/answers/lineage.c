#include "api/answers/lineage.h"

#include "api/answers/naming.h"
#include "campaign/text.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/jobs.h"
#include "store/provenance.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_POINTS = 20000, MOST_SAMPLES = 1000000 };

struct lineage lineage_start(struct store *store)
{
    return (struct lineage){.store = store, .hosts = json_object_new_object()};
}

void lineage_load(struct lineage *lineage, const char *experiment, int64_t before, size_t limit)
{
    struct campaign_filter filter = {.experiment = experiment, .before = before};
    size_t points = 0;
    int64_t samples = 0;
    while ((filter.before = store_find_campaign(lineage->store, &filter))) {
        lineage->more = lineage->count == limit ||
                        (lineage->count >= 2 && (points > MOST_POINTS || samples > MOST_SAMPLES));
        if (lineage->more)
            return;
        lineage->eras = xgrow(lineage->eras, lineage->count, sizeof *lineage->eras);
        struct era *era = &lineage->eras[lineage->count++];
        store_campaign(lineage->store, filter.before, &era->campaign);
        era->rows = store_configurations(lineage->store, filter.before);
        era->positions = json_store_keys(lineage->store, filter.before);
        points += era->rows.count;
        samples += store_last_run(lineage->store, filter.before);
    }
}

void lineage_clear(struct lineage *lineage)
{
    for (size_t i = 0; i < lineage->count; i++) {
        campaign_clear(&lineage->eras[i].campaign);
        configuration_rows_clear(&lineage->eras[i].rows);
        json_object_put(lineage->eras[i].positions);
    }
    free(lineage->eras);
    json_object_put(lineage->hosts);
}

const struct configuration_row *era_row(const struct era *era, const char *key)
{
    int64_t position = field_int(era->positions, key, -1);
    return position < 0 || (size_t)position >= era->rows.count ? NULL : &era->rows.items[position];
}

const char *lineage_host(struct lineage *lineage, const struct campaign *campaign,
                         const struct reading *reading)
{
    if (!string_equals(campaign->scheduler, "local") || !reading->samples.count)
        return NULL;
    AUTO_FREE char *name = xformat("%" PRId64 "/%d", campaign->id, reading->samples.jobs[0]);
    if (!field(lineage->hosts, name)) {
        AUTO_JOB struct job_row job = {0};
        store_job(lineage->store, campaign->id, reading->samples.jobs[0], &job);
        put_text(lineage->hosts, name, field_text(job.start_event, "host"));
    }
    return field_text(lineage->hosts, name);
}

bool is_one_host(const char *host, const char *other)
{
    return host && string_equals(host, other);
}

struct offset lineage_offset(struct lineage *lineage, const char *key,
                             const struct campaign *reference, const char *metric)
{
    json_object *traits = field(field(reference->settings_json, "metrics"), metric);
    AUTO_FREE double *steps = xcalloc(lineage->count, sizeof *steps);
    size_t count = 0;
    struct level later = {0};
    const char *later_host = NULL;
    for (size_t i = 0; i < lineage->count; i++) {
        const struct era *era = &lineage->eras[i];
        const struct configuration_row *row = era_row(era, key);
        if (!row ||
            !metrics_agree(field(field(era->campaign.settings_json, "metrics"), metric), traits))
            continue;
        AUTO_READING struct reading reading =
            reading_load(lineage->store, &era->campaign, row, metric);
        if (!reading.samples.count)
            continue;
        struct level level = level_of(reading.side.runs, reading.samples.tick);
        const char *host = lineage_host(lineage, &era->campaign, &reading);
        if (later.allocations > 0 && !is_one_host(host, later_host))
            steps[count++] = offset_step(&level, &later);
        later = level;
        later_host = host;
    }
    return offset_of_steps(steps, count);
}
