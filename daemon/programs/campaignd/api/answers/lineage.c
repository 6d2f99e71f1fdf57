#include "api/answers/lineage.h"

#include "campaign/text.h"
#include "model/scheduler.h"
#include "store/jobs.h"
#include "store/provenance.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_POINTS = 20000, MOST_SAMPLES = 1000000 };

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
        era->positions = store_keys(lineage->store, filter.before);
        points += era->rows.count;
        samples += store_last_run(lineage->store, filter.before);
    }
}

void lineage_clear(struct lineage *lineage)
{
    for (size_t i = 0; i < lineage->count; i++) {
        campaign_clear(&lineage->eras[i].campaign);
        configuration_rows_clear(&lineage->eras[i].rows);
        table_free(&lineage->eras[i].positions);
        free(lineage->eras[i].chosen);
    }
    free(lineage->eras);
    table_free(&lineage->starts);
    arena_free(&lineage->arena);
}

const struct configuration_row *era_row(const struct era *era, const char *key)
{
    const long long *position = TABLE_GET(era->positions, key);
    return position && (size_t)*position < era->rows.count ? &era->rows.items[*position] : NULL;
}

const struct start_event *lineage_machine(struct lineage *lineage, int64_t campaign, int job)
{
    AUTO_FREE char *name = xformat("%" PRId64 "/%d", campaign, job);
    struct start_event *start = TABLE_GET(lineage->starts, name);
    if (start)
        return start;
    AUTO_JOB struct job_row row = {0};
    start = TABLE_PUT(&lineage->starts, name);
    if (store_job(lineage->store, campaign, job, &row) && row.start)
        *start = *row.start;
    start->nodes = (struct texts){0};
    record_keep(start_event, start, &lineage->arena);
    return start;
}

const char *lineage_host(struct lineage *lineage, const struct campaign *campaign,
                         const struct reading *reading)
{
    if (scheduler_allocates(campaign->scheduler) || !reading->samples.count)
        return NULL;
    return lineage_machine(lineage, campaign->id, reading->samples.jobs[0])->host;
}

bool is_one_host(const char *host, const char *other)
{
    return host && string_equals(host, other);
}

struct offset lineage_offset(struct lineage *lineage, const char *key,
                             const struct campaign *reference, const char *metric, bool on_one_host)
{
    const struct metric_traits *traits = FIND(reference->settings.metrics, metric);
    AUTO_FREE double *steps = xcalloc(lineage->count, sizeof *steps);
    size_t count = 0;
    struct level later = {0};
    const char *later_host = NULL;
    for (size_t i = 0; i < lineage->count; i++) {
        const struct era *era = &lineage->eras[i];
        const struct configuration_row *row = era_row(era, key);
        if (!row || !metrics_agree(FIND(era->campaign.settings.metrics, metric), traits))
            continue;
        AUTO_READING struct reading reading =
            reading_load(lineage->store, &era->campaign, row, metric);
        if (!reading.samples.count)
            continue;
        struct level level = level_of(reading.side.runs, reading.samples.tick);
        const char *host = lineage_host(lineage, &era->campaign, &reading);
        if (later.allocations > 0 && is_one_host(host, later_host) == on_one_host)
            steps[count++] = offset_step(&level, &later);
        later = level;
        later_host = host;
    }
    return offset_of_steps(steps, count);
}
