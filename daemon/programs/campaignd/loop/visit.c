#include "loop/visit.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "loop/ending.h"
#include "loop/ingest.h"
#include "loop/jobplan.h"
#include "loop/journal.h"
#include "loop/queue.h"
#include "model/job_files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    /* A network file system may show a job's last lines well after the job has gone. If that went
     * well, they are sure to exist, and worth the longest that NFS caches a file's size. */
    GRACE_SECONDS = 10,
    GRACE_IF_COMPLETED_SECONDS = 60,
    /* A job that has said its last counts against max_jobs until it leaves the queue, but an
     * epilogue that hangs must not hold up the campaign. */
    LINGER_SECONDS = 30,
    /* Only the scheduler knows who sent a signal, and whether the campaign is to pause. */
    LINGER_IF_SIGNALLED_SECONDS = 300,
    /* Of more jobs than this, only those that the scheduler calls running are looked at. */
    FEW_JOBS = 32,
    LOOKS_PER_SECOND = 100,
    LOG_TAIL_BYTES = 2048,
};

struct visit {
    struct driver *driver;
    struct job_row job; /* as it was when the visit began */
    double began;       /* what it reads is no older, however long it takes */
    bool gone;
    bool known;    /* to have reached the scheduler, before that was last asked */
    char *control; /* NULL to leave it alone */
    bool revokes;  /* the job has gone wrong, and the control file tells it to stop */

    enum claimant claimant;
    bool took_claim;
    struct arena arena;
    struct journal_batch batch;
    struct text log;
    bool unwritable, failed;
    struct error error;
};

/* ---- Beside the loop ---- */

static int settle_claim(struct visit *visit, struct error *err)
{
    const char *directory = visit->driver->directory;
    AUTO_ARENA struct arena arena = {0};
    struct claim claim = {.owner = OWNER_DAEMON};
    int taken = claim_take(directory, &claim, err);
    bool unread = taken == 0 && claim_read(directory, &claim, &arena, err) < 0;
    if (taken < 0 || (unread && err->kind != ERROR_INVALID))
        return -1;
    visit->took_claim = taken;
    visit->claimant = claim.owner == OWNER_DAEMON && !unread ? CLAIMANT_DAEMON : CLAIMANT_AGENT;
    return 0;
}

static int direct_job(struct visit *visit, struct error *err)
{
    const char *directory = visit->driver->directory;
    AUTO_FREE char *control = path_join(directory, JOB_CONTROL);
    bool claims =
        visit->claimant == CLAIMANT_UNKNOWN && (visit->gone || visit->job.stop != STOP_NONE);
    if ((visit->control || claims) && directory_create(directory, err) < 0)
        return -1;
    if (visit->control &&
        file_replace(control, visit->control, strlen(visit->control), 0600, err) < 0)
        return -1;
    return claims ? settle_claim(visit, err) : 0;
}

static void read_log_tail(struct visit *visit)
{
    AUTO_FREE char *path = path_join(visit->driver->directory, JOB_LOG);
    struct stat status;
    struct error ignored;
    if (stat(path, &status) == 0)
        file_read(path, status.st_size > LOG_TAIL_BYTES ? status.st_size - LOG_TAIL_BYTES : 0,
                  LOG_TAIL_BYTES, &visit->log, &ignored);
}

static void look(void *data)
{
    struct visit *visit = data;
    /* A full disk must not stop the reading of what is there. */
    visit->failed = visit->unwritable = direct_job(visit, &visit->error) < 0;
    struct error err;
    if (journal_read(visit->driver->directory, visit->job.journal_offset, visit->gone,
                     &visit->arena, &visit->batch, &err) < 0) {
        visit->failed = true;
        visit->error = err;
    }
    if (visit->gone)
        read_log_tail(visit);
}

/* ---- On the loop ---- */

static bool ended_with(const struct job_row *job, const char *reason)
{
    return job->end && string_equals(end_reason_names[job->end->reason], reason);
}

static bool has_left(const struct visit *visit, const struct job_row *job)
{
    const struct driver *driver = visit->driver;
    double lingered = driver->journal_ended ? clock_monotonic() - driver->journal_ended : 0;
    if (visit->gone)
        return true;
    /* Its driver is all that would still cancel it. */
    if (driver->unwanted && !driver->cancel_sent)
        return false;
    if (ended_with(job, "signal") && !driver->unwanted)
        return !driver->query_failed && lingered > LINGER_IF_SIGNALLED_SECONDS;
    return driver->query_failed || lingered > LINGER_SECONDS;
}

static bool is_over(const struct visit *visit, const struct job_row *job)
{
    const struct driver *driver = visit->driver;
    if (visit->batch.more)
        return false;
    /* A user who cancels may want to delete the campaign, to make room. */
    bool held_up = visit->failed && job->stop != STOP_NOW;
    /* The error may be the storage's, which the writing of the control file puts to the test. */
    if (job->end)
        return has_left(visit, job) && (!ended_with(job, "error") || (visit->revokes && !held_up));
    if (!visit->gone || !driver->gone_since || held_up)
        return false;
    bool completed = string_equals(driver->status.state, "COMPLETED");
    /* Only a job on another machine can have written what we cannot see yet. */
    return visit->claimant == CLAIMANT_DAEMON || !driver->scheduler->allocates ||
           visit->began - driver->gone_since >
               (completed ? GRACE_IF_COMPLETED_SECONDS : GRACE_SECONDS);
}

static void remember(const struct visit *visit)
{
    struct driver *driver = visit->driver;
    /* It was not found by its key, yet it has started: so it may have arrived after that query. */
    if (visit->claimant == CLAIMANT_AGENT && visit->gone && !visit->known) {
        driver->gone_since = driver->missing_since = 0;
        queue_watch(driver, &visit->job);
    }
    /* One that a crash kept from its scheduler counts as withdrawn too, until it is found there. */
    if (visit->claimant == CLAIMANT_DAEMON && driver->claimant == CLAIMANT_UNKNOWN)
        driver->withdrawn =
            !visit->gone || !visit->took_claim || (driver->withdrawn && !visit->known);
    driver->claimant = visit->claimant;
    if (visit->claimant == CLAIMANT_DAEMON && !visit->gone)
        queue_cancel(driver);
    if (visit->unwritable && visit->revokes && !driver->storage_fault)
        driver->storage_fault = xstrdup(visit->error.message);
    driver->revoked = driver->revoked || (visit->revokes && !visit->unwritable);
    if (visit->failed && visit->control)
        driver->control_stale = true;
}

/* With an end in the journal, a purged record is no mishap. */
static bool is_forgotten(const struct visit *visit, const struct job_row *job)
{
    return visit->driver->forgotten ||
           (visit->revokes && !job->end && visit->driver->status.presence == PRESENCE_ABSENT);
}

static bool is_newly_found(const struct driver *driver, const struct job_row *job)
{
    return !*job->scheduler_id && *driver->status.id;
}

static bool has_news(const struct visit *visit, const struct job_row *job)
{
    return is_newly_found(visit->driver, job) || visit->batch.events.count ||
           (visit->driver->complaint && !visit->failed);
}

static void record_progress(const struct visit *visit, struct campaign *campaign,
                            struct job_row *job)
{
    const struct driver *driver = visit->driver;
    if (is_newly_found(driver, job)) {
        job->scheduler_id = driver->status.id;
        job->state = job->state == JOB_SUBMITTING ? JOB_PENDING : job->state;
    }
    if (!visit->failed && (driver->complaint || !job->start)) {
        job->reason = *driver->status.reason && !job->start ? driver->status.reason : NULL;
    }
    ingest_events(driver->engine->store, campaign, job, visit->batch.events);
    job->journal_offset = visit->batch.offset;
}

static void record_ending(const struct visit *visit, struct campaign *campaign, struct job_row *job)
{
    const struct driver *driver = visit->driver;
    bool found = *driver->status.id;
    struct job_facts facts = {
        .withdrawn = driver->withdrawn && visit->claimant == CLAIMANT_DAEMON,
        .started = visit->claimant == CLAIMANT_AGENT || job->start,
        .scheduler_state = driver->requeued ? "REQUEUED" : driver->status.state,
        .cancelled_in_scheduler = driver->status.cancelled && !driver->unwanted,
        .forgotten = is_forgotten(visit, job),
        .unanswered = found ? NULL : driver->unanswered,
        .storage_fault = driver->storage_fault,
    };
    AUTO_TEXT struct text log = {0};
    text_append_utf8(&log, visit->log.data, visit->log.length);
    ending_record(driver->engine->store, campaign, job, facts, text_string(&log));
}

/* Most visits find nothing, and leave the campaign unread. */
static int record(const struct visit *visit, struct campaign *campaign, struct job_row *job,
                  struct error *err)
{
    const struct driver *driver = visit->driver;
    struct store *store = driver->engine->store;
    /* An ending need not be durable: the next job's intent will be, and makes it so. */
    store_begin(store, STORE_RECOVERABLE);
    if (!store_job(store, driver->campaign, driver->job, job)) {
        error_set(err, ERROR_SYSTEM, "the job is missing from the database");
        return store_abort(store, err);
    }
    if ((!has_news(visit, job) && !is_over(visit, job)) ||
        !store_campaign(store, driver->campaign, campaign))
        return store_commit(store, err);
    record_progress(visit, campaign, job);
    if (is_over(visit, job)) {
        record_ending(visit, campaign, job);
    } else {
        store_save_job(store, job);
        store_save_campaign(store, campaign);
    }
    return store_commit(store, err);
}

/* Looking after a twentieth of the time so far sees the end of a short job at once, and costs a
 * long one a look a second. */
static void plan_next_visit(const struct visit *visit, const struct job_row *job)
{
    struct driver *driver = visit->driver;
    int jobs = driver->engine->driver_count;
    bool started = job->start || driver->status.presence == PRESENCE_RUNNING;
    double longest = fmax(started ? 1 : 5, (double)jobs / LOOKS_PER_SECOND);
    double shortest = jobs > FEW_JOBS ? longest / 4 : 0.005;
    if (visit->batch.more || driver->control_stale || (driver->gone_since && !visit->gone))
        driver_wake(driver, 0);
    else if (started || driver->gone_since || jobs <= FEW_JOBS)
        driver_wake(driver,
                    fmin(fmax((clock_monotonic() - driver->since) / 20, shortest), longest));
}

static void carry_on(const struct visit *visit, const struct job_row *job)
{
    struct driver *driver = visit->driver;
    bool just_ended = job->end && !driver->journal_ended;
    driver->forgotten = is_forgotten(visit, job);
    if (just_ended)
        driver->journal_ended = clock_monotonic();
    if (just_ended || (job->state == JOB_RUNNING && visit->job.state != JOB_RUNNING))
        driver->since = clock_monotonic();
    if (just_ended)
        queue_watch(driver, job);
    if (visit->failed) {
        driver_stumble(driver, &visit->error);
        return;
    }
    driver_recover(driver);
    plan_next_visit(visit, job);
}

static void visit_free(struct visit *visit)
{
    job_clear(&visit->job);
    free(visit->control);
    arena_free(&visit->arena);
    text_free(&visit->log);
    free(visit);
}

/* Other jobs may have been waiting for it. */
static bool finished_a_build(const struct visit *visit)
{
    FOR_EACH (event, visit->batch.events)
        if (event->head.event == JOURNAL_BUILT)
            return true;
    return false;
}

static void looked(void *data)
{
    struct visit *visit = data;
    struct driver *driver = visit->driver;
    lane_leave(driver);
    remember(visit);
    AUTO_CAMPAIGN struct campaign campaign = {0};
    AUTO_JOB struct job_row job = {0};
    struct error err;
    if (record(visit, &campaign, &job, &err) < 0) {
        driver_stumble(driver, &err);
    } else if (isnan(job.ended)) {
        carry_on(visit, &job);
        if (finished_a_build(visit))
            engine_advance(driver->engine, driver->campaign);
    } else {
        ending_log(&job);
        if (driver->status.cancelled && !driver->unwanted)
            drivers_disturb(driver->engine, &campaign);
        driver_finish(driver);
    }
    visit_free(visit);
}

void visit_begin(struct driver *driver)
{
    struct store *store = driver->engine->store;
    struct visit *visit = xcalloc(1, sizeof *visit);
    *visit = (struct visit){.driver = driver,
                            .began = clock_monotonic(),
                            .known = *driver->status.id || driver->had_started,
                            .gone = driver->gone_since > 0,
                            .claimant = driver->claimant};
    struct job_row *job = &visit->job;
    store_begin(store, STORE_RECOVERABLE);
    if (store_job(store, driver->campaign, driver->job, job)) {
        /* One that the scheduler has lost may be running still. */
        visit->revokes = job->end ? ended_with(job, "error") : visit->gone && visit->known;
        if (driver->control_stale || (visit->revokes && !driver->revoked))
            visit->control = job_control_text(
                store, job, visit->revokes || job->stop != STOP_NONE ? CONTROL_STOP : CONTROL_RUN);
    }
    if (store_commit(store, &visit->error) < 0) {
        driver_stumble(driver, &visit->error);
        visit_free(visit);
        return;
    }
    if (!driver->key) {
        driver->withdrawn = job->state == JOB_SUBMITTING;
        queue_watch(driver, job);
    }
    if (job->start)
        visit->claimant = driver->claimant = CLAIMANT_AGENT;
    if (job->stop == STOP_NOW)
        queue_cancel(driver);
    driver->control_stale = false;
    lane_occupy(driver, look, looked, visit);
}
