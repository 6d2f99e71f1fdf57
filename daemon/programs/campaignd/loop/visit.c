/* visit.c - one look at a submitted job's directory: write its control file and take its claim if
 * the step function says so, read its journal, and store what is new. */
#include "loop/driver.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "loop/ending.h"
#include "loop/ingest.h"
#include "loop/jobplan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A batch is some fifty runs, which the loop stores in two milliseconds. */
enum { BATCH_BYTES = 32 * 1024, LOG_TAIL_BYTES = 2048 };

struct visit {
    struct driver *driver;
    const struct platform *platform;
    struct job_row job; /* as it was when the visit began; its arena holds the rest */
    unsigned actions;
    const char *control; /* NULL to leave it alone */

    struct visit_findings findings;
    struct journal_events events;
    int64_t offset; /* just past them */
    struct text log;
    struct error error;
    bool concerns_jobs; /* what it has stored does */
};

/* ---- Beside the loop ---- */

static const char *file_of(struct visit *visit, const char *name)
{
    return arena_keep(&visit->job.arena, path_join(visit->driver->directory, name));
}

static int try_claim(struct visit *visit, struct error *err)
{
    const char *directory = visit->driver->directory;
    struct claim claim = {.owner = OWNER_DAEMON};
    int taken = visit->platform->claim_take(directory, &claim, err);
    bool unread =
        taken == 0 && visit->platform->claim_read(directory, &claim, &visit->job.arena, err) < 0;
    if (taken < 0 || (unread && err->kind != ERROR_INVALID))
        return -1;
    visit->findings.claim = taken                                    ? CLAIM_TAKEN
                            : claim.owner == OWNER_DAEMON && !unread ? CLAIM_WAS_OURS
                                                                     : CLAIM_WAS_AGENTS;
    return 0;
}

static int direct_job(struct visit *visit, struct error *err)
{
    bool claims = visit->actions & DO_CLAIM;
    if ((visit->control || claims) &&
        visit->platform->directory_create(visit->driver->directory, err) < 0)
        return -1;
    if (visit->control && visit->platform->file_replace(file_of(visit, JOB_CONTROL), visit->control,
                                                        strlen(visit->control), 0600, err) < 0)
        return -1;
    return claims ? try_claim(visit, err) : 0;
}

/* Takes whole lines only, so a torn one is read again later. Once the writer is gone, holes of NULs
 * are damage and no longer data on its way. A missing journal is empty. */
static int read_journal(struct visit *visit, struct error *err)
{
    const char *path = file_of(visit, JOB_JOURNAL);
    struct arena *arena = &visit->job.arena;
    bool gone = visit->actions & DO_READ_ALL;
    AUTO_TEXT struct text bytes = {0};
    size_t before = 0;
    bool full = false;
    do {
        before = bytes.length;
        if (visit->platform->file_read(path, visit->offset + (int64_t)before, BATCH_BYTES, &bytes,
                                       err) < 0)
            return err->kind == ERROR_NOT_FOUND ? 0 : -1;
        full = bytes.length - before == BATCH_BYTES;
    } while (full && !memchr(bytes.data + before, '\n', BATCH_BYTES) &&
             (gone || !memchr(bytes.data + before, '\0', BATCH_BYTES)));

    const char *line = text_string(&bytes);
    const char *end = line + (gone ? bytes.length : strlen(line));
    visit->findings.more = full && end == line + bytes.length;
    for (const char *newline = NULL; (newline = memchr(line, '\n', (size_t)(end - line)));
         line = newline + 1) {
        /* What follows a hole may be a whole line. */
        const char *hole = memrchr(line, '\0', (size_t)(newline - line));
        const char *start = hole ? hole + 1 : line;
        if (hole)
            APPEND(arena, &visit->events)->head.event = JOURNAL_DAMAGED;
        *APPEND(arena, &visit->events) =
            journal_event_parse(start, (size_t)(newline - start), arena);
        visit->offset += newline + 1 - line;
    }
    return 0;
}

static void look(void *data)
{
    struct visit *visit = data;
    /* A full disk must not stop the reading of what is there. */
    visit->findings.failed = visit->findings.unwritable = direct_job(visit, &visit->error) < 0;
    struct error err;
    if (read_journal(visit, &err) < 0) {
        visit->findings.failed = true;
        visit->error = err;
    }
    AUTO_TEXT struct text tail = {0};
    if (visit->actions & DO_READ_ALL)
        visit->platform->file_tail(file_of(visit, JOB_LOG), LOG_TAIL_BYTES, &tail);
    text_append_utf8(&visit->log, tail.data, tail.length);
}

/* ---- On the loop ---- */

static struct job_effects report(const struct visit *visit, enum job_event_kind kind,
                                 const struct job_row *job)
{
    return driver_feed(visit->driver,
                       (struct job_event){kind, .job = job, .error = visit->error.message,
                                          .findings = visit->findings});
}

/* Returns whether there was anything new. Most visits find nothing, and leave the campaign unread.
 */
static bool record_progress(struct visit *visit, struct campaign *campaign, struct job_row *job)
{
    struct store *store = visit->driver->engine->store;
    const struct job_life *life = &visit->driver->life;
    bool is_found = !*job->scheduler_id && *life->status.id;
    bool has_recovered = life->setback != SETBACK_NONE && !visit->findings.failed;
    if (!(is_found || has_recovered || visit->events.count) ||
        !store_campaign(store, job->campaign, campaign))
        return false;
    if (is_found) {
        job->scheduler_id = life->status.id;
        job->state = job->state == JOB_SUBMITTING ? JOB_PENDING : job->state;
    }
    if (has_recovered || (!visit->findings.failed && !job->start))
        job->reason = *life->status.reason && !job->start ? life->status.reason : NULL;
    visit->concerns_jobs = ingest_events(store, campaign, job, visit->events);
    job->journal_offset = visit->offset;
    return true;
}

static bool record(struct visit *visit, struct campaign *campaign, struct job_row *job)
{
    struct driver *driver = visit->driver;
    struct store *store = driver->engine->store;
    /* An ending need not be durable: the next job's intent will be, and makes it so. */
    if (!driver_begin(driver, STORE_RECOVERABLE, job)) {
        report(visit, EVENT_FINDINGS, &visit->job);
        return false;
    }
    bool has_news = record_progress(visit, campaign, job);
    struct job_effects effects = report(visit, EVENT_FINDINGS, job);
    if (effects.actions & DO_SETTLE) {
        effects.facts.log = text_string(&visit->log);
        if (has_news || store_campaign(store, job->campaign, campaign))
            ending_record(driver->engine, campaign, job, effects.facts);
    } else if (has_news) {
        store_save_job(store, job);
        store_save_campaign(store, campaign);
    }
    return driver_commit(driver);
}

/* Other jobs may have been waiting for it. */
static bool finished_a_build(const struct visit *visit)
{
    FOR_EACH (event, visit->events)
        if (event->head.event == JOURNAL_BUILT)
            return true;
    return false;
}

static void visit_free(struct visit *visit)
{
    job_clear(&visit->job);
    text_free(&visit->log);
    free(visit);
}

static void looked(void *data)
{
    struct visit *visit = data;
    struct driver *driver = visit->driver;
    struct engine *engine = driver->engine;
    driver_leave_lane(driver);
    AUTO_CAMPAIGN struct campaign campaign = {0};
    AUTO_JOB struct job_row job = {0};
    bool committed = record(visit, &campaign, &job);
    if (committed && !isnan(job.ended)) {
        ending_finish(driver, &campaign, &job);
    } else if (committed) {
        report(visit, EVENT_COMMIT, &job);
        if (finished_a_build(visit) || visit->concerns_jobs)
            engine_advance(engine, driver->campaign);
    }
    if (committed && visit->concerns_jobs)
        drivers_disturb(engine, &campaign);
    visit_free(visit);
}

void visit_begin(struct driver *driver)
{
    struct visit *visit = xcalloc(1, sizeof *visit);
    *visit = (struct visit){.driver = driver, .platform = driver->engine->platform};
    struct job_row *job = &visit->job;
    if (!driver_begin(driver, STORE_RECOVERABLE, job)) {
        visit_free(visit);
        return;
    }
    visit->offset = job->journal_offset;
    visit->actions = report(visit, EVENT_VISIT, job).actions;
    enum control_action action = visit->actions & DO_STOP_AGENT ? CONTROL_STOP : CONTROL_RUN;
    if (visit->actions & (DO_STOP_AGENT | DO_RENEW_CONTROL))
        visit->control =
            arena_keep(&job->arena, job_control_text(driver->engine->store, job, action));
    if (driver_commit(driver))
        driver_occupy_lane(driver, look, looked, visit);
    else
        visit_free(visit);
}
