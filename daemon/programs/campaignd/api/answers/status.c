#include "api/answers/status.h"

#include "campaign/clock.h"
#include "core/goals/goal.h"
#include "loop/engine.h"
#include "loop/misses.h"
#include "store/builds.h"
#include "store/jobs.h"
#include "store/profiles.h"
#include "store/runs.h"

#include <math.h>
#include <microhttpd.h>

static const char *configuration_called(struct request *request, struct arena *arena, int position)
{
    return arena_keep(arena,
                      store_configuration_name(request->store, request->campaign.id, position));
}

struct run_reply run_reply_of(struct request *request, struct arena *arena, const struct run *run)
{
    const struct run_details *details = &run->details;
    struct run_reply reply = {
        .id = run->id,
        .configuration = configuration_called(request, arena, run->configuration),
        .kind = run->kind,
        .repetition = run->repetition,
        .attempt = run->attempt,
        .outcome = run->outcome,
        .job = run->job,
        .started = run->started,
        .metrics = run->metrics,
        .error = run->error,
        .identity = run->identity,
        .apart =
            run->id <= store_apart_until(request->store, request->campaign.id, run->configuration),
        .command = details->command,
        .exit_status = details->exit_status,
        .signal = details->signal,
        .nodes = details->nodes,
        .ranks = details->ranks,
        .cpu_masks = details->cpu_masks,
        .directory = details->directory,
        .context_switches = details->context_switches,
        .page_faults = details->page_faults,
    };
    reply.exclusion = reply.apart
                          ? arena_new(arena, struct run_exclusion)
                          : store_exclusion(request->store, arena, request->campaign.id, run);
    /* So that whatever leaves out excluded runs leaves out these too. */
    if (reply.apart)
        *reply.exclusion =
            (struct run_exclusion){"its files have changed since", run->started, NAN};
    reply.excluded = reply.exclusion && isnan(reply.exclusion->lifted);
    return reply;
}

bool describe_job(struct request *request, struct arena *arena, int id, struct job_reply *reply)
{
    const struct campaign *campaign = &request->campaign;
    AUTO_JOB struct job_row job = {0};
    if (!store_job(request->store, campaign->id, id, &job))
        return false;
    struct start_event start = job.start ? *job.start : BLANK(start_event);
    struct current_run current = {0};
    if (job.begin)
        current =
            (struct current_run){configuration_called(request, arena, job.begin->configuration),
                                 job.begin->kind, job.begin->repetition, job.begin->at};
    AUTO_FREE char *directory = job_directory(campaign->directory, id);
    *reply = (struct job_reply){
        .id = id,
        .state = job.state,
        .reason = job.reason,
        .scheduler_id = job.scheduler_id && *job.scheduler_id ? job.scheduler_id : NULL,
        .request = job.request,
        .cores = job.cores,
        .created = job.created,
        .started = job.started,
        .ended = job.ended,
        .expected_start = job.expected_start,
        .directory = directory,
        .current = job.begin ? &current : NULL,
        .host = start.host,
        .nodes = start.nodes,
        .cpu_model = start.cpu_model,
        .kernel = start.kernel,
        .governor = start.governor,
    };
    record_keep(job_reply, reply, arena);
    reply->programs = store_programs(request->store, arena, campaign->id, id);
    reply->fingerprints = store_fingerprints(request->store, arena, campaign->id, id);
    return true;
}

/* Why a campaign that is meant to run does not, or NULL if it does. */
static const char *waiting_reason(struct request *request, struct arena *arena,
                                  const struct campaign *campaign)
{
    const char *reason = NULL;
    bool any = false;
    for (int id = 0; (id = store_next_active_job(request->store, campaign->id, id)); any = true) {
        AUTO_JOB struct job_row job = {0};
        store_job(request->store, campaign->id, id, &job);
        if (job.state == JOB_RUNNING && !job.reason)
            return NULL;
        if (!reason && job.reason)
            reason = arena_format(arena, "job %d is waiting: %s", id, job.reason);
    }
    int64_t occupant = any ? 0 : engine_occupant(request->engine, campaign->scheduler);
    return occupant
               ? arena_format(arena, "local jobs run one at a time, and campaign %lld has its turn",
                              (long long)occupant)
               : reason;
}

static struct core_hours cost_of(struct store *store, const struct campaign *campaign,
                                 struct totals totals)
{
    double used = store_spending(store, campaign->id, clock_now()).used / 3600;
    double budget = campaign->settings.budget;
    double expected =
        campaign_has_ended(campaign->state) ? used : used + totals.core_seconds_left / 3600;
    return (struct core_hours){used, expected > budget ? fmax(budget, used) : expected, budget};
}

/* The rules of a goal reach only to the end of its current stage. */
static int64_t most_runs(struct store *store, const struct campaign *campaign, struct totals totals)
{
    enum goal_kind goal = campaign->settings.goal.kind;
    int64_t races = totals.configurations - campaign->settings.goal.challengers;
    if (goal == GOAL_NONE || totals.winners >= races || campaign_has_ended(campaign->state))
        return totals.max;
    AUTO_ARENA struct arena arena = {0};
    const struct spec *spec = store_spec(store, &arena, campaign->id, 0);
    int64_t most = totals.configurations * goal_most_runs(goals[goal], 0) +
                   races * (spec ? spec->afresh.runs : 0);
    return most > totals.max ? most : totals.max;
}

static struct campaign_progress progress_of(struct store *store, const struct campaign *campaign,
                                            struct totals totals)
{
    double in_parallel = totals.seconds_left / fmax(campaign->settings.max_jobs, 1);
    bool known = !isnan(totals.seconds_left) && !campaign_has_ended(campaign->state);
    struct profile_totals profiles = store_profile_totals(store, campaign->id);
    return (struct campaign_progress){
        .done = totals.done,
        .expected = totals.expected,
        .max = most_runs(store, campaign, totals),
        .failed = totals.failed,
        .profiled = {profiles.done, profiles.expected},
        .time_left = known ? round(fmax(in_parallel, totals.longest_group_left) * 10) / 10 : NAN,
    };
}

struct campaign_summary campaign_summary(struct request *request, struct arena *arena,
                                         const struct campaign *campaign)
{
    bool going = campaign->state < CAMPAIGN_PAUSED;
    const char *waiting = going || store_next_active_job(request->store, campaign->id, 0)
                              ? arena_keep(arena, trouble_describe(request->engine, campaign->id))
                              : NULL;
    if (going && !waiting)
        waiting = arena_keep(arena, misses_explain(request->store, campaign, false));
    if (going && !waiting)
        waiting = waiting_reason(request, arena, campaign);
    if (going && !waiting)
        waiting = arena_keep(arena, locks_describe_wait(&request->engine->locks, campaign->id));
    struct totals totals = store_totals(request->store, campaign->id);
    return (struct campaign_summary){
        .id = campaign->id,
        .experiment = campaign->experiment,
        .revision = campaign->revision,
        .state = campaign->state,
        .reason = waiting ? waiting : campaign->reason,
        .scheduler = campaign->scheduler,
        .tags = store_tags(request->store, arena, campaign->id),
        .generation = campaign->generation,
        .seed = campaign->seed,
        .created = campaign->created,
        .started = campaign->started,
        .ended = campaign->ended,
        .directory = campaign->directory,
        .goal = campaign->settings.goal.kind,
        .progress = progress_of(request->store, campaign, totals),
        .core_hours = cost_of(request->store, campaign, totals),
    };
}

static enum configuration_state state_of(struct request *request,
                                         const struct configuration_row *row)
{
    if (!progress_needs_runs(row->state))
        return row->state == PROGRESS_DONE ? CONFIGURATION_DONE : CONFIGURATION_FAILED;
    if (request->campaign.state == CAMPAIGN_CANCELLED)
        return CONFIGURATION_CANCELLED;
    return row->job && store_job_is_running(request->store, request->campaign.id, row->job)
               ? CONFIGURATION_RUNNING
               : CONFIGURATION_WAITING;
}

struct configuration_status configuration_status(struct request *request,
                                                 const struct configuration_row *row)
{
    return (struct configuration_status){state_of(request, row),
                                         {row->progress.done, row->failed_runs},
                                         row->error,
                                         row->error_output,
                                         row->failed_run};
}

struct warning_list lasting_warnings(struct request *request, struct arena *arena,
                                     int configuration)
{
    static const char *const passing[] = {"mode", "profiler-not-here", "sbatch-fallback",
                                          "shared-file"};
    struct warning_list warnings =
        store_warnings(request->store, arena, request->campaign.id, configuration);
    size_t kept = 0;
    FOR_EACH (warning, warnings)
        if (string_index(warning->code, passing, COUNT_OF(passing)) < 0)
            warnings.items[kept++] = *warning;
    warnings.count = kept;
    return warnings;
}

struct status_entries {
    struct request *request;
    const struct configuration_row *rows;
    struct build_row_list builds;
};

static bool fill_entry(void *context, size_t index, struct arena *arena, void *entry)
{
    (void)arena;
    const struct status_entries *entries = context;
    const struct configuration_row *row = &entries->rows[index];
    bool unbuilt = row->build > 0 && (size_t)row->build <= entries->builds.count &&
                   entries->builds.items[row->build - 1].state == BUILD_FAILED;
    *(struct status_entry *)entry = (struct status_entry){
        .name = row->name,
        .status = configuration_status(entries->request, row),
        .expected = row->expected,
        .failed_build = unbuilt ? row->build : 0,
    };
    return true;
}

int reply_status_as(struct request *request, unsigned code)
{
    struct store *store = request->store;
    int64_t id = request->campaign.id;
    AUTO_ARENA struct arena arena = {0};
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, id);
    struct status_entries entries = {request, rows.items, store_builds(store, &arena, id)};
    struct campaign_status status = {
        .summary = campaign_summary(request, &arena, &request->campaign),
        .warnings = store_warnings(store, &arena, id, EVERY_CONFIGURATION),
        .rereads = request->campaign.settings.rereads,
        .builds = entries.builds,
        .configurations = {.count = rows.count, .fill = fill_entry, .context = &entries},
    };
    for (int job = 0; (job = store_next_active_job(store, id, job));)
        describe_job(request, &arena, job, APPEND(&arena, &status.jobs));
    return reply_record(request, code, campaign_status, &status);
}

int reply_status(struct request *request, struct error *err)
{
    (void)err;
    return reply_status_as(request, MHD_HTTP_OK);
}
