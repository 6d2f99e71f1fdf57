#include "loop/ingest.h"

#include "campaign/text.h"
#include "loop/engine.h"
#include "loop/identities.h"
#include "loop/profiles.h"
#include "store/builds.h"
#include "store/configurations.h"
#include "store/provenance.h"
#include "store/runs.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

struct ingest {
    struct store *store;
    struct campaign *campaign;
    struct job *job;
    json_object *event;
};

static void replace_event(json_object **slot, json_object *event)
{
    json_object_get(event);
    json_object_put(*slot);
    *slot = event;
}

static void warn_of_damage(const struct ingest *ingest)
{
    AUTO_FREE char *message = xformat("job %d's journal has a damaged line, which was left out; "
                                      "any run that it told of is done again",
                                      ingest->job->id);
    store_add_warning(ingest->store, ingest->campaign->id, WHOLE_CAMPAIGN, "damaged-journal",
                      message);
}

/* The event's configuration, if it is leased to this job. */
static bool load_configuration(const struct ingest *ingest, struct configuration_row *row)
{
    int64_t position = field_int(ingest->event, "configuration", -1);
    if (position <= INT_MAX &&
        store_configuration(ingest->store, ingest->campaign->id, (int)position, row) &&
        row->job == ingest->job->id)
        return true;
    warn_of_damage(ingest);
    return false;
}

static void on_start(const struct ingest *ingest)
{
    struct campaign *campaign = ingest->campaign;
    replace_event(&ingest->job->start_event, ingest->event);
    ingest->job->state = JOB_RUNNING;
    ingest->job->started = field_number(ingest->event, "at");
    ingest->job->expected_start = NAN;
    /* Some sites give whole nodes, whatever is asked. */
    if (field_number(ingest->event, "cores") > ingest->job->cores) {
        ingest->job->cores = field_number(ingest->event, "cores");
        store_set_cores(ingest->store, campaign->id, ingest->job->group, ingest->job->cores);
    }
    free(ingest->job->reason);
    ingest->job->reason = NULL;
    if (isnan(campaign->started))
        campaign->started = ingest->job->started;
    if (campaign->state == CAMPAIGN_QUEUED)
        campaign_enter(campaign, CAMPAIGN_RUNNING, NULL);
}

/* The first of `keys`, which end with NULL, holds the path. */
static void record_hash(const struct ingest *ingest, const char *role, const char *const *keys)
{
    AUTO_JSON json_object *description = json_object_new_object();
    for (const char *const *key = keys; *key; key++)
        put_from(description, *key, ingest->event);
    const char *path = field_text(description, keys[0]);
    store_link_hash(ingest->store, ingest->campaign->id,
                    (int)field_int(ingest->event, "configuration", -1), description);
    store_add_hash(ingest->store, ingest->campaign->id, ingest->job->id, role, path, description);
}

static void on_pinned(const struct ingest *ingest)
{
    identities_add_pins(ingest->store, ingest->job, ingest->event);
}

static void on_identity(const struct ingest *ingest)
{
    identities_add(ingest->store, ingest->job, ingest->event);
}

static void on_prepared(const struct ingest *ingest)
{
    record_hash(ingest, "program",
                (const char *const[]){"program", "sha256", "mpi", "modules", NULL});
}

static void on_fingerprint(const struct ingest *ingest)
{
    record_hash(ingest, "fingerprint", (const char *const[]){"path", "sha256", NULL});
}

static void on_build(const struct ingest *ingest)
{
    AUTO_BUILD struct build build = {0};
    int64_t campaign = ingest->campaign->id;
    if (!store_build(ingest->store, campaign, (int)field_int(ingest->event, "build", 0), &build) ||
        build.job != ingest->job->id) {
        warn_of_damage(ingest);
        return;
    }
    const char *outcome = field_text(ingest->event, "outcome");
    build.state = !outcome                           ? BUILD_BUILDING
                  : string_equals(outcome, "ok")     ? BUILD_DONE
                  : string_equals(outcome, "failed") ? BUILD_FAILED
                                                     : BUILD_WAITING;
    if (build.state >= BUILD_DONE)
        build.elapsed = field_number(ingest->event, "elapsed");
    if (build.state == BUILD_FAILED) {
        free(build.error);
        build.error = xstrdup(field_text(ingest->event, "error"));
        store_give_up_build(ingest->store, campaign, build.id, ingest->event);
    }
    store_save_build(ingest->store, campaign, &build);
}

static void on_begin(const struct ingest *ingest)
{
    replace_event(&ingest->job->begin_event, ingest->event);
}

static struct extent read_extent(json_object *pair)
{
    if (!is_list(pair))
        return (struct extent){json_object_get_int64(pair), -1};
    return (struct extent){json_object_get_int64(list_item(pair, 0)),
                           json_object_get_int64(list_item(pair, 1))};
}

static bool read_run(const struct ingest *ingest, struct run *run)
{
    json_object *event = ingest->event;
    int kind = string_index(field_text(event, "kind"), run_kind_names, RUN_KIND_COUNT);
    int outcome = string_index(field_text(event, "outcome"), run_outcome_names, RUN_OUTCOME_COUNT);
    if (kind < 0 || outcome < 0) {
        warn_of_damage(ingest);
        return false;
    }
    *run = (struct run){
        .configuration = (int)field_int(event, "configuration", 0),
        .job = ingest->job->id,
        .kind = kind,
        .repetition = (int)field_int(event, "repetition", 0),
        .attempt = (int)field_int(event, "attempt", 1),
        .outcome = outcome,
        .started = field_number(event, "started"),
        .output = {read_extent(field(event, "stdout")), read_extent(field(event, "stderr"))},
        .error = xstrdup(field_text(event, "error")),
        .identity = xstrdup(field_text(event, "identity")),
        .details =
            json_object_get(is_map(field(event, "details")) ? field(event, "details") : NULL),
        .metrics = json_object_get(field(event, "metrics")),
    };
    return true;
}

static void count_run(const struct ingest *ingest, struct configuration_row *row,
                      const struct run *run)
{
    double elapsed = fmax(field_number(ingest->event, "elapsed"), 0);
    progress_add_run(&row->progress, run->kind, run->outcome, elapsed);
    row->goes_first =
        run->outcome == RUN_INTERRUPTED || (row->goes_first && run->kind == RUN_WARM_UP);
    ingest->job->suspect = run->outcome == RUN_INTERRUPTED ? row->position : -1;
    if (run->outcome == RUN_FAILED || run->outcome == RUN_TIMEOUT) {
        row->failed_runs++;
        configuration_row_blame(row, run->error, field_text(ingest->event, "output"), run->id);
    } else if (run->outcome == RUN_OK && run->kind == RUN_TIMED) {
        ingest->job->ok_runs++;
        row->busy += elapsed;
        row->lost_jobs = 0;
        row->jobs += row->last_job != run->job;
        row->last_job = run->job;
    }
}

static void on_profiled_run(const struct ingest *ingest, struct configuration_row *row,
                            struct run *run)
{
    profiles_record(ingest->store, ingest->campaign->id, row, run, ingest->event);
    ingest->job->suspect = run->outcome == RUN_INTERRUPTED ? row->position : -1;
    ingest->job->ok_runs += run->outcome == RUN_OK;
}

static void on_run(const struct ingest *ingest)
{
    AUTO_CONFIGURATION struct configuration_row row = {0};
    AUTO_RUN struct run run = {0};
    if (!load_configuration(ingest, &row) || !read_run(ingest, &run))
        return;
    identities_admit(ingest->store, ingest->campaign->id, &row, &run);
    if (run.kind == RUN_PROFILED) {
        on_profiled_run(ingest, &row, &run);
    } else {
        /* After a damaged line the agent's numbers are ahead, and the next job's would repeat one.
         */
        if (run.kind == RUN_TIMED)
            run.repetition = row.progress.done + 1;
        store_add_run(ingest->store, ingest->campaign->id, &run, field(ingest->event, "ticks"));
        count_run(ingest, &row, &run);
    }
    /* Its failures were not in a row after all: a line between them was damaged. */
    if (row.state == PROGRESS_GIVEN_UP && run.kind == RUN_TIMED && run.outcome == RUN_OK)
        row.state = PROGRESS_OPEN;
    /* Only at its goal, or by failing, can an open configuration end. */
    if (row.state == PROGRESS_OPEN && (row.progress.done >= row.goal || row.progress.failures))
        store_judge_configuration(ingest->store, ingest->campaign->id,
                                  field_text(ingest->campaign->settings, "primary"), &row);
    store_save_configuration(ingest->store, ingest->campaign->id, &row);
    replace_event(&ingest->job->begin_event, NULL);
}

static void on_warning(const struct ingest *ingest)
{
    const char *code = field_text(ingest->event, "code");
    const char *message = field_text(ingest->event, "message");
    int position = (int)field_int(ingest->event, "configuration", WHOLE_CAMPAIGN);
    if (code && message)
        store_add_warning(ingest->store, ingest->campaign->id, position, code, message);
}

static void on_abandon(const struct ingest *ingest)
{
    AUTO_CONFIGURATION struct configuration_row row = {0};
    if (!load_configuration(ingest, &row) || row.state == PROGRESS_DONE)
        return;
    const char *error = field_text(ingest->event, "error");
    if (field_bool(ingest->event, "mixed"))
        identities_count_afresh(ingest->store, ingest->campaign, &row);
    configuration_row_set_changed(&row, field_text(ingest->event, "changed"));
    if (row.state == PROGRESS_PROFILING ||
        string_equals(field_text(ingest->event, "event"), "unprofiled")) {
        profiles_give_up(ingest->store, ingest->campaign->id, &row, error);
    } else {
        row.state = PROGRESS_GIVEN_UP;
        configuration_row_blame(&row, error, field_text(ingest->event, "output"), 0);
    }
    store_save_configuration(ingest->store, ingest->campaign->id, &row);
}

static void on_stage(const struct ingest *ingest)
{
    json_object *entrants = field(ingest->event, "entrants");
    for (size_t i = 0; i < list_length(entrants); i++) {
        struct ingest part = {ingest->store, ingest->campaign, ingest->job, list_item(entrants, i)};
        AUTO_CONFIGURATION struct configuration_row row = {0};
        if (!load_configuration(&part, &row))
            continue;
        row.rule = rule_from_json(part.event);
        store_judge_configuration(ingest->store, ingest->campaign->id,
                                  field_text(ingest->campaign->settings, "primary"), &row);
        store_save_configuration(ingest->store, ingest->campaign->id, &row);
    }
}

static void on_end(const struct ingest *ingest)
{
    replace_event(&ingest->job->end_event, ingest->event);
}

void ingest_events(struct store *store, struct campaign *campaign, struct job *job,
                   json_object *events)
{
    static const struct {
        const char *name;
        void (*handle)(const struct ingest *ingest);
    } handlers[] = {
        {"begin", on_begin},        {"run", on_run},           {"start", on_start},
        {"prepared", on_prepared},  {"warning", on_warning},   {"abandon", on_abandon},
        {"building", on_build},     {"built", on_build},       {"fingerprint", on_fingerprint},
        {"unprofiled", on_abandon}, {"stage", on_stage},       {"end", on_end},
        {"pinned", on_pinned},      {"identity", on_identity},
    };
    for (size_t i = 0; i < list_length(events); i++) {
        struct ingest ingest = {store, campaign, job, list_item(events, i)};
        const char *name = field_text(ingest.event, "event");
        if (!name)
            warn_of_damage(&ingest);
        else if (!job->start_event && !string_equals(name, "start"))
            on_start(&ingest); /* in place of a damaged one */
        for (size_t j = 0; j < COUNT_OF(handlers); j++)
            if (string_equals(name, handlers[j].name))
                handlers[j].handle(&ingest);
    }
}

void ingest_unfinished_run(struct store *store, struct campaign *campaign, struct job *job)
{
    if (!job->begin_event)
        return;
    AUTO_JSON json_object *event = json_object_get(job->begin_event);
    put_text(event, "outcome", run_outcome_names[RUN_INTERRUPTED]);
    put_text(event, "error", "its job ended in the middle of it");
    put(event, "started", json_object_get(field(event, "at")));
    on_run(&(struct ingest){store, campaign, job, event});
    replace_event(&job->begin_event, NULL);
}
