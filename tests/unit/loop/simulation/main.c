/* Seeded schedules of crashes, lost replies and failing jobs, against the daemon's own job loop:
 * no run is lost or counted twice, no job is orphaned or shares a result file, and every campaign
 * ends. */
#include "unit.h"

#include "campaign/text.h"
#include "cluster.h"
#include "loop/commands.h"
#include "machine.h"
#include "store/configurations.h"
#include "store/jobs.h"
#include "store/misses.h"
#include "store/runs.h"

#include <stdio.h>
#include <stdlib.h>

enum { SHORT_FORM = 200, FULL_FORM = 10000, PATIENT_RETRIES = 1000 };

static int64_t acknowledged; /* campaigns */
static long runs_checked, jobs_checked, campaigns_checked, stops_lifted;

/* ---- The user ---- */

static void draw_configuration(struct text *lines, struct arena *arena, int position, int group)
{
    static const char *const sources[] = {"stdout", "stdout", "/a", "/b"};
    const char *name = arena_format(arena, "x=%d", position);
    struct planned_configuration planned = {.rule.runs = 1 + random_int(5),
                                            .name = name,
                                            .key = name,
                                            .group = group,
                                            .cores = 1,
                                            .scale = 1,
                                            .reference = -1,
                                            .ranking = -1};
    struct metric_definition metric = {
        .name = "m", .pattern = "", .from = sources[random_int(COUNT_OF(sources))]};
    struct spec spec = {.name = name,
                        .key = name,
                        .base = "/",
                        .primary = "time",
                        .metrics = {.items = &metric, .count = 1}};
    AUTO_FREE char *first = record_dump(planned_configuration, &planned);
    AUTO_FREE char *second = record_dump(spec, &spec);
    text_printf(lines, "%s\n%s\n", first, second);
}

static struct planned_campaign draw_plan(struct text *lines, struct arena *arena)
{
    bool local = !random_int(4);
    struct settings settings = BLANK(settings);
    settings.primary = "time";
    settings.max_jobs = 1 + random_int(3);
    settings.retries = random_int(3) ? PATIENT_RETRIES : random_int(3);
    for (int position = 0, count = 1 + random_int(4); position < count; position++) {
        if (!position || !random_int(2))
            *APPEND(arena, &settings.requests) = BLANK(resource_request);
        draw_configuration(lines, arena, position, (int)settings.requests.count - 1);
    }
    return (struct planned_campaign){.experiment = "simulated",
                                     .scheduler = local ? SIMULATED_MACHINE : SIMULATED_CLUSTER,
                                     .definition = "{}",
                                     .directory = "/",
                                     .settings = settings};
}

static void submit(void *unused)
{
    (void)unused;
    AUTO_ARENA struct arena arena = {0};
    AUTO_TEXT struct text lines = {0};
    struct planned_campaign plan = draw_plan(&lines, &arena);
    struct new_campaign submission = {
        &plan, lines.data,
        .campaign_directory = arena_format(&arena, "/-/%lld", (long long)acknowledged + 1)};
    submission.inheritance = BLANK(inheritance);
    struct error err;
    int64_t id = 0;
    if (!machine.dead && commands_submit(&machine.engine, &submission, &id, &err) > 0)
        require(id == ++acknowledged);
    else
        machine_plan(1, submit, NULL);
}

static void order(int64_t campaign, enum command command)
{
    struct error refusal;
    struct order order = {command, .extension.by = 2};
    commands_obey(&machine.engine, campaign, &order, &refusal);
}

static void meddle(void *unused)
{
    (void)unused;
    if (!machine.dead && acknowledged && strikes(FAULT_USER, 1))
        order(1 + random_int((int)acknowledged), random_int(COMMAND_COUNT));
}

static bool take_up_again(void)
{
    bool any = false;
    for (int64_t id = 1; id <= acknowledged; id++) {
        AUTO_CAMPAIGN struct campaign campaign = {0};
        require(store_campaign(machine.engine.store, id, &campaign));
        if (campaign.state == CAMPAIGN_PAUSED)
            order(id, COMMAND_RESUME);
        bool is_stopped =
            campaign.state == CAMPAIGN_FAILED && store_is_stopped(machine.engine.store, id);
        if (is_stopped) {
            require(!store_totals(machine.engine.store, id).done);
            order(id, COMMAND_RETRY);
            stops_lifted++;
        }
        any = any || campaign.state == CAMPAIGN_PAUSED || is_stopped;
    }
    return any;
}

/* ---- What must hold ---- */

static void watch_for_orphans(void *unused)
{
    (void)unused;
    if (!machine.dead && !machine.engine.drivers)
        cluster_require_no_orphan();
}

static void check_configuration(const struct campaign *campaign,
                                const struct configuration_row *row, bool *stored)
{
    size_t count = 0;
    const struct deed *deeds = cluster_deeds(&count);
    AUTO_SAMPLES struct samples samples =
        store_samples(machine.engine.store, campaign->id, row->position, "time");
    for (size_t i = 0; i < samples.count; i++) {
        size_t deed = (size_t)samples.values[i] - 1;
        require(deed < count && !stored[deed]);
        require(deeds[deed].campaign == campaign->id && deeds[deed].configuration == row->position);
        require(samples.repetitions[i] == (int)i + 1);
        stored[deed] = true;
        runs_checked++;
    }
    require(!row->job && row->progress.done == (int)samples.count);
    require((row->state == PROGRESS_DONE) == (row->progress.done >= row->rule.runs));
    require(row->progress.done <= row->rule.runs);
    if (row->state == PROGRESS_GIVEN_UP)
        require(row->error && (row->progress.failures >= FAILURES_IN_A_ROW ||
                               row->lost_jobs > campaign->settings.retries));
    if (campaign->state != CAMPAIGN_CANCELLED)
        require(row->state == PROGRESS_DONE ||
                (row->state == PROGRESS_GIVEN_UP && campaign->state == CAMPAIGN_FAILED));
}

static void check_campaigns(void)
{
    struct store *store = machine.engine.store;
    size_t count = 0;
    const struct deed *deeds = cluster_deeds(&count);
    AUTO_FREE bool *stored = xcalloc(count, sizeof *stored);
    require(!machine.engine.drivers && !store_next_campaign_with_jobs(store, 0));
    for (int64_t id = 1; id <= acknowledged; id++) {
        AUTO_CAMPAIGN struct campaign campaign = {0};
        require(store_campaign(store, id, &campaign) && campaign_has_ended(campaign.state));
        AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, id);
        for (size_t i = 0; i < rows.count; i++)
            check_configuration(&campaign, &rows.items[i], stored);
        jobs_checked += store_last_job(store, id);
        campaigns_checked++;
    }
    for (size_t i = 0; i < count; i++)
        require(stored[i] || deeds[i].excused);
}

static void play(uint64_t seed)
{
    machine_begin(seed);
    acknowledged = 0;
    for (int i = random_int(3); i >= 0; i--)
        machine_plan(random_real(10), submit, NULL);
    for (int i = random_int(10); i > 0; i--)
        machine_plan(random_real(40), meddle, NULL);
    for (int i = 1; i < STORM_SECONDS; i += 3)
        machine_plan(i, watch_for_orphans, NULL);
    do {
        machine_plan(1, watch_for_orphans, NULL);
        machine_run();
    } while (take_up_again());
    check_campaigns();
    machine_end();
    cluster_clear();
}

static void no_schedule_loses_or_repeats_a_run(void **state)
{
    (void)state;
    const char *only = getenv("CAMPAIGN_SCHEDULE");
    machine.traces = only != NULL;
    uint64_t first = only ? strtoull(only, NULL, 10) : 1;
    uint64_t count = only ? 1 : getenv("CAMPAIGN_FULL_SIMULATION") ? FULL_FORM : SHORT_FORM;
    for (uint64_t seed = first; seed < first + count; seed++)
        play(seed);
    machine_close();
    assert_true(only || stops_lifted);
    long faults = 0;
    for (int fault = 0; fault < FAULT_COUNT; fault++) {
        assert_true(only || machine.struck[fault]);
        faults += machine.struck[fault];
    }
    printf("%llu schedules: %ld campaigns, %ld jobs, %ld runs, %ld faults, of which %ld crashes\n",
           (unsigned long long)count, campaigns_checked, jobs_checked, runs_checked, faults,
           machine.struck[FAULT_CRASH] + machine.struck[FAULT_POWER_CUT]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_schedule_loses_or_repeats_a_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
