#include "loop/ingest.h"

#include "loop/identities.h"
#include "loop/members.h"
#include "loop/misses.h"
#include "loop/updates.h"
#include "store/builds.h"
#include "store/profiles.h"
#include "store/provenance.h"
#include "store/runs.h"

#include <math.h>

struct ingest {
    struct store *store;
    struct campaign *campaign;
    struct job_row *job;
    struct arena *arena; /* for one event */
    bool *concerns_jobs;
    struct members *members;
};

static void warn_of_damage(const struct ingest *ingest)
{
    store_add_warning(ingest->store, ingest->campaign->id, WHOLE_CAMPAIGN, "damaged-journal",
                      arena_format(ingest->arena,
                                   "job %d's journal has a damaged line, which was left out; "
                                   "any run that it told of is done again",
                                   ingest->job->id));
}

/* Only if it is leased to this job. */
static bool load_configuration(const struct ingest *ingest, int position,
                               struct configuration_row *row)
{
    if (store_configuration(ingest->store, ingest->arena, ingest->campaign->id, position, row) &&
        row->job == ingest->job->id)
        return true;
    warn_of_damage(ingest);
    return false;
}

static void on_start(const struct ingest *ingest, struct start_event *start)
{
    struct campaign *campaign = ingest->campaign;
    struct job_row *job = ingest->job;
    job->start = start;
    job->state = JOB_RUNNING;
    job->started = start->at;
    job->expected_start = NAN;
    job->reason = NULL;
    /* Some sites give whole nodes, whatever is asked. */
    if (start->cores > job->cores) {
        job->cores = start->cores;
        store_set_cores(ingest->store, campaign->id, job->group, job->cores);
    }
    if (isnan(campaign->started))
        campaign->started = job->started;
    if (campaign->state == CAMPAIGN_QUEUED)
        campaign_enter(campaign, CAMPAIGN_RUNNING, NULL, start->at);
}

/* Any other event shows that the job has started, though that line was damaged. */
static void assume_start(const struct ingest *ingest, double at)
{
    struct start_event *start = arena_new(&ingest->job->arena, struct start_event);
    *start = (struct start_event){.event = JOURNAL_START, .at = at, .cores = NAN};
    on_start(ingest, start);
}

static void on_prepared(const struct ingest *ingest, const struct prepared_event *event)
{
    AUTO_FREE char *description = record_dump(program_hash, &event->hash);
    store_link_hash(ingest->store, ingest->campaign->id, event->configuration, description);
    store_add_hash(ingest->store, ingest->job, "program", event->hash.program, event->hash.sha256,
                   description);
}

static void on_fingerprint(const struct ingest *ingest, const struct fingerprint *hash)
{
    AUTO_FREE char *description = record_dump(fingerprint, hash);
    store_link_hash(ingest->store, ingest->campaign->id, WHOLE_CAMPAIGN, description);
    store_add_hash(ingest->store, ingest->job, "fingerprint", hash->path, hash->sha256,
                   description);
}

/* `end` is NULL as the build begins. */
static void on_build(const struct ingest *ingest, int id, const struct built_event *end)
{
    struct build_row build;
    int64_t campaign = ingest->campaign->id;
    if (!store_build(ingest->store, ingest->arena, campaign, id, &build) ||
        build.job != ingest->job->id) {
        warn_of_damage(ingest);
        return;
    }
    build.state = end ? BUILD_WAITING : BUILD_BUILDING;
    if (end && (end->outcome == RUN_OK || end->outcome == RUN_FAILED)) {
        build.state = end->outcome == RUN_OK ? BUILD_DONE : BUILD_FAILED;
        build.elapsed = end->elapsed;
    }
    if (end && end->outcome == RUN_FAILED) {
        build.error = end->error;
        store_give_up_build(ingest->store, campaign, end);
    }
    store_save_build(ingest->store, campaign, &build);
}

/* Whatever goes wrong with a profiled run costs only the profile. */
static void keep_profile(const struct ingest *ingest, struct configuration_row *row,
                         const struct run_event *event)
{
    const struct run *run = &event->run;
    int64_t campaign = ingest->campaign->id;
    if (run->outcome == RUN_OK &&
        !store_add_profile(ingest->store, campaign, run, event->profile, event->stacks))
        store_add_warning(ingest->store, campaign, row->position, "profile-failed",
                          "a profile in the journal was damaged, and is left out");
    if (run->outcome != RUN_OK && !progress_owes_profiles(&row->progress))
        give_up_profiles(ingest->store, campaign, row,
                         arena_format(ingest->arena, "%s (campaignctl logs %lld %lld)",
                                      run->error ? run->error : "a run failed", (long long)campaign,
                                      (long long)run->id));
}

static void on_run(const struct ingest *ingest, struct run_event event)
{
    struct job_row *job = ingest->job;
    struct run *run = &event.run;
    struct configuration_row row;
    if (!load_configuration(ingest, run->configuration, &row))
        return;
    run->job = job->id;
    /* After a damaged line the agent's numbers are ahead, and the next job's would repeat one. */
    if (run->kind == RUN_TIMED)
        run->repetition = row.progress.done + 1;
    identities_admit(ingest->store, ingest->arena, job->campaign, &row, run);
    members_admit(ingest->members, &run->metrics);
    members_learn_units(ingest->members, run, ingest->arena);
    store_add_run(ingest->store, job->campaign, run);
    configuration_count_run(&row, &event);
    if (run->kind == RUN_PROFILED)
        keep_profile(ingest, &row, &event);
    /* An open configuration can end only with its expected runs, or by failing. */
    if (row.state == PROGRESS_OPEN && (row.progress.done >= row.expected || row.progress.failures))
        judge_configuration(ingest->store, ingest->campaign, &row);
    save_configuration(ingest->store, job->campaign, &row);
    if (misses_note(ingest->store, ingest->campaign, job, &event))
        *ingest->concerns_jobs = true;
    job->suspect = run->outcome == RUN_INTERRUPTED ? row.position : -1;
    job->ok_runs += run->outcome == RUN_OK && run->kind != RUN_WARM_UP;
    job->begin = NULL;
}

static void on_unprofiled(const struct ingest *ingest, const struct unprofiled_event *event)
{
    struct configuration_row row;
    if (!load_configuration(ingest, event->configuration, &row) || row.state == PROGRESS_DONE)
        return;
    row.changed = NULL;
    give_up_profiles(ingest->store, ingest->campaign->id, &row, event->error);
    save_configuration(ingest->store, ingest->campaign->id, &row);
}

static void on_abandon(const struct ingest *ingest, const struct abandon_event *event)
{
    struct configuration_row row;
    if (!load_configuration(ingest, event->configuration, &row) || row.state == PROGRESS_DONE)
        return;
    if (event->mixed)
        identities_count_afresh(ingest->store, ingest->campaign, &row);
    row.changed = event->changed;
    give_up_configuration(ingest->store, ingest->campaign->id, &row, event->error, event->output);
    save_configuration(ingest->store, ingest->campaign->id, &row);
}

static void on_stage(const struct ingest *ingest, struct stage_rule_list rules)
{
    FOR_EACH (next, rules) {
        struct configuration_row row;
        if (!load_configuration(ingest, next->configuration, &row))
            continue;
        configuration_take_rule(&row, next->rule);
        judge_configuration(ingest->store, ingest->campaign, &row);
        save_configuration(ingest->store, ingest->campaign->id, &row);
    }
}

static void ingest_event(const struct ingest *ingest, union journal_event *event)
{
    switch (event->head.event) {
    case JOURNAL_START:
        on_start(ingest, &event->start);
        break;
    case JOURNAL_BUILDING:
        on_build(ingest, event->building.build, NULL);
        break;
    case JOURNAL_BUILT:
        on_build(ingest, event->built.build, &event->built);
        break;
    case JOURNAL_FINGERPRINT:
        on_fingerprint(ingest, &event->fingerprint.hash);
        break;
    case JOURNAL_PINNED:
        identities_add_pins(ingest->store, ingest->job, event->pinned.baseline, event->pinned.pins);
        break;
    case JOURNAL_IDENTITY:
        identities_add(ingest->store, ingest->job, event->identity.baseline, event->identity.id,
                       &event->identity.identity);
        break;
    case JOURNAL_PREPARED:
        on_prepared(ingest, &event->prepared);
        break;
    case JOURNAL_BEGIN:
        ingest->job->begin = &event->begin;
        break;
    case JOURNAL_RUN:
        on_run(ingest, event->run);
        break;
    case JOURNAL_STAGE:
        on_stage(ingest, event->stage.rules);
        break;
    case JOURNAL_WARNING:
        store_add_warning(ingest->store, ingest->campaign->id, event->warning.configuration,
                          event->warning.code, event->warning.message);
        break;
    case JOURNAL_UNPROFILED:
        on_unprofiled(ingest, &event->unprofiled);
        break;
    case JOURNAL_ABANDON:
        on_abandon(ingest, &event->abandon);
        break;
    case JOURNAL_END:
        ingest->job->end = &event->end;
        break;
    case JOURNAL_DAMAGED:
        warn_of_damage(ingest);
        break;
    case JOURNAL_UNKNOWN:
        break;
    }
}

bool ingest_events(struct store *store, struct campaign *campaign, struct job_row *job,
                   struct journal_events events)
{
    AUTO_MEMBERS struct members members = {.campaign = campaign};
    bool concerns_jobs = false;
    FOR_EACH (event, events) {
        AUTO_ARENA struct arena arena = {0};
        struct ingest ingest = {store, campaign, job, &arena, &concerns_jobs, &members};
        if (!job->start && event->head.event != JOURNAL_START &&
            event->head.event != JOURNAL_DAMAGED)
            assume_start(&ingest, event->head.at);
        ingest_event(&ingest, event);
    }
    members_save(&members, store);
    return concerns_jobs;
}

void ingest_unfinished_run(struct store *store, struct campaign *campaign, struct job_row *job)
{
    const struct begin_event *begin = job->begin;
    if (!begin)
        return;
    struct run run = {.configuration = begin->configuration,
                      .kind = begin->kind,
                      .repetition = begin->repetition,
                      .attempt = begin->attempt,
                      .outcome = RUN_INTERRUPTED,
                      .started = begin->at,
                      .stdout_part = {begin->stdout_offset, -1},
                      .stderr_part = {begin->stderr_offset, -1},
                      .error = "its job ended in the middle of it",
                      .details = BLANK(run_details)};
    AUTO_MEMBERS struct members members = {.campaign = campaign};
    on_run(&(struct ingest){store, campaign, job, &job->arena, &(bool){false}, &members},
           (struct run_event){.run = run});
    job->begin = NULL;
}
