/* launch.c - write a planned job's files and hand it to its scheduler.
 * The job's row and key are committed before the scheduler hears of it, so a crash or a lost
 * reply leaves a job to look up by its key. A job that may have been accepted is never sent
 * again: it is found, or its claim is taken and its work goes to a new one. */
#include "loop/driver.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "core/plan/inherit.h"
#include "loop/avoid.h"
#include "loop/ending.h"
#include "loop/jobplan.h"

#include <stdlib.h>
#include <string.h>

struct handover {
    struct driver *driver;
    struct job_row job; /* its arena holds the rest */
    const char *name, *plan;
    struct texts unwanted; /* nodes: see avoid.h */
    struct strings environment;

    bool unwritable;
    enum submit_outcome outcome;
    char id[JOB_ID_SIZE];
    struct error error;
};

static void handover_free(struct handover *handover)
{
    job_clear(&handover->job);
    strings_free(&handover->environment);
    free(handover);
}

/* ---- Beside the loop ---- */

static int write_file(struct handover *handover, const char *name, const char *text)
{
    AUTO_FREE char *path = path_join(handover->driver->directory, name);
    return handover->driver->engine->platform->file_replace(path, text, strlen(text), 0600,
                                                            &handover->error);
}

static int write_control(struct handover *handover)
{
    return write_file(handover, JOB_CONTROL, "{\"action\":\"run\"}");
}

static void submit(void *data)
{
    struct handover *handover = data;
    const struct engine *engine = handover->driver->engine;
    const struct scheduler *scheduler = handover->driver->queue->scheduler;
    const char *directory = handover->driver->directory;
    struct error *err = &handover->error;
    AUTO_FREE char *agent =
        engine->platform->copy_agent(engine->agent, engine->work_directory, err);
    handover->unwritable = !agent || engine->platform->directory_create(directory, err) < 0 ||
                           write_file(handover, JOB_PLAN, handover->plan) < 0 ||
                           write_control(handover) < 0;
    if (handover->unwritable)
        return;
    avoid_nodes(scheduler, &handover->job, handover->unwanted);
    struct job_launch launch = {
        .key = handover->job.key,
        .name = handover->name,
        .directory = directory,
        .agent = agent,
        .request = &handover->job.request,
        .environment = handover->environment.count ? handover->environment.items : (char *[]){NULL},
    };
    handover->outcome = scheduler->daemon->submit(scheduler, &launch, handover->id, err);
    /* A scheduler writes files too, and the disk may have had just enough room for ours. */
    handover->unwritable =
        (handover->outcome == SUBMIT_REFUSED || handover->outcome == SUBMIT_LATER) &&
        write_control(handover) < 0;
}

/* ---- On the loop ---- */

static void settle(struct driver *driver, struct job_facts facts)
{
    AUTO_CAMPAIGN struct campaign campaign = {0};
    AUTO_JOB struct job_row job = {0};
    if (!driver_begin(driver, STORE_DURABLE, &job))
        return;
    if (store_campaign(driver->engine->store, driver->campaign, &campaign))
        ending_record(driver->engine, &campaign, &job, facts);
    if (driver_commit(driver))
        ending_finish(driver, &campaign, &job);
}

/* Only for show, so a failure changes nothing. */
static void record_request(const struct engine *engine, const struct job_row *sent)
{
    struct error ignored;
    AUTO_JOB struct job_row job = {0};
    engine->platform->begin(engine->store, STORE_RECOVERABLE);
    if (store_job(engine->store, sent->campaign, sent->id, &job)) {
        job.request.exclude = sent->request.exclude;
        store_save_job(engine->store, &job);
    }
    engine->platform->commit(engine->store, &ignored);
}

static void submitted(void *data)
{
    struct handover *handover = data;
    struct driver *driver = handover->driver;
    bool accepted = handover->outcome == SUBMIT_ACCEPTED;
    driver_leave_lane(driver);
    struct job_effects effects = driver_feed(
        driver,
        (struct job_event){EVENT_SUBMISSION, .error = handover->error.message,
                           .submission = {handover->unwritable, handover->outcome, handover->id}});
    if (effects.actions & DO_SETTLE) {
        settle(driver, effects.facts);
    } else if (!job_is_unsubmitted(&driver->life)) {
        /* The first visit records the id. */
        driver->engine->platform->log(
            accepted ? LOG_INFO : LOG_WARNING, "campaign %lld: job %d sent to %s: %s",
            (long long)driver->campaign, driver->job, driver->queue->scheduler->name,
            accepted ? handover->id : handover->error.message);
        if (handover->unwanted.count)
            record_request(driver->engine, &handover->job);
    }
    handover_free(handover);
}

static void prepare(struct handover *handover)
{
    const struct engine *engine = handover->driver->engine;
    struct job_row *job = &handover->job;
    AUTO_CAMPAIGN struct campaign campaign = {0};
    if (!store_campaign(engine->store, job->campaign, &campaign))
        return;
    struct inheritance inheritance = store_inheritance(engine->store, &campaign.arena, campaign.id);
    inherit_environment(inheritance.environment, &handover->environment);
    handover->name = arena_format(&job->arena, "%s-%lld.%d", campaign.experiment,
                                  (long long)campaign.id, job->id);
    handover->unwanted = avoid_list(engine->store, &job->arena, &campaign, job);
    handover->plan = arena_keep(&job->arena, job_plan_text(engine, &campaign, job, &inheritance));
}

void launch_begin(struct driver *driver)
{
    struct handover *handover = xcalloc(1, sizeof *handover);
    handover->driver = driver;
    if (!driver_begin(driver, STORE_RECOVERABLE, &handover->job)) {
        handover_free(handover);
        return;
    }
    struct job_effects effects =
        driver_feed(driver, (struct job_event){EVENT_LAUNCH, .job = &handover->job});
    if (effects.actions & DO_SUBMIT)
        prepare(handover);
    bool committed = driver_commit(driver);
    if (committed && handover->plan) {
        driver_occupy_lane(driver, submit, submitted, handover);
        return;
    }
    if (committed && effects.actions & DO_SETTLE)
        settle(driver, effects.facts);
    handover_free(handover);
}
