/* run.c - the steps of a run in their order, and its record. */
#include "agent/run/active_run.h"

#include "agent/identity/watch.h"
#include "campaign/clock.h"
#include "campaign/jobfiles.h"

/* For {{repetition}}. */
static int timed_repetition(const struct active_run *run)
{
    return run->record.kind == RUN_TIMED ? run->record.repetition : 0;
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
    return run_conclude(run, "`before_each`", NULL, &ending);
}

static void run_after_each(struct active_run *run)
{
    if (!run->recipe->after_each)
        return;
    if (run->record.outcome == RUN_INTERRUPTED || run->job->failed) {
        run->record.sound &= run->record.outcome == RUN_OK;
        return;
    }
    char *argv[] = {SHELL_PATH, "-c", run->recipe->after_each, "after_each", NULL};
    struct task task = run_task(run, SHELL_PATH, argv);
    struct excerpt output = run->output;
    struct excerpt errors = run->errors;
    run_begin_output(run);
    struct ending ending;
    if (run->was_read)
        harvest_begin(&run->harvest);
    supervisor_run(&run->job->supervisor, &task, &ending);
    bool succeeded = run_conclude(run, "`after_each`", NULL, &ending);
    run->output = output;
    run->errors = errors;
    if (!succeeded)
        run_extend_output(run);
    if (run->was_read)
        verdict_read(run);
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
        run->record.details.command = launch->line;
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
    struct run *record = &run->record;
    if (prepare_review(run->job, run->lease, record->outcome == RUN_OK, &err) == 0) {
        record->sound &= record->outcome == RUN_OK || review_vouches(run->lease->watch);
    } else if (record->outcome != RUN_INTERRUPTED) {
        record->outcome = RUN_INTERRUPTED;
        record->sound = false;
        run->failure = err;
    }
}

/* ---- The record ---- */

static void record_begin(struct active_run *run)
{
    struct journal *journal = &run->job->journal;
    struct run *record = &run->record;
    run_begin_output(run);
    record->started =
        journal_write(journal, begin, .configuration = record->configuration, .kind = record->kind,
                      .repetition = record->repetition, .attempt = record->attempt,
                      .stdout_offset = run->output.offset, .stderr_offset = run->errors.offset);
    journal_sync_before(journal, run->lease->progress.longest);
}

static void record_end(struct active_run *run, double elapsed)
{
    struct job *job = run->job;
    struct run *record = &run->record;
    FOR_EACH (warning, run->findings.warnings)
        job_warn(job, run->lease, warning->code, warning->message);
    bool ok = record->outcome == RUN_OK;
    if (record->outcome != RUN_INTERRUPTED) {
        record->metrics = run->findings.metrics;
        record->ticks = run->findings.ticks;
        record->converted = run->findings.converted;
        record->units = run->findings.units;
    }
    record->error = ok ? NULL : run->failure.message;
    record->stdout_part = (struct extent){run->output.offset, run->output.length};
    record->stderr_part = (struct extent){run->errors.offset, run->errors.length};
    record->identity = identity_of_run(run->lease->watch, run->recipe->spec, ok, &job->journal);
    union journal_event event = {.run = {.run = *record,
                                         .elapsed = elapsed,
                                         .output = run->failure_output,
                                         .profile = ok ? run->profile : NULL,
                                         .stacks = ok ? run->stacks : NULL}};
    misses_note(run, &event.run);
    journal_append(&job->journal, run_event_record, &event);
    lease_record(run->lease, record, elapsed, run->recipe->spec->primary);
}

static void carry_out(struct active_run *run, double since)
{
    run->record.details.command = run->recipe->launch.line;
    outage_was_suspended(); /* between runs, which does no harm */
    record_begin(run);
    if (run->job->journal.failed)
        return;
    review_begin(run->lease->watch);
    struct checkpoint checkpoint = checkpoint_find(run);
    if (stage_fill(run) && run_before_each(run) && checkpoint_is_own(run, &checkpoint) &&
        find_program_again(run)) {
        if (run->record.kind == RUN_PROFILED)
            profile_execute(run);
        else
            execute_command(run);
        review_end_of_command(run->lease->watch);
        run_after_each(run);
        verdict_give(run);
        if (run->record.kind == RUN_PROFILED)
            profile_conclude(run);
    }
    struct error err;
    if (keeper_dismiss(&run->job->supervisor, run->keeper, &err) < 0)
        job_fail(run->job, &err);
    review_files(run);
    if (run->record.outcome == RUN_OK)
        stage_prune(run);
    if (run->record.outcome != RUN_INTERRUPTED)
        run->job->outage_since = 0;
    /* An outage says nothing of how long the next run will take. */
    record_end(run, run->in_outage ? 0 : observe_round(clock_monotonic() - since));
}

static struct run next_run(const struct lease *lease)
{
    struct run run = BLANK(run);
    run.configuration = lease->position;
    if (lease->state == PROGRESS_PROFILING) {
        run.kind = RUN_PROFILED;
        run.repetition = lease->progress.profiled + 1;
        run.attempt = lease->progress.profile_failures + 1;
    } else if (lease->warmups_done < lease->warmups) {
        run.kind = RUN_WARM_UP;
        run.attempt = lease->warmups_done + 1;
    } else {
        run.kind = RUN_TIMED;
        run.repetition = lease->progress.done + 1;
        run.attempt = lease->progress.attempt;
    }
    return run;
}

enum ending_kind run_perform(struct job *job, struct lease *lease, double since)
{
    struct run next = next_run(lease);
    AUTO_FREE char *directory = run_directory(job->plan.runs_directory, &next, job->plan.job);
    struct active_run run = {job, lease, .record = next, .findings.arena = &run.arena,
                             .directory = directory};
    struct error err;
    if (!(run.recipe = recipe_obtain(job, lease, timed_repetition(&run), directory, &err))) {
        job_abandon(job, lease, err.message, NULL);
        return ENDED_UNSTARTED;
    }
    carry_out(&run, since);
    recipe_release(lease, run.recipe);
    arena_free(&run.arena);
    forget_own_peak();
    return run.cut;
}
