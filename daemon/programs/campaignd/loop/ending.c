#include "loop/ending.h"

#include "loop/ingest.h"
#include "loop/updates.h"
#include "store/builds.h"

#include <assert.h>
#include <math.h>

static void release_configurations(struct store *store, const struct campaign *campaign,
                                   const struct job_row *job, const struct settlement *settlement,
                                   const char *log)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_leased_configurations(store, job->campaign, job->id);
    FOR_EACH (row, rows) {
        row->job = 0;
        if (row->rule.spread && row->state == PROGRESS_OPEN)
            judge_configuration(store, campaign, row);
        const char *cause =
            configuration_settle(row, job, settlement, campaign->settings.retries, &rows.arena);
        if (cause)
            give_up_configuration(store, campaign->id, row, cause, log);
        save_configuration(store, campaign->id, row);
    }
}

void ending_record(const struct engine *engine, struct campaign *campaign, struct job_row *job,
                   struct job_facts facts)
{
    struct store *store = engine->store;
    ingest_unfinished_run(store, campaign, job);
    facts.stop = job->stop;
    facts.is_paused = campaign->state == CAMPAIGN_PAUSED;
    facts.end_reason = job->end ? job->end->reason : END_NONE;
    facts.end_error = job->end ? job->end->error : NULL;
    facts.cut_a_run = job->suspect >= 0;
    facts.achieved = store_release_builds(store, campaign->id, job->id) || job->ok_runs;
    struct settlement settlement = job_settlement(&facts);

    job->state = settlement.state;
    job->reason = arena_text(&job->arena, *settlement.reason ? settlement.reason : NULL);
    job->expected_start = NAN;
    job->ended = job->end && !isnan(job->end->at) ? job->end->at : engine->platform->now();
    store_save_job(store, job);
    release_configurations(store, campaign, job, &settlement, facts.log);

    AUTO_FREE char *message = xformat("job %d: %s", job->id, settlement.reason);
    if (settlement.warning)
        store_add_warning(store, campaign->id, WHOLE_CAMPAIGN, settlement.warning, message);
    if (settlement.pause_campaign && !campaign_has_ended(campaign->state)) {
        campaign_enter(campaign, CAMPAIGN_PAUSED, message, job->ended);
        tell_jobs(store, campaign);
    }
    store_save_campaign(store, campaign);
}

void ending_finish(struct driver *driver, const struct campaign *campaign,
                   const struct job_row *job)
{
    struct engine *engine = driver->engine;
    bool held_the_machine = !driver->queue->scheduler->allocates;
    struct job_effects effects = driver_feed(driver, (struct job_event){EVENT_COMMIT, .job = job});
    assert(driver->life.phase == PHASE_ENDED);
    engine->platform->log(job->state == JOB_FAILED ? LOG_WARNING : LOG_INFO,
                          "campaign %lld: job %d %s with %d runs%s%s", (long long)job->campaign,
                          job->id, job_state_names[job->state], job->ok_runs,
                          job->reason ? ": " : "", job->reason ? job->reason : "");
    locks_release(&engine->locks, job->campaign, job->id);
    driver_close(driver);
    if (effects.actions & DO_ORDER_OTHERS)
        drivers_disturb(engine, campaign);
    /* Older campaigns have first call on a scheduler that runs one job at a time. */
    if (held_the_machine)
        engine_advance(engine, 0);
    engine_advance(engine, job->campaign);
}
