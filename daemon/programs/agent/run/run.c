#include "agent/run/run.h"
#include "core/syntax/bridge.h" /* BRIDGE */

#include "agent/identity/record.h"
#include "agent/identity/review.h"
#include "agent/job/prepare.h"
#include "agent/process/keeper.h"
#include "agent/run/execute.h"
#include "agent/run/observe.h"
#include "agent/run/outage.h"
#include "agent/run/profile.h"
#include "agent/run/stage.h"
#include "campaign/clock.h"
#include "launch/checks.h"

#include <math.h>
#include <stdlib.h>

/* For {{repetition}}. */
static int timed_repetition(const struct active_run *run)
{
    return run->kind == RUN_TIMED ? run->repetition : 0;
}

/* ---- Hooks ---- */

static bool run_before_each(struct active_run *run)
{
    if (!run->recipe->before_each)
        return true;
    char *argv[] = {SHELL_PATH, "-c", run->recipe->before_each, "before_each", NULL};
    struct task task = run_task(run, SHELL_PATH, argv);
    struct ending ending;
    run->keeper = keeper_run(&run->job->supervisor, &task, &run->job->journal.messages, &ending);
    return run_conclude(run, "`before_each`", &ending);
}

static void run_after_each(struct active_run *run)
{
    if (!run->recipe->after_each || run->outcome == RUN_INTERRUPTED || run->job->failed)
        return;
    char *argv[] = {SHELL_PATH, "-c", run->recipe->after_each, "after_each", NULL};
    struct task task = run_task(run, SHELL_PATH, argv);
    struct excerpt output = run->output;
    struct excerpt errors = run->errors;
    run_begin_output(run);
    struct ending ending;
    supervisor_run(&run->job->supervisor, &task, &ending);
    bool succeeded = run_conclude(run, "`after_each`", &ending);
    run->output = output;
    run->errors = errors;
    if (!succeeded)
        run_extend_output(run);
}

/* Staging or `before_each` may have brought a program that was missing. */
static bool find_program_again(struct active_run *run)
{
    const struct launch *launch = &run->recipe->launch;
    if (launch->command.program || launch->command.generated || !launch->command.name)
        return true;
    struct error err;
    struct recipe *again =
        recipe_obtain(run->job, run->lease, timed_repetition(run), run->directory, &err);
    if (again) {
        recipe_release(run->lease, run->recipe);
        run->recipe = again;
        launch = &again->launch;
        put_text(run->details, "command", launch->line);
    }
    if (again && (launch->command.compound || launch_may_leave_host(launch) ||
                  check_found(launch, &launch->command, &err) == 0))
        return true;
    run_fail(run, RUN_FAILED, &err);
    return false;
}

/* Nor is a failure the submitted program's, if another was put in its place meanwhile. */
static void review_files(struct active_run *run)
{
    struct error err;
    if (prepare_review(run->job, run->lease, run->outcome == RUN_OK, &err) == 0 ||
        run->outcome == RUN_INTERRUPTED)
        return;
    run->outcome = RUN_INTERRUPTED;
    run->failure = err;
}

/* ---- The record ---- */

static json_object *event_for(const struct active_run *run, const char *name)
{
    json_object *event = journal_event(name, run->lease->position);
    put_text(event, "kind", run_kind_names[run->kind]);
    put_int(event, "repetition", run->repetition);
    put_int(event, "attempt", run->attempt);
    return event;
}

static void record_begin(struct active_run *run)
{
    struct journal *journal = &run->job->journal;
    run_begin_output(run);
    json_object *event = event_for(run, "begin");
    run->started = field_number(event, "at");
    put_int(event, "stdout", run->output.offset);
    put_int(event, "stderr", run->errors.offset);
    journal_write_json(journal, event);
    journal_sync_before(journal, run->lease->progress.longest);
}

static void put_excerpt(json_object *event, const char *key, struct excerpt excerpt)
{
    json_object *pair = put(event, key, json_object_new_array_ext(2));
    list_add(pair, json_object_new_int64(excerpt.offset));
    list_add(pair, json_object_new_int64(excerpt.length));
}

static void record_end(struct active_run *run, double elapsed)
{
    const struct findings *findings = &run->findings;
    for (size_t i = 0; i < list_length(findings->warnings); i++) {
        json_object *warning = list_item(findings->warnings, i);
        job_warn(run->job, run->lease, field_text(warning, "code"), field_text(warning, "message"));
    }
    bool ok = run->outcome == RUN_OK;
    json_object *event = event_for(run, "run");
    put_text(event, "outcome", run_outcome_names[run->outcome]);
    put_number(event, "started", run->started);
    put_number(event, "elapsed", elapsed);
    put(event, "metrics", ok ? json_object_get(findings->metrics) : json_object_new_object());
    put(event, "ticks", ok ? json_object_get(findings->ticks) : json_object_new_object());
    put_excerpt(event, "stdout", run->output);
    put_excerpt(event, "stderr", run->errors);
    if (!ok) {
        put_text(event, "error", run->failure.message);
        put_text(event, "output", run->failure_output);
    }
    if (ok && run->digest) {
        put_from(event, "profile", run->digest);
        put_from(event, "stacks", run->digest);
    }
    put_text(
        event, "identity",
        record_identity(run->lease->watch, VIEW(spec, run->recipe->spec), ok, &run->job->journal));
    put(event, "details", json_object_get(run->details));
    journal_write_json(&run->job->journal, event);

    const char *primary = run->recipe->primary;
    lease_record(run->lease, run->kind, run->outcome, elapsed,
                 field_number(findings->metrics, primary),
                 fmax(field_number(findings->ticks, primary), 0));
}

static void carry_out(struct active_run *run, double since)
{
    put_text(run->details, "command", run->recipe->launch.line);
    outage_was_suspended(); /* between runs, which does no harm */
    record_begin(run);
    if (run->job->journal.failed)
        return;
    review_begin(run->lease->watch);
    if (stage_fill(run) && run_before_each(run) && find_program_again(run)) {
        if (run->kind == RUN_PROFILED)
            profile_execute(run);
        else
            execute_command(run);
        review_end_of_command(run->lease->watch);
        run_after_each(run);
    }
    struct error err;
    if (keeper_dismiss(&run->job->supervisor, run->keeper, &err) < 0)
        job_fail(run->job, &err);
    review_files(run);
    if (run->outcome == RUN_OK)
        stage_prune(run);
    if (run->outcome != RUN_INTERRUPTED)
        run->job->outage_since = 0;
    /* An outage says nothing of how long the next run will take. */
    record_end(run, run->in_outage ? 0 : observe_round(clock_monotonic() - since));
}

enum ending_kind run_perform(struct job *job, struct lease *lease, double since)
{
    bool warming = lease->warmups_done < lease->warmups;
    struct active_run run = {.job = job,
                             .lease = lease,
                             .kind = warming ? RUN_WARM_UP : RUN_TIMED,
                             .repetition = warming ? 0 : lease->progress.done + 1,
                             .attempt =
                                 warming ? lease->warmups_done + 1 : lease->progress.attempt};
    if (lease->state == PROGRESS_PROFILING) {
        run.kind = RUN_PROFILED;
        run.repetition = lease->progress.profiled + 1;
        run.attempt = lease->progress.profile_failures + 1;
    }
    AUTO_FREE char *directory =
        xformat("%s/c%d-%s-%d.%d-job%d", job->runs_directory, lease->position,
                run_kind_names[run.kind], run.repetition, run.attempt, job->number);
    struct error err;
    if (!(run.recipe = recipe_obtain(job, lease, timed_repetition(&run), directory, &err))) {
        job_abandon(job, lease, err.message, NULL);
        return ENDED_UNSTARTED;
    }
    AUTO_JSON json_object *metrics = json_object_new_object();
    AUTO_JSON json_object *ticks = json_object_new_object();
    AUTO_JSON json_object *warnings = json_object_new_array();
    AUTO_JSON json_object *details = json_object_new_object();
    run.directory = directory;
    run.findings = (struct findings){metrics, ticks, warnings};
    run.details = details;
    carry_out(&run, since);
    recipe_release(lease, run.recipe);
    free(run.failure_output);
    json_object_put(run.digest);
    return run.cut;
}
