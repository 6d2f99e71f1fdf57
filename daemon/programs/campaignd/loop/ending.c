#include "loop/ending.h"

#include "campaign/clock.h"
#include "loop/ingest.h"
#include "loop/log.h"
#include "loop/updates.h"
#include "store/builds.h"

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

void ending_record(struct store *store, struct campaign *campaign, struct job_row *job,
                   struct job_facts facts, const char *log)
{
    ingest_unfinished_run(store, campaign, job);
    facts.stop = job->stop;
    facts.log = log;
    facts.end_reason = job->end ? end_reason_names[job->end->reason] : NULL;
    facts.end_error = job->end ? job->end->error : NULL;
    facts.cut_a_run = job->suspect >= 0;
    facts.achieved = store_release_builds(store, campaign->id, job->id) || job->ok_runs;
    struct settlement verdict = job_verdict(&facts);

    job->state = verdict.state;
    job->reason = arena_text(&job->arena, *verdict.reason ? verdict.reason : NULL);
    job->expected_start = NAN;
    job->ended = job->end ? job->end->at : NAN;
    if (isnan(job->ended))
        job->ended = clock_now();
    store_save_job(store, job);
    release_configurations(store, campaign, job, &verdict, log);

    AUTO_FREE char *message = xformat("job %d: %s", job->id, verdict.reason);
    if (verdict.warning)
        store_add_warning(store, campaign->id, WHOLE_CAMPAIGN, verdict.warning, message);
    if (verdict.pause_campaign && !campaign_has_ended(campaign->state)) {
        campaign_enter(campaign, CAMPAIGN_PAUSED, message, job->ended);
        tell_jobs(store, campaign);
    }
    store_save_campaign(store, campaign);
}

void ending_log(const struct job_row *job)
{
    log_line(job->state == JOB_FAILED ? LOG_WARNING : LOG_INFO,
             "campaign %lld: job %d %s with %d runs%s%s", (long long)job->campaign, job->id,
             job_state_names[job->state], job->ok_runs, job->reason ? ": " : "",
             job->reason ? job->reason : "");
}
