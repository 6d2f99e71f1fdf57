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

json_object *store_exclusion(struct store *store, int64_t campaign, const struct run *run)
{
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT reason, at, lifted FROM exclusions"
                    " WHERE campaign_id = ? AND configuration = ? AND run_id = ?",
                    ARGUMENTS(INT(campaign), INT(run->configuration), INT(run->id)));
    return query_next(&query)
               ? take_object(&query, (const char *const[]){"reason", "at", "lifted", NULL})
               : NULL;
}

json_object *store_exclusions(struct store *store, int64_t campaign, int configuration)
{
    static const char *const keys[] = {"run", "repetition", "reason", "at", NULL};
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT run_id, repetition, reason, at FROM exclusions e"
        " CROSS JOIN runs r ON r.campaign_id = e.campaign_id AND id = run_id"
        " WHERE e.campaign_id = ? AND e.configuration = ? AND lifted IS NULL AND run_id > ?"
        " ORDER BY run_id",
        ARGUMENTS(INT(campaign), INT(configuration),
                  INT(store_apart_until(store, campaign, configuration))));
    json_object *exclusions = json_object_new_array();
    while (query_next(&query))
        list_add(exclusions, take_object(&query, keys));
    return exclusions;
}

struct samples store_included_samples(struct store *store, int64_t campaign, int configuration,
                                      const char *metric)
{
    struct samples samples = store_samples(store, campaign, configuration, metric);
    AUTO_JSON json_object *exclusions = store_exclusions(store, campaign, configuration);
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < samples.count; i++) {
        while (field_int(list_item(exclusions, next), "run", INT64_MAX) < samples.runs[i])
            next++;
        if (field_int(list_item(exclusions, next), "run", 0) == samples.runs[i])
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
