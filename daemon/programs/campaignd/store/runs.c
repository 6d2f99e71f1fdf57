#include "store/runs.h"

#include "campaign/table.h"
#include "store/configurations.h"
#include "store/editions.h"
#include "store/query.h"

#include <math.h>
#include <stdlib.h>

int64_t store_last_run(struct store *store, int64_t campaign)
{
    return query_int(
        store, "SELECT max(id) FROM runs WHERE campaign_id = ?1 AND edition = " CURRENT_EDITION,
        ARGUMENTS(INT(campaign)));
}

static void add_samples(struct store *store, int64_t campaign, int64_t edition,
                        const struct run *run)
{
    AUTO_TABLE TABLE_OF(tick_table, double) ticks = {0};
    FOR_EACH (tick, run->ticks)
        *TABLE_PUT(&ticks, tick->name) = fmax(tick->value, 0);
    AUTO_TABLE struct counts readings = {0};
    FOR_EACH (name, run->converted)
        *TABLE_PUT(&readings, *name) = 1;
    FOR_EACH (name, run->literal)
        *TABLE_PUT(&readings, *name) = -1;
    FOR_EACH (metric, run->metrics) {
        const long long *reading = TABLE_GET(readings, metric->name);
        const double *tick = TABLE_GET(ticks, metric->name);
        if (isfinite(metric->value))
            execute(store, "INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?, nullif(?, -1))",
                    ARGUMENTS(INT(campaign), INT(edition), INT(run->id), TEXT(metric->name),
                              REAL(metric->value), REAL(tick ? *tick : 0),
                              INT(reading ? *reading : 0)));
    }
}

void store_put_run(struct store *store, int64_t campaign, int64_t edition, const struct run *run)
{
    AUTO_FREE char *details = record_dump(run_details, &run->details);
    AUTO_FREE char *files =
        run->files.count ? record_dump(kept_texts, &(struct kept_texts){run->files}) : NULL;
    AUTO_FREE char *units =
        run->units.count ? record_dump(run_units, &(struct run_units){run->units}) : NULL;
    execute(store,
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, '{}'),"
            " ?, ?, ?, ?)",
            ARGUMENTS(INT(campaign), INT(edition), INT(run->id), INT(run->configuration),
                      INT(run->job), TEXT(run_kind_names[run->kind]), INT(run->repetition),
                      INT(run->attempt), TEXT(run_outcome_names[run->outcome]), REAL(run->started),
                      INT(run->stdout_part.offset), INT(run->stdout_part.length),
                      INT(run->stderr_part.offset), INT(run->stderr_part.length), TEXT(run->error),
                      TEXT(details), TEXT(run->identity), INT(run->sound), TEXT(files),
                      TEXT(units)));
    add_samples(store, campaign, edition, run);
}

void store_add_run(struct store *store, int64_t campaign, struct run *run)
{
    run->id = store_last_run(store, campaign) + 1;
    /* An agent of release 1.0.0 may outlive the upgrade. It gives its runs neither of these. */
    AUTO_ARENA struct arena arena = {0};
    struct run marked = *run;
    FOR_EACH (metric, run->metrics)
        if (!run->identity && !run->sound)
            *APPEND(&arena, &marked.literal) = metric->name;
    store_put_run(store, campaign, store_edition(store, campaign), &marked);
}

static void load_samples(struct store *store, struct arena *arena, int64_t campaign,
                         struct run *run)
{
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT metric, value, tick, coalesce(converted, -1) FROM samples"
                    " WHERE campaign_id = ?1 AND run_id = ?2 AND edition = " CURRENT_EDITION,
                    ARGUMENTS(INT(campaign), INT(run->id)));
    while (query_next(&query)) {
        const char *name = arena_text(arena, lend_text(&query));
        *APPEND(arena, &run->metrics) = (struct named_number){name, take_real(&query)};
        double tick = take_real(&query);
        if (tick > 0)
            *APPEND(arena, &run->ticks) = (struct named_number){name, tick};
        int reading = take_int(&query);
        if (reading)
            *APPEND(arena, reading > 0 ? &run->converted : &run->literal) = name;
    }
}

bool store_run(struct store *store, struct arena *arena, int64_t campaign, int64_t id,
               struct run *run)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT configuration, job, kind, repetition, attempt, outcome, started, stdout_offset,"
        " stdout_length, stderr_offset, stderr_length, error, details, identity, sound, files,"
        " units FROM runs WHERE campaign_id = ?1 AND id = ?2 AND edition = " CURRENT_EDITION,
        ARGUMENTS(INT(campaign), INT(id)));
    if (!query_next(&query))
        return false;
    *run = (struct run){.id = id};
    run->configuration = take_int(&query);
    run->job = take_int(&query);
    run->kind = take_name(&query, run_kind_names, RUN_KIND_COUNT);
    run->repetition = take_int(&query);
    run->attempt = take_int(&query);
    run->outcome = take_name(&query, run_outcome_names, RUN_OUTCOME_COUNT);
    run->started = take_real(&query);
    take_record(extent, &run->stdout_part, &query, arena);
    take_record(extent, &run->stderr_part, &query, arena);
    run->error = arena_text(arena, lend_text(&query));
    take_parsed(run_details, &run->details, &query, arena);
    run->identity = arena_text(arena, lend_text(&query));
    run->sound = take_int(&query);
    struct kept_texts files;
    if (take_parsed(kept_texts, &files, &query, arena))
        run->files = files.list;
    struct run_units units;
    if (take_parsed(run_units, &units, &query, arena))
        run->units = units.map;
    load_samples(store, arena, campaign, run);
    return true;
}

int64_t store_next_run(struct store *store, int64_t campaign, const struct run_filter *filter,
                       int64_t after)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT id, configuration FROM runs WHERE campaign_id = ?1 AND id > ?2"
        " AND edition = " CURRENT_EDITION
        " AND (?3 IS NULL OR kind = ?3) AND (?4 IS NULL OR outcome = ?4) ORDER BY id",
        ARGUMENTS(INT(campaign), INT(after), TEXT(filter->kind), TEXT(filter->outcome)));
    while (query_next(&query)) {
        int64_t id = take_int64(&query);
        if (!filter->configurations || filter->configurations[take_int(&query)])
            return id;
    }
    return 0;
}

void samples_clear(struct samples *samples)
{
    free(samples->values);
    free(samples->repetitions);
    free(samples->jobs);
    free(samples->runs);
    *samples = (struct samples){0};
}

bool store_has_converted(struct store *store, int64_t campaign, const char *metric)
{
    return query_int(store,
                     "SELECT 1 FROM samples INDEXED BY converted_samples WHERE campaign_id = ?1"
                     " AND metric = ?2 AND converted AND edition = " CURRENT_EDITION " LIMIT 1",
                     ARGUMENTS(INT(campaign), TEXT(metric)));
}

struct samples store_samples(struct store *store, int64_t campaign, int configuration,
                             const char *metric)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT converted ISNULL, value, repetition, job, id, tick"
        " FROM runs r INDEXED BY runs_by_configuration"
        " CROSS JOIN samples s ON s.campaign_id = r.campaign_id AND s.edition = r.edition"
        " AND run_id = id AND metric = ?2 WHERE r.campaign_id = ?1 AND configuration = ?3"
        " AND kind != 'warm-up' AND outcome = 'ok' AND id > ?4 AND r.edition = " CURRENT_EDITION
        " ORDER BY id",
        ARGUMENTS(INT(campaign), TEXT(metric), INT(configuration),
                  INT(store_apart_until(store, campaign, configuration))));
    struct samples samples = {0};
    while (query_next(&query)) {
        bool is_literal = take_int(&query);
        if (is_literal && !samples.has_literal &&
            (samples.set_aside || store_has_converted(store, campaign, metric))) {
            samples.set_aside++;
            continue;
        }
        samples.has_literal |= is_literal;
        size_t at = samples.count++;
        samples.values = xgrow(samples.values, at, sizeof *samples.values);
        samples.repetitions = xgrow(samples.repetitions, at, sizeof *samples.repetitions);
        samples.jobs = xgrow(samples.jobs, at, sizeof *samples.jobs);
        samples.runs = xgrow(samples.runs, at, sizeof *samples.runs);
        samples.values[at] = take_real(&query);
        samples.repetitions[at] = take_int(&query);
        samples.jobs[at] = take_int(&query);
        samples.runs[at] = take_int64(&query);
        double tick = take_real(&query);
        samples.tick = at == 0 ? tick : fmin(samples.tick, tick);
    }
    return samples;
}

static void move_sample(struct samples *samples, size_t to, size_t from)
{
    samples->values[to] = samples->values[from];
    samples->repetitions[to] = samples->repetitions[from];
    samples->jobs[to] = samples->jobs[from];
    samples->runs[to] = samples->runs[from];
}

void samples_keep_after(struct samples *samples, int repetition)
{
    size_t kept = 0;
    for (size_t i = 0; i < samples->count; i++)
        if (kept || samples->repetitions[i] > repetition)
            move_sample(samples, kept++, i);
    samples->count = kept;
}

struct measurements samples_measured(const struct samples *samples)
{
    return (struct measurements){samples->values, samples->count, samples->jobs};
}

int store_failures_of_lost_jobs(struct store *store, int64_t campaign, int configuration)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT job, outcome = 'ok' FROM runs r INDEXED BY runs_by_configuration"
        " CROSS JOIN jobs j ON j.campaign_id = r.campaign_id AND j.id = job AND state = 'failed'"
        " WHERE r.campaign_id = ?1 AND configuration = ?2 AND kind != 'profiled'"
        " AND outcome != 'interrupted' AND r.id > ?3 AND edition = " CURRENT_EDITION
        " ORDER BY job, r.id DESC",
        ARGUMENTS(INT(campaign), INT(configuration),
                  INT(store_apart_until(store, campaign, configuration))));
    int failures = 0;
    int recovered_in = 0;
    while (query_next(&query)) {
        int job = take_int(&query);
        recovered_in = take_int(&query) ? job : recovered_in;
        failures += recovered_in != job;
    }
    return failures;
}

struct run_details *store_unplanned_ranks(struct store *store, struct arena *arena,
                                          int64_t campaign, int configuration)
{
    return query_pointer(
        run_details, arena, store,
        "SELECT details FROM runs WHERE campaign_id = ?1 AND edition = " CURRENT_EDITION
        " AND id = (SELECT max(id) FROM runs INDEXED BY runs_by_configuration"
        " WHERE campaign_id = ?1 AND configuration = ?2 AND kind = 'timed'"
        " AND outcome = 'ok' AND id > ?3 AND edition = " CURRENT_EDITION
        ") AND instr(details, '\"planned_ranks\":')",
        ARGUMENTS(INT(campaign), INT(configuration),
                  INT(store_apart_until(store, campaign, configuration))));
}

/* ---- Exclusions ---- */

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
    return query_pointer(run_exclusion, arena, store,
                         "SELECT reason, at, lifted FROM exclusions"
                         " WHERE campaign_id = ? AND configuration = ? AND run_id = ?",
                         ARGUMENTS(INT(campaign), INT(run->configuration), INT(run->id)));
}

struct exclusion_list store_exclusions(struct store *store, struct arena *arena, int64_t campaign,
                                       int configuration)
{
    return query_records(
        exclusion, arena, store,
        "SELECT run_id, repetition, reason, at, NULL FROM exclusions e"
        " CROSS JOIN runs r ON r.campaign_id = e.campaign_id AND id = run_id"
        " WHERE e.campaign_id = ?1 AND e.configuration = ?2 AND lifted IS NULL AND run_id > ?3"
        " AND outcome = 'ok' AND edition = " CURRENT_EDITION " ORDER BY run_id",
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
        if (next == exclusions.count || exclusions.items[next].run != samples.runs[i])
            move_sample(&samples, kept++, i);
    }
    samples.excluded = samples.count - kept;
    samples.count = kept;
    return samples;
}
