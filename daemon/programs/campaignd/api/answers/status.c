#include "api/answers/status.h"

#include "campaign/clock.h"
#include "core/decisions/contest.h"
#include "loop/trouble.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/builds.h"
#include "store/jobs.h"
#include "store/profiles.h"

#include <math.h>
#include <stdlib.h>

static json_object *current_run(struct store *store, const struct job_row *job)
{
    if (!job->begin_event)
        return NULL;
    json_object *current = json_object_new_object();
    AUTO_FREE char *name = store_configuration_name(
        store, job->campaign, (int)field_int(job->begin_event, "configuration", -1));
    put_text(current, "configuration", name);
    put_from(current, "kind", job->begin_event);
    put_from(current, "repetition", job->begin_event);
    put_number(current, "started", field_number(job->begin_event, "at"));
    return current;
}

json_object *job_view(struct store *store, const struct campaign *campaign, int id)
{
    static const char *const recorded[] = {"host", "nodes", "cpu_model", "kernel", "governor"};
    AUTO_JOB struct job_row job = {0};
    if (!store_job(store, campaign->id, id, &job))
        return NULL;
    AUTO_FREE char *directory = job_directory(campaign->directory, id);
    json_object *view = json_object_new_object();
    put_int(view, "id", id);
    put_text(view, "state", job_state_names[job.state]);
    put_text(view, "reason", job.reason);
    put_text(view, "scheduler_id", *job.scheduler_id ? job.scheduler_id : NULL);
    put(view, "request", json_object_get(job.request_json));
    put_number(view, "cores", job.cores);
    put_number(view, "created", job.created);
    put_number(view, "started", job.started);
    put_number(view, "ended", job.ended);
    put_number(view, "expected_start", job.expected_start);
    put_text(view, "directory", directory);
    put(view, "current", current_run(store, &job));
    for (size_t i = 0; i < COUNT_OF(recorded); i++)
        put_from(view, recorded[i], job.start_event);
    put(view, "programs", json_store_hashes(store, campaign->id, id, "program"));
    put(view, "fingerprints", json_store_hashes(store, campaign->id, id, "fingerprint"));
    return view;
}

/* Why a campaign that is meant to run does not, or NULL if it does. */
static char *waiting_reason(struct request *request, const struct campaign *campaign)
{
    char *reason = NULL;
    bool any = false;
    for (int id = 0; (id = store_next_active_job(request->store, campaign->id, id)); any = true) {
        AUTO_JOB struct job_row job = {0};
        store_job(request->store, campaign->id, id, &job);
        if (job.state == JOB_RUNNING && !job.reason) {
            free(reason);
            return NULL;
        }
        if (!reason && job.reason)
            reason = xformat("job %d is waiting: %s", id, job.reason);
    }
    int64_t occupant = any ? 0 : engine_occupant(request->engine, campaign->scheduler);
    return occupant ? xformat("local jobs run one at a time, and campaign %lld has its turn",
                              (long long)occupant)
                    : reason;
}

static json_object *cost_view(struct store *store, const struct campaign *campaign,
                              struct totals totals)
{
    double used = store_spending(store, campaign->id, clock_now()).used / 3600;
    double budget = field_number(campaign->settings_json, "budget");
    double expected =
        campaign_has_ended(campaign->state) ? used : used + totals.core_seconds_left / 3600;
    json_object *cost = json_object_new_object();
    put_number(cost, "used", used);
    put_number(cost, "expected", expected > budget ? fmax(budget, used) : expected);
    put_number(cost, "budget", budget);
    return cost;
}

/* The rules of a goal reach only to the end of its current stage. */
static int64_t most_runs(struct store *store, const struct campaign *campaign, struct totals totals)
{
    enum goal_kind goal = contest_from_json(campaign->settings_json).goal;
    if (goal == GOAL_NONE || totals.winners || campaign_has_ended(campaign->state))
        return totals.max;
    AUTO_JSON json_object *spec = json_store_spec(store, campaign->id, 0);
    int64_t most = totals.configurations * contest_most_runs(goal, 0) +
                   rule_from_json(field(spec, "afresh")).runs;
    return most > totals.max ? most : totals.max;
}

static json_object *progress_view(struct store *store, const struct campaign *campaign,
                                  struct totals totals)
{
    double in_parallel =
        totals.seconds_left / (double)field_int(campaign->settings_json, "max_jobs", 1);
    bool known = !isnan(totals.seconds_left) && !campaign_has_ended(campaign->state);
    json_object *progress = json_object_new_object();
    put_int(progress, "done", totals.done);
    put_int(progress, "expected", totals.expected);
    put_int(progress, "max", most_runs(store, campaign, totals));
    put_int(progress, "failed", totals.failed);
    struct profile_totals profiles = store_profile_totals(store, campaign->id);
    json_object *profiled = put(progress, "profiled", json_object_new_object());
    put_int(profiled, "done", profiles.done);
    put_int(profiled, "expected", profiles.expected);
    put_number(progress, "time_left",
               known ? round(fmax(in_parallel, totals.longest_group_left) * 10) / 10 : NAN);
    return progress;
}

json_object *summary_of(struct request *request, const struct campaign *campaign)
{
    bool going = campaign->state < CAMPAIGN_PAUSED;
    AUTO_FREE char *waiting = going || store_next_active_job(request->store, campaign->id, 0)
                                  ? trouble_describe(request->engine, campaign->id)
                                  : NULL;
    if (going && !waiting)
        waiting = waiting_reason(request, campaign);
    if (going && !waiting)
        waiting = locks_describe_wait(&request->engine->locks, campaign->id);
    json_object *view = json_object_new_object();
    put_int(view, "id", campaign->id);
    put_text(view, "experiment", campaign->experiment);
    put_int(view, "revision", campaign->revision);
    put_text(view, "state", campaign_state_names[campaign->state]);
    put_text(view, "reason", waiting ? waiting : campaign->reason);
    put_text(view, "scheduler", campaign->scheduler);
    put(view, "tags", json_store_tags(request->store, campaign->id));
    put_int(view, "generation", campaign->generation);
    put_int(view, "seed", campaign->seed);
    put_number(view, "created", campaign->created);
    put_number(view, "started", campaign->started);
    put_number(view, "ended", campaign->ended);
    put_text(view, "directory", campaign->directory);
    struct totals totals = store_totals(request->store, campaign->id);
    put_from(view, "goal", campaign->settings_json);
    put(view, "progress", progress_view(request->store, campaign, totals));
    put(view, "core_hours", cost_view(request->store, campaign, totals));
    return view;
}

void put_configuration_state(json_object *entry, struct request *request,
                             const struct configuration_row *row)
{
    const char *state = row->state == PROGRESS_DONE ? "done" : "failed";
    if (progress_needs_runs(row->state)) {
        bool running =
            row->job && store_job_is_running(request->store, request->campaign.id, row->job);
        bool cancelled = request->campaign.state == CAMPAIGN_CANCELLED;
        state = cancelled ? "cancelled" : running ? "running" : "waiting";
    }
    put_text(entry, "state", state);
    json_object *runs = put(entry, "runs", json_object_new_object());
    put_int(runs, "ok", row->progress.done);
    put_int(runs, "failed", row->failed_runs);
    put_text(entry, "error", row->error);
}

json_object *lasting_warnings(struct request *request, int configuration)
{
    static const char *const passing[] = {"mode", "profiler-not-here", "sbatch-fallback",
                                          "shared-file"};
    AUTO_JSON json_object *all =
        json_store_warnings(request->store, request->campaign.id, configuration);
    json_object *lasting = json_object_new_array();
    for (size_t i = 0; i < list_length(all); i++)
        if (string_index(field_text(list_item(all, i), "code"), passing, COUNT_OF(passing)) < 0)
            list_add(lasting, json_object_get(list_item(all, i)));
    return lasting;
}

json_object *status_of(struct request *request)
{
    struct store *store = request->store;
    const struct campaign *campaign = &request->campaign;
    json_object *status = summary_of(request, campaign);
    put(status, "warnings", json_store_warnings(store, campaign->id, EVERY_CONFIGURATION));
    json_object *builds = put(status, "builds", json_store_builds(store, campaign->id));
    json_object *entries = put(status, "configurations", json_object_new_array());
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    for (const struct configuration_row *row = rows.items; row && row < rows.items + rows.count;
         row++) {
        AUTO_JSON json_object *entry = json_object_new_object();
        put_text(entry, "name", row->name);
        put_configuration_state(entry, request, row);
        put_int(entry, "expected", row->goal);
        put_text(entry, "output", row->error_output);
        put_number(entry, "failed_run", row->failed_run ? (double)row->failed_run : NAN);
        bool unbuilt =
            row->build &&
            string_equals(field_text(list_item(builds, (size_t)row->build - 1), "state"), "failed");
        put_number(entry, "failed_build", unbuilt ? (double)row->build : NAN);
        list_add(entries, json_verbatim(json_dump(entry)));
    }
    json_object *jobs = put(status, "jobs", json_object_new_array());
    for (int id = 0; (id = store_next_active_job(store, campaign->id, id));)
        list_add(jobs, job_view(store, campaign, id));
    return status;
}

int reply_status(struct request *request, struct error *err)
{
    (void)err;
    return reply_json(request, 200, status_of(request));
}
