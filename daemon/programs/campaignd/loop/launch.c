/* launch.c - write a planned job's files and hand it to its scheduler.
 * The job's row and key are committed before the scheduler hears of it, so a crash or a lost
 * reply leaves a job to look up by its key. A job that may have been accepted is never sent
 * again: it is found, or its claim is taken and its work goes to a new one. */
#include "loop/driver.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "core/plan/inherit.h"
#include "loop/ending.h"
#include "loop/jobplan.h"
#include "loop/slow_nodes.h"
#include "store/configurations.h"

#include <stdlib.h>
#include <string.h>

struct job_submission {
    struct driver *driver;
    struct job_row job; /* its arena holds the rest */
    const char *name, *plan;
    struct texts unwanted; /* nodes: see avoid_list */
    struct strings environment;

    bool unwritable;
    enum submit_outcome outcome;
    char id[JOB_ID_SIZE];
    struct error error;
};

static void submission_free(struct job_submission *submission)
{
    job_clear(&submission->job);
    strings_free(&submission->environment);
    free(submission);
}

/* ---- Nodes to avoid: slow ones, and those that a spread has used already ---- */

static bool is_spread(struct store *store, const struct job_row *job)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_leased_configurations(store, job->campaign, job->id);
    for (size_t i = 0; i < rows.count; i++)
        if (rows.items[i].state == PROGRESS_OPEN && rule_allocations(rows.items[i].rule) > 1)
            return true;
    return false;
}

/* Without the empty ones. NULL if none is left. */
static const char *joined(struct arena *arena, const char *first, const char *const *more,
                          size_t count)
{
    struct text text = {0};
    if (first && *first)
        text_append(&text, first);
    for (size_t i = 0; i < count; i++)
        if (more[i])
            text_printf(&text, "%s%s", text.length ? "," : "", more[i]);
    return arena_keep(arena, text.data);
}

/* Within a transaction: lists of nodes, each joined with commas, those first that matter most. */
static struct texts avoid_list(struct store *store, struct arena *arena,
                               const struct campaign *campaign, const struct job_row *job)
{
    struct texts unwanted = {0};
    struct slow_node_list slow = {0};
    if (campaign->settings.avoid_slow_nodes)
        slow = find_slow_nodes(store, arena, campaign);
    FOR_EACH (node, slow)
        *APPEND(arena, &unwanted) = node->node;
    struct start_event_list used = store_starts(store, arena, campaign->id, job->group);
    if (used.count && is_spread(store, job))
        FOR_EACH (start, used)
            *APPEND(arena, &unwanted) = joined(arena, NULL, start->nodes.items, start->nodes.count);
    return unwanted;
}

/* Beside the loop: excludes as many of those lists as leave the job enough working nodes. */
static void avoid_nodes(const struct scheduler *scheduler, struct job_row *job,
                        struct texts unwanted)
{
    struct resource_request trial = job->request;
    trial.working_nodes_only = true;
    /* Each trial is a question to the controller: all at first, and then by halves. */
    size_t fits = 0;
    size_t too_many = unwanted.count + 1;
    for (size_t count = too_many - 1; count > fits; count = (fits + too_many) / 2) {
        struct error err;
        trial.exclude = joined(&job->arena, job->request.exclude, unwanted.items, count);
        if (!scheduler->planner->check || scheduler->planner->check(scheduler, &trial, &err) == 0)
            fits = count;
        else if (err.kind == ERROR_INVALID)
            too_many = count;
        else
            break;
    }
    if (fits)
        job->request.exclude = joined(&job->arena, job->request.exclude, unwanted.items, fits);
}

/* ---- Beside the loop ---- */

static int write_file(struct job_submission *submission, const char *name, const char *text)
{
    AUTO_FREE char *path = path_join(submission->driver->directory, name);
    return submission->driver->engine->platform->file_replace(path, text, strlen(text), 0600,
                                                              &submission->error);
}

static int write_control(struct job_submission *submission)
{
    return write_file(submission, JOB_CONTROL, "{\"action\":\"run\"}");
}

static void submit(void *data)
{
    struct job_submission *submission = data;
    const struct engine *engine = submission->driver->engine;
    const struct scheduler *scheduler = submission->driver->queue->scheduler;
    const char *directory = submission->driver->directory;
    struct error *err = &submission->error;
    AUTO_FREE char *agent =
        engine->platform->copy_agent(engine->agent, engine->work_directory, err);
    submission->unwritable = !agent || engine->platform->directory_create(directory, err) < 0 ||
                             write_file(submission, JOB_PLAN, submission->plan) < 0 ||
                             write_control(submission) < 0;
    if (submission->unwritable)
        return;
    avoid_nodes(scheduler, &submission->job, submission->unwanted);
    struct job_launch launch = {
        .key = submission->job.key,
        .name = submission->name,
        .directory = directory,
        .agent = agent,
        .request = &submission->job.request,
        .environment =
            submission->environment.count ? submission->environment.items : (char *[]){NULL},
    };
    submission->outcome = scheduler->daemon->submit(scheduler, &launch, submission->id, err);
    /* A scheduler writes files too, and the disk may have had just enough room for ours. */
    submission->unwritable =
        (submission->outcome == SUBMIT_REFUSED || submission->outcome == SUBMIT_LATER) &&
        write_control(submission) < 0;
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
    struct job_submission *submission = data;
    struct driver *driver = submission->driver;
    bool accepted = submission->outcome == SUBMIT_ACCEPTED;
    driver_leave_lane(driver);
    struct job_effects effects = driver_feed(
        driver, (struct job_event){
                    EVENT_SUBMISSION, .error = submission->error.message,
                    .submission = {submission->unwritable, submission->outcome, submission->id}});
    if (effects.actions & DO_SETTLE) {
        settle(driver, effects.facts);
    } else if (!job_is_unsubmitted(&driver->life)) {
        /* The first visit records the id. */
        driver->engine->platform->log(
            accepted ? LOG_INFO : LOG_WARNING, "campaign %lld: job %d sent to %s: %s",
            (long long)driver->campaign, driver->job, driver->queue->scheduler->name,
            accepted ? submission->id : submission->error.message);
        if (submission->unwanted.count)
            record_request(driver->engine, &submission->job);
    }
    submission_free(submission);
}

static void prepare(struct job_submission *submission)
{
    const struct engine *engine = submission->driver->engine;
    struct job_row *job = &submission->job;
    AUTO_CAMPAIGN struct campaign campaign = {0};
    if (!store_campaign(engine->store, job->campaign, &campaign))
        return;
    struct inheritance inheritance = store_inheritance(engine->store, &campaign.arena, campaign.id);
    inherit_environment(inheritance.environment, &submission->environment);
    submission->name = arena_format(&job->arena, "%s-%lld.%d", campaign.experiment,
                                    (long long)campaign.id, job->id);
    submission->unwanted = avoid_list(engine->store, &job->arena, &campaign, job);
    submission->plan = arena_keep(&job->arena, job_plan_text(engine, &campaign, job, &inheritance));
}

void launch_begin(struct driver *driver)
{
    struct job_submission *submission = xcalloc(1, sizeof *submission);
    submission->driver = driver;
    if (!driver_begin(driver, STORE_RECOVERABLE, &submission->job)) {
        submission_free(submission);
        return;
    }
    struct job_effects effects =
        driver_feed(driver, (struct job_event){EVENT_LAUNCH, .job = &submission->job});
    if (effects.actions & DO_SUBMIT)
        prepare(submission);
    bool committed = driver_commit(driver);
    if (committed && submission->plan) {
        driver_occupy_lane(driver, submit, submitted, submission);
        return;
    }
    if (committed && effects.actions & DO_SETTLE)
        settle(driver, effects.facts);
    submission_free(submission);
}
