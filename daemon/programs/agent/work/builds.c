/* builds.c - run each `build` that the plan gives to this job, with a log of its own. */
#include "agent/work/work.h"

#include "agent/job/setup.h"
#include "agent/run/active_run.h"
#include "campaign/clock.h"
#include "campaign/process.h"

#include <unistd.h>

struct build {
    struct job *job;
    bool first; /* it has the whole job to itself */
    struct log log;
    enum run_outcome outcome;
    bool out_of_time;
    struct error failure;
    const char *changed; /* the path of the pin that has failed it, or NULL */
};

static int clear(struct build *build, const char *directory)
{
    struct error *err = &build->failure;
    if (!directory || *directory != '/')
        return error_set(err, ERROR_INVALID, "the job's plan gives the build no directory");
    if (directory_remove(directory, err) < 0 || directory_create(directory, err) < 0)
        return -1;
    AUTO_FREE char *path = xformat("%s.log", directory);
    unlink(path);
    int outcome = log_open(&build->log, "/", path, err);
    build->log.name = "build log";
    return outcome;
}

static void cut(struct build *build, enum ending_kind kind)
{
    build->out_of_time = kind == ENDED_DEADLINE;
    bool hopeless = build->out_of_time && build->first;
    AUTO_FREE char *misfit = job_explain_misfit(build->job, "`build`");
    build->outcome = hopeless ? RUN_FAILED : RUN_INTERRUPTED;
    error_set(&build->failure, ERROR_SYSTEM, "%s",
              hopeless             ? misfit
              : build->out_of_time ? "the job's time ran out during `build`"
                                   : "the job was ended during `build`");
}

static void conclude(struct build *build, const struct ending *ending)
{
    AUTO_FREE char *status = process_describe_status(ending->status);
    if (ending->fatal) {
        job_fail(build->job, &ending->cause);
        build->outcome = RUN_INTERRUPTED;
        build->failure = ending->cause;
    } else if (ending->kind == ENDED_UNSTARTED || ending->kind == ENDED_FLOOD) {
        build->failure = ending->cause;
    } else if (ending->kind != ENDED_BY_ITSELF) {
        cut(build, ending->kind);
    } else if (ending->status == 0) {
        build->outcome = RUN_OK;
    } else if (job_was_signalled(build->job, ending)) {
        cut(build, ENDED_SIGNAL);
    } else {
        error_set(&build->failure, ERROR_INVALID, "`build` failed with %s", status);
    }
}

static void run_text(struct build *build, const struct spec *spec, const struct setup *setup)
{
    struct error *err = &build->failure;
    struct placeholders placeholders = {.values = spec->values};
    AUTO_FREE char *script = hook_script(spec->build.text, &placeholders, err);
    AUTO_FREE char *directory = spec_home(spec, err);
    AUTO_STRINGS struct strings environment = {0};
    strings_add_all(&environment, setup->environment);
    if (!script || !directory || check_directory(directory, err) < 0 ||
        spec_variables(spec, &placeholders, &environment, err) < 0)
        return;
    environment_set(&environment, "PWD", directory);
    struct task task = {.spawn = {.path = SHELL_PATH,
                                  .argv = (char *[]){SHELL_PATH, "-c", script, "build", NULL},
                                  .environment = environment.items,
                                  .directory = directory,
                                  .limits = &setup->limits},
                        .output = &build->log,
                        .errors = &build->log};
    struct ending ending;
    supervisor_run(&build->job->supervisor, &task, &ending);
    conclude(build, &ending);
}

/* Returns whether they are still those that were submitted. */
static bool check_sources(struct build *build, const struct spec *spec, const struct setup *setup)
{
    struct job *job = build->job;
    const char *path = changed_source(&job->ledgers.own.finder, spec, setup->environment,
                                      job->ledgers.started, &build->changed);
    if (!path)
        return true;
    AUTO_FREE char *cause = xformat("%s, a source of `build`, has changed since the campaign was "
                                    "submitted; restore it and retry",
                                    path);
    AUTO_FREE char *error = job_explain_change(job, cause);
    build->outcome = RUN_FAILED;
    error_set(&build->failure, ERROR_CONFLICT, "%s", error);
    return false;
}

static void attempt(struct build *build, const struct lease *lease)
{
    struct error *err = &build->failure;
    AUTO_ARENA struct arena arena = {0};
    const struct spec *spec = lease_spec(&build->job->leases, lease, &arena, err);
    if (!spec || clear(build, spec_build_directory(spec)) < 0)
        return;
    const struct setup *setup = setup_obtain(build->job, spec, err);
    if (!setup)
        return;
    if (!setup->failure) {
        spec = functions_bind(spec, setup->names, &arena);
        if (check_sources(build, spec, setup))
            run_text(build, spec, setup);
        if (build->outcome == RUN_OK && check_sources(build, spec, setup))
            ledgers_note_build(&build->job->ledgers, spec, &build->job->journal);
    } else if (setup_was_cut(setup)) {
        cut(build, setup->ending);
    } else {
        AUTO_FREE char *output = xformat("%s\n", setup->output);
        log_append(&build->log, output, strlen(output), err);
        error_set(err, ERROR_INVALID, "%s", setup->failure);
    }
}

static void perform(struct build *build, const struct lease *lease)
{
    struct journal *journal = &build->job->journal;
    double started = clock_monotonic();
    journal_write(journal, building, .build = lease->build);
    journal_sync(journal);
    attempt(build, lease);

    AUTO_FREE char *output = excerpt_tail(log_since(&build->log, 0));
    close_variable(&build->log.fd);
    journal_write(journal, built, .build = lease->build, .outcome = build->outcome,
                  .elapsed = observe_round(clock_monotonic() - started),
                  .error = build->outcome == RUN_OK ? NULL : build->failure.message,
                  .output = output, .changed = build->changed);
    journal_sync(journal);
}

enum end_reason builds_run(struct job *job, bool *any)
{
    FOR_EACH (lease, job->leases) {
        int id = lease->build;
        if (!id)
            continue;
        leases_follow_control(&job->leases, true);
        enum end_reason reason = job_reason_to_end(job);
        if (reason || (*any && clock_monotonic() >= job->supervisor.deadline))
            return reason ? reason : END_TIME;
        struct build build = {.job = job,
                              .first = !*any && !job->plan.shortened,
                              .log.fd = -1,
                              .outcome = RUN_FAILED};
        *any = true;
        perform(&build, lease);
        /* The daemon learns of a failure from the event, so the leases need none of their own. */
        FOR_EACH (other, job->leases) {
            if (other->build != id)
                continue;
            other->build = 0;
            other->abandoned = build.outcome != RUN_OK;
        }
        if (build.out_of_time)
            return END_TIME;
    }
    return END_NONE;
}
