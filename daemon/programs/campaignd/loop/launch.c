#include "loop/launch.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "core/plan/inherit.h"
#include "loop/avoid.h"
#include "loop/ending.h"
#include "loop/jobplan.h"
#include "loop/log.h"
#include "loop/queue.h"
#include "store/bridge.h" /* BRIDGE */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct launch {
    struct driver *driver;
    struct campaign campaign;
    struct job_row job;
    char *plan;
    json_object *unwanted; /* nodes: see avoid.h */
    struct strings environment;

    bool unwritable; /* so the outcome is not the scheduler's */
    enum submit_outcome outcome;
    char id[JOB_ID_SIZE];
    struct error error;
};

static void launch_free(struct launch *launch)
{
    campaign_clear(&launch->campaign);
    job_clear(&launch->job);
    free(launch->plan);
    json_object_put(launch->unwanted);
    strings_free(&launch->environment);
    free(launch);
}

/* Compute nodes see the work directory, and an upgrade does not change a copy that is named
 * after its contents. */
static char *copy_agent(const struct engine *engine, struct error *err)
{
    char hash[SHA256_HEX_SIZE];
    if (file_sha256(engine->agent, hash, err) < 0)
        return NULL;
    AUTO_FREE char *folder = path_join(engine->work_directory, "agents");
    AUTO_FREE char *path = xformat("%s/campaign-agent-%.16s", folder, hash);
    AUTO_TEXT struct text program = {0};
    if (access(path, X_OK) < 0 && (directory_create(folder, err) < 0 ||
                                   file_read(engine->agent, 0, SIZE_MAX, &program, err) < 0 ||
                                   file_replace(path, program.data, program.length, 0700, err) < 0))
        return NULL;
    return xstrdup(path);
}

static int write_job_file(const char *directory, const char *name, const char *text,
                          struct error *err)
{
    AUTO_FREE char *path = path_join(directory, name);
    return file_replace(path, text, strlen(text), 0600, err);
}

static int write_control(const char *directory, struct error *err)
{
    return write_job_file(directory, JOB_CONTROL, "{\"action\":\"run\"}", err);
}

static void submit(void *data)
{
    struct launch *launch = data;
    const char *directory = launch->driver->directory;
    struct error *err = &launch->error;
    AUTO_FREE char *agent = copy_agent(launch->driver->engine, err);
    launch->unwritable = !agent || directory_create(directory, err) < 0 ||
                         write_job_file(directory, JOB_PLAN, launch->plan, err) < 0 ||
                         write_control(directory, err) < 0;
    if (launch->unwritable)
        return;
    avoid_nodes(launch->driver->scheduler, launch->job.request_json, launch->unwanted);
    AUTO_FREE char *name = xformat("%s-%lld.%d", launch->campaign.experiment,
                                   (long long)launch->campaign.id, launch->job.id);
    AUTO_ARENA struct arena arena = {0};
    struct resource_request typed; /* BRIDGE */
    record_decode(resource_request, &typed, launch->job.request_json, &arena, err);
    struct job_launch job = {
        .key = launch->job.key,
        .name = name,
        .directory = directory,
        .agent = agent,
        .request = &typed,
        .environment = launch->environment.count ? launch->environment.items : (char *[]){NULL},
    };
    launch->outcome =
        launch->driver->scheduler->daemon->submit(launch->driver->scheduler, &job, launch->id, err);
    /* A scheduler writes files too, and the disk may have had just enough room for ours. */
    launch->unwritable = (launch->outcome == SUBMIT_REFUSED || launch->outcome == SUBMIT_LATER) &&
                         write_control(directory, err) < 0;
}

/* For a job that the scheduler is known not to have. */
static void abandon(struct driver *driver, const char *refusal)
{
    struct store *store = driver->engine->store;
    struct error err;
    AUTO_CAMPAIGN struct campaign campaign = {0};
    AUTO_JOB struct job_row job = {0};
    store_begin(store, STORE_DURABLE);
    if (store_campaign(store, driver->campaign, &campaign) &&
        store_job(store, driver->campaign, driver->job, &job)) {
        struct job_facts facts = {.refusal = refusal, .withdrawn = true};
        ending_record(store, &campaign, &job, facts, NULL);
    }
    if (store_commit(store, &err) < 0) {
        driver_stumble(driver, &err);
        return;
    }
    ending_log(&job);
    driver_finish(driver);
}

/* Only for show, so a failure changes nothing. */
static void record_request(const struct launch *launch)
{
    struct store *store = launch->driver->engine->store;
    struct error ignored;
    AUTO_JOB struct job_row job = {0};
    store_begin(store, STORE_RECOVERABLE);
    if (store_job(store, launch->job.campaign, launch->job.id, &job)) {
        job.request.exclude = field_text(launch->job.request_json, "exclude");
        store_save_job(store, &job);
    }
    store_commit(store, &ignored);
}

static void submitted(void *data)
{
    struct launch *launch = data;
    struct driver *driver = launch->driver;
    lane_leave(driver);
    if (launch->unwritable || launch->outcome == SUBMIT_LATER) {
        (launch->unwritable ? driver_stumble : driver_defer)(driver, &launch->error);
        if (driver->control_stale)
            driver_wake(driver, 0);
    } else if (launch->outcome == SUBMIT_REFUSED) {
        abandon(driver, launch->error.message);
    } else {
        /* The first visit records the id. */
        if (launch->outcome == SUBMIT_ACCEPTED)
            memcpy(driver->status.id, launch->id, sizeof launch->id);
        else
            driver->unanswered = xformat("its submission was lost: %s", launch->error.message);
        log_line(launch->outcome == SUBMIT_ACCEPTED ? LOG_INFO : LOG_WARNING,
                 "campaign %lld: job %d sent to %s: %s", (long long)driver->campaign, driver->job,
                 driver->scheduler->name,
                 launch->outcome == SUBMIT_ACCEPTED ? launch->id : launch->error.message);
        if (list_length(launch->unwanted))
            record_request(launch);
        driver_submitted(driver);
        queue_watch(driver, &launch->job);
    }
    launch_free(launch);
}

static void prepare(struct launch *launch)
{
    const struct driver *driver = launch->driver;
    struct store *store = driver->engine->store;
    if (!store_campaign(store, driver->campaign, &launch->campaign))
        return;
    struct inheritance inheritance = store_inheritance(store, &launch->job.arena, driver->campaign);
    inherit_environment(inheritance.environment, &launch->environment);
    launch->unwanted = avoid_list(store, &launch->campaign, &launch->job);
    launch->plan = job_plan_text(driver->engine, &launch->campaign, &launch->job, &inheritance);
}

void launch_begin(struct driver *driver)
{
    struct store *store = driver->engine->store;
    struct launch *launch = xcalloc(1, sizeof *launch);
    launch->driver = driver;
    store_begin(store, STORE_RECOVERABLE);
    if (store_job(store, driver->campaign, driver->job, &launch->job) &&
        launch->job.stop == STOP_NONE && driver->has_turn)
        prepare(launch);
    if (store_commit(store, &launch->error) < 0) {
        driver_stumble(driver, &launch->error);
    } else if (launch->job.stop != STOP_NONE) {
        abandon(driver, NULL);
    } else {
        driver->control_stale = false;
        if (launch->plan) {
            lane_occupy(driver, submit, submitted, launch);
            return;
        }
    }
    launch_free(launch);
}
