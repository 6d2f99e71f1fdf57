#include "store/exclusions.h"

#include "store/configurations.h"
#include "store/query.h"

void store_exclude_run(struct store *store, int64_t campaign, const struct run *run,
                       const char *reason, double now)
{
    execute(
        store, "INSERT OR REPLACE INTO exclusions VALUES (?, ?, ?, ?, ?, NULL)",
        ARGUMENTS(INT(campaign), INT(run->configuration), INT(run->id), TEXT(reason), REAL(now)));
}

void store_include_run(struct store *store, int64_t campaign, const struct run *run, double now)
{
    execute(store,
            "UPDATE exclusions SET lifted = ?"
            " WHERE campaign_id = ? AND configuration = ? AND run_id = ? AND lifted IS NULL",
            ARGUMENTS(REAL(now), INT(campaign), INT(run->configuration), INT(run->id)));
}

struct run_exclusion *store_exclusion(struct store *store, struct arena *arena, int64_t campaign,
                                      const struct run *run)
{
    struct run_exclusion_list found =
        query_records(run_exclusion, arena, store,
                      "SELECT reason, at, lifted FROM exclusions"
                      " WHERE campaign_id = ? AND configuration = ? AND run_id = ?",
                      ARGUMENTS(INT(campaign), INT(run->configuration), INT(run->id)));
    return found.count ? found.items : NULL;
}

struct exclusion_list store_exclusions(struct store *store, struct arena *arena, int64_t campaign,
                                       int configuration)
{
    return query_records(
        exclusion, arena, store,
        "SELECT run_id, repetition, reason, at, NULL FROM exclusions e"
        " CROSS JOIN runs r ON r.campaign_id = e.campaign_id AND id = run_id"
        " WHERE e.campaign_id = ? AND e.configuration = ? AND lifted IS NULL AND run_id > ?"
        " ORDER BY run_id",
        ARGUMENTS(INT(campaign), INT(configuration),
                  INT(store_apart_until(store, campaign, configuration))));
}

struct samples store_included_samples(struct store *store, int64_t campaign, int configuration,
                                      const char *metric)
{
    struct samples samples = store_samples(store, campaign, configuration, metric);
    AUTO_ARENA struct arena arena = {0};
    struct exclusion_list exclusions = store_exclusions(store, &arena, campaign, configuration);
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < samples.count; i++) {
        while (next < exclusions.count && exclusions.items[next].run < samples.runs[i])
            next++;
        if (next < exclusions.count && exclusions.items[next].run == samples.runs[i])
            continue;
        samples.values[kept] = samples.values[i];
        samples.repetitions[kept] = samples.repetitions[i];
        samples.jobs[kept] = samples.jobs[i];
        samples.runs[kept++] = samples.runs[i];
    }
    samples.excluded = samples.count - kept;
    samples.count = kept;
    return samples;
}
