/* profile.c - the agent's side of profiled runs: see profilers/session.h for the rest. */
#include "agent/run/active_run.h"

#include "agent/job/setup.h"
#include "campaign/units.h"
#include "profilers/artifacts.h"
#include "profilers/session.h"

#include <math.h>

/* What a profiled run may take before it counts as hung: seconds, and times the longest run. */
#define TIMEOUT_BASE 120.0
#define TIMEOUT_FACTOR 10.0
/* The share of samples whose loss is worth a warning. */
#define TOLERABLE_LOSS 0.02
/* Fewer leave a share uncertain by 10 points. */
enum { ENOUGH_SAMPLES = 100 };

/* ---- The choice of tool ---- */

/* The spec's own, with the wrapper's placeholders filled in. */
static int expand_settings(const struct spec *spec, struct arena *arena,
                           struct profile_settings *settings, struct error *err)
{
    *settings = *spec->profile;
    if (!settings->wrapper)
        return 0;
    struct placeholders placeholders = {spec->values, "0", NULL};
    settings->wrapper =
        arena_keep(arena, placeholder_expand(settings->wrapper, TEXT_SHELL, &placeholders, err));
    return settings->wrapper ? 0 : -1;
}

/* Lends it. Configurations that are alike in all that matters share one check. */
static const struct profiler_choice *choose(struct job *job, const struct lease *lease,
                                            const struct recipe *recipe, struct error *err)
{
    const struct launch *launch = &recipe->launch;
    AUTO_ARENA struct arena arena = {0};
    struct profile_settings settings;
    if (expand_settings(recipe->spec, &arena, &settings, err) < 0)
        return NULL;
    const char *key = arena_format(
        &arena, "%p %d %s %s\n%s", (const void *)lease->setup, launch->mpi, launch->home,
        (char *)arena_keep(&arena, record_dump(profile_settings, &settings)),
        (char *)arena_keep(&arena, strings_join(&launch->variables, "\n")));
    if (TABLE_GET(job->profilers, key))
        return TABLE_GET(job->profilers, key);
    struct profiler_site site = {launch->environment, launch->home, mpi_family_names[launch->mpi],
                                 &job->arena};
    struct profiler_choice choice;
    if (profiler_choose(&site, &settings, &choice, err) < 0)
        return NULL;
    FOR_EACH (warning, choice.warnings)
        journal_write(&job->journal, warning, .configuration = -1, .code = warning->code,
                      .message = warning->message);
    *TABLE_PUT(&job->profilers, key) = choice;
    return TABLE_GET(job->profilers, key);
}

void profile_check(struct job *job, struct lease *lease, const struct recipe *recipe)
{
    struct error err;
    if (lease->profiler || !progress_owes_profiles(&lease->progress))
        return;
    lease->profiler = choose(job, lease, recipe, &err);
    if (lease->profiler && lease->profiler->tool)
        return;
    if (!lease->profiler)
        error_prefix(&err, "cannot profile on %s", job->node);
    if (!lease->profiler && !lease->progress.done) {
        job_abandon(job, lease, err.message, NULL);
        return;
    }
    journal_write(&job->journal, unprofiled, .configuration = lease->position,
                  .error = lease->profiler ? NULL : err.message);
    lease_give_up_profile(lease);
}

/* ---- A profiled run ---- */

static int open_session(struct active_run *run, struct profiling *profiling, struct error *err)
{
    const struct launch *launch = &run->recipe->launch;
    bool has_launcher = launch->kind != LAUNCHER_NONE;
    AUTO_STRINGS struct strings launcher = {0};
    if (has_launcher || run->profiler_starts_ranks)
        strings_add_all(&launcher, launch->outer.items);
    if (run->profiler_starts_ranks)
        strings_add_all(&launcher, launch->wrapper.argv.items);
    profiling->choice = *run->lease->profiler;
    profiling->ranks = has_launcher ? run->recipe->spec->ranks : 1;
    profiling->threads = launch->threads * (has_launcher ? 1 : run->recipe->spec->ranks);
    profiling->longest = fmax(run->lease->progress.longest - run->lease->delay, 0);
    profiling->working_directory = launch->directory;
    profiling->program = launch->command.compound ? NULL : launch->command.program;
    profiling->statuses = run->recipe->spec->expect.status;
    profiling->launcher = texts_of(&launcher);
    profiling->command = texts_of(&launch->command.argv);
    return session_open(profiling, err);
}

static void record(struct active_run *run, const char *directory)
{
    const struct launch *launch = &run->recipe->launch;
    AUTO_STRINGS struct strings command = {0};
    strings_add_all(&command, (char *[]){run->job->executable, "profile", (char *)directory, NULL});
    strings_add_all(&command, launch->inner.items);
    run->profiled_command = command.items;
    execute_command(run);
    run->profiled_command = NULL;
}

static void reduce(struct active_run *run, const struct profiling *profiling,
                   struct run_digest *digest)
{
    char *argv[] = {run->job->executable, "reduce", (char *)profiling->directory, NULL};
    struct task task = run_task(run, argv[0], argv);
    task.timeout = run->profile_timeout;
    struct ending ending;
    supervisor_run(&run->job->supervisor, &task, &ending);
    struct error err;
    if (run_conclude(run, "reading the profile", NULL, &ending) &&
        session_result(profiling, digest, &err) < 0)
        run_fail(run, RUN_FAILED, &err);
}

static void take_digest(struct active_run *run, const struct run_digest *digest)
{
    const struct run_profile *profile = digest->profile;
    run->counted = (struct findings){&run->arena, .metrics = digest->counters};
    if (!profile)
        return;
    run->profile = arena_keep(&run->arena, record_dump(run_profile, profile));
    if (digest->stacks)
        run->stacks = arena_keep(&run->arena, record_dump(run_stacks, digest->stacks));
    if (profile->lost_samples > TOLERABLE_LOSS * profile->samples)
        findings_warn(&run->counted, "samples-lost",
                      "perf could not keep up and lost samples; lower `profile.frequency`");
    if (profile->samples < ENOUGH_SAMPLES)
        findings_warn(
            &run->counted, "few-samples",
            "a profiled run has fewer than %d samples, so its shares are rough; profile a "
            "longer run, raise `profile.frequency`, or widen `profile.start` and `stop`",
            ENOUGH_SAMPLES);
}

static void explain_failure(struct active_run *run)
{
    const char *tool = profile_tool_names[run->lease->profiler->tool];
    if (run->record.outcome == RUN_TIMEOUT)
        error_set(&run->failure, ERROR_INVALID,
                  "it took more than %s; raise `profile.timeout` if it needs longer",
                  format_duration(run->profile_timeout).text);
    if (run->record.outcome == RUN_TIMEOUT || run->record.outcome == RUN_FAILED)
        error_prefix(&run->failure, "under %s",
                     run->lease->profiler->tool == TOOL_CUSTOM ? "the custom tool" : tool);
}

void profile_execute(struct active_run *run)
{
    struct lease *lease = run->lease;
    AUTO_FREE char *place =
        artifacts_place(lease->position, run->record.repetition, run->record.attempt);
    AUTO_FREE char *directory = path_join(run->job->directory, place);
    struct error err;
    struct profiling profiling = {&run->arena, .directory = directory};
    struct run_digest digest = {0};
    bool expanded = expand_settings(run->recipe->spec, &run->arena, &profiling.settings, &err) == 0;
    run->profiler_starts_ranks = profiler_chosen(lease->profiler)->starts_ranks;
    run->profile_timeout = profiling.settings.timeout > 0
                               ? profiling.settings.timeout
                               : round(TIMEOUT_BASE + TIMEOUT_FACTOR * lease->progress.longest);
    run->record.details.profiler = profile_tool_names[lease->profiler->tool];
    if (!expanded || open_session(run, &profiling, &err) < 0)
        run_fail(run, RUN_FAILED, &err);
    else
        record(run, directory);
    if (run->record.outcome == RUN_OK)
        reduce(run, &profiling, &digest);
    take_digest(run, &digest);
    explain_failure(run);
    session_close(&profiling, &run->counted.warnings);
    run->profile_is_recorded = run->record.outcome == RUN_OK;
}

/* What the program printed, and how long it took, says little under a profiler. */
void profile_conclude(struct active_run *run)
{
    if (run->profile_is_recorded && run->record.sound)
        explain_failure(run);
    run->record.details.profiled_time = number_named(run->findings.metrics, "time");
    run->findings = run->counted;
    /* The profile of a failed run is not kept. */
    run->record.sound &= run->record.outcome == RUN_OK;
    if (run->record.outcome != RUN_OK)
        run->findings.metrics = (struct named_number_list){0};
}
