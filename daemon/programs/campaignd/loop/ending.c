#include "loop/ending.h"

#include "campaign/clock.h"
#include "loop/commands.h"
#include "loop/ingest.h"
#include "loop/log.h"
#include "loop/profiles.h"
#include "store/builds.h"
#include "store/configurations.h"

#include <math.h>
#include <stdlib.h>

/* Returns whether that opens it again. */
static bool forgive(struct configuration_row *row)
{
    bool reopens = row->state == PROGRESS_GIVEN_UP && row->progress.failures >= FAILURES_IN_A_ROW;
    if (reopens)
        row->state = PROGRESS_OPEN;
    if (row->state == PROGRESS_OPEN)
        row->progress.failures = 0;
    return reopens;
}

static void apportion_blame(struct store *store, const struct campaign *campaign,
                            struct configuration_row *row, const struct job *job,
                            const struct settlement *verdict, const char *log)
{
    bool blamed = verdict->blame == BLAME_SUSPECT ? row->position == job->suspect
                                                  : verdict->blame != BLAME_NONE;
    if (verdict->forgives && forgive(row))
        blamed = true;
    bool fatal = verdict->blame == BLAME_FATAL;
    if (!blamed || !progress_needs_runs(row->state) ||
        (!fatal && ++row->lost_jobs <= field_int(campaign->settings, "retries", DEFAULT_RETRIES)))
        return;
    const char *colon = *verdict->reason ? ": " : "";
    AUTO_FREE char *error = fatal ? xstrdup(verdict->reason)
                            : row->lost_jobs == 1
                                ? xformat("`retries` is 0, and job %d ended without a result%s%s",
                                          job->id, colon, verdict->reason)
                                : xformat("%d jobs in a row ended without a result, which is all "
                                          "that `retries` allows; the last was job %d%s%s",
                                          row->lost_jobs, job->id, colon, verdict->reason);
    if (row->state == PROGRESS_PROFILING) {
        profiles_give_up(store, job->campaign, row, error);
        return;
    }
    row->state = PROGRESS_GIVEN_UP;
    configuration_row_blame(row, error, log, 0);
}

static void release_configurations(struct store *store, const struct campaign *campaign,
                                   const struct job *job, const struct settlement *verdict,
                                   const char *log)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_leased_configurations(store, job->campaign, job->id);
    for (size_t i = 0; i < rows.count; i++) {
        rows.items[i].job = 0;
        if (rows.items[i].rule.spread && rows.items[i].state == PROGRESS_OPEN)
            store_judge_configuration(store, campaign->id,
                                      field_text(campaign->settings, "primary"), &rows.items[i]);
        apportion_blame(store, campaign, &rows.items[i], job, verdict, log);
        store_save_configuration(store, job->campaign, &rows.items[i]);
    }
}

void ending_record(struct store *store, struct campaign *campaign, struct job *job,
                   struct job_facts facts, const char *log)
{
    ingest_unfinished_run(store, campaign, job);
    facts.stop = job->stop;
    facts.log = log;
    facts.end_reason = field_text(job->end_event, "reason");
    facts.end_error = field_text(job->end_event, "error");
    facts.cut_a_run = job->suspect >= 0;
    facts.achieved = store_release_builds(store, campaign->id, job->id) || job->ok_runs;
    struct settlement verdict = job_verdict(&facts);

    job->state = verdict.state;
    free(job->reason);
    job->reason = xstrdup(*verdict.reason ? verdict.reason : NULL);
    job->expected_start = NAN;
    job->ended = field_number(job->end_event, "at");
    if (isnan(job->ended))
        job->ended = clock_now();
    store_save_job(store, job);
    release_configurations(store, campaign, job, &verdict, log);

    AUTO_FREE char *message = xformat("job %d: %s", job->id, verdict.reason);
    if (verdict.warning)
        store_add_warning(store, campaign->id, WHOLE_CAMPAIGN, verdict.warning, message);
    if (verdict.pause_campaign && !campaign_has_ended(campaign->state)) {
        campaign_enter(campaign, CAMPAIGN_PAUSED, message);
        commands_tell_jobs(store, campaign);
    }
    store_save_campaign(store, campaign);
}

void ending_log(const struct job *job)
{
    log_line(job->state == JOB_FAILED ? LOG_WARNING : LOG_INFO,
             "campaign %lld: job %d %s with %d runs%s%s", (long long)job->campaign, job->id,
             job_state_names[job->state], job->ok_runs, job->reason ? ": " : "",
             job->reason ? job->reason : "");
}
