/* execute.c - start a run's command, with or without a launcher. */
#include "agent/run/active_run.h"

#include "agent/ranks/placement.h"
#include "agent/ranks/rank.h"
#include "agent/shells/watch.h"
#include "campaign/process.h"

/* What each rank runs. */
static struct strings inner_words(const struct active_run *run)
{
    const struct job *job = run->job;
    struct strings words = {0};
    strings_add_all(&words, run->profiled_command ? run->profiled_command
                                                  : run->recipe->launch.inner.items);
    pipes_guard(&words, job->executable, job->ranks.directory, job->launches);
    return words;
}

static void supervise(struct active_run *run, char *const *inner, char *const *environment)
{
    const struct launch *launch = &run->recipe->launch;
    AUTO_STRINGS struct strings argv = {0};
    if (!run->profiler_starts_ranks)
        strings_add_all(&argv, launch->outer.items);
    strings_add_all(&argv, inner);
    /* A path is taken as it stands: for a staged program it leads to the run's copy. */
    const char *name = argv.items[0];
    const char *found = launch->first->program;
    struct task task = run_task(run, strchr(name, '/') || !found ? name : found, argv.items);
    if (run->profiled_command)
        task.timeout = run->profile_timeout;
    task.spawn.environment = environment;
    supervisor_run(&run->job->supervisor, &task, &run->ending);
}

static void execute_directly(struct active_run *run, bool wrapped)
{
    struct job *job = run->job;
    const struct recipe *recipe = run->recipe;
    const struct launch *launch = &recipe->launch;
    AUTO_STRINGS struct strings with_gpus = {0};
    if (recipe->spec->gpus_per_rank && !launch->own_launcher) {
        strings_add_all(&with_gpus, launch->environment);
        /* Any further ranks are of its own making, and need theirs. */
        gpus_assign(&with_gpus, recipe->spec->gpus_per_rank * recipe->spec->ranks_per_node, 0);
    }
    char *const *planned = with_gpus.count ? with_gpus.items : launch->environment;
    AUTO_STRINGS struct strings words = inner_words(run);
    AUTO_STRINGS struct strings variables = {0};
    if (wrapped && !run->profiler_starts_ranks) {
        struct rank_orders orders = {job->ranks.directory, job->launches,
                                     .spared = recipe->spec->expect.status};
        intercept_variables(job->executable, &orders, planned, &job->ranks.stand_ins, &variables);
        intercept_command(job->executable, &words);
    }
    AUTO_FREE char *program =
        program_find(words.items[0], environment_get(planned, "PATH"), launch->directory);
    if (!run->profiler_starts_ranks)
        watch_variables(program, job->ranks.directory, job->launches, planned, &variables);
    AUTO_FREE char **environment = launch_environment_with(planned, &variables);
    supervise(run, words.items, environment);
    if (ranks_have_news(&job->ranks, job->node))
        ranks_read(&job->ranks, job->launches, &run->ranks);
    /* The kernel would tell us of the command's own launcher, not of its ranks. */
    if (launch->own_launcher || run->ranks.own_launches || !wrapped ||
        run->ending.kind != ENDED_BY_ITSELF)
        return;
    struct rank_end end = {.cpus = job->cpu_mask,
                           .usage = usage_from(&run->ending.usage),
                           .gpus.devices = arena_text(&run->arena, gpus_visible(with_gpus.items))};
    ranks_add_only(job->node, &end, &run->ranks);
}

static void execute_launcher(struct active_run *run, bool wrapped)
{
    struct job *job = run->job;
    const struct recipe *recipe = run->recipe;
    struct rank_orders orders = {.directory = job->ranks.directory,
                                 .run = job->launches,
                                 .gpus = recipe->spec->gpus_per_rank,
                                 .picks_gpus = recipe->launch.kind != LAUNCHER_SRUN,
                                 .spared = recipe->spec->expect.status};
    AUTO_STRINGS struct strings words = inner_words(run);
    AUTO_STRINGS struct strings with_wrapper = {0};
    if (wrapped)
        rank_wrap(job->executable, &orders, words.items, &with_wrapper);
    supervise(run, wrapped ? with_wrapper.items : words.items, recipe->launch.environment);
    ranks_read(&job->ranks, orders.run, &run->ranks);
}

static void execute_once(struct active_run *run, bool wrapped)
{
    run->job->launches++;
    int threads = run->lease->binding_checked ? 0 : run->recipe->launch.threads;
    run->ranks = (struct rank_records){&run->arena, .threads = threads};
    if (run->recipe->launch.kind == LAUNCHER_NONE || run->profiler_starts_ranks)
        execute_directly(run, wrapped);
    else
        execute_launcher(run, wrapped);
}

static bool has_failed(struct active_run *run)
{
    struct exit_report report = status_review(run);
    return report.status || report.failure;
}

/* Whether the wrapper may be what kept some ranks from starting. */
static bool suspects_wrapper(const struct active_run *run)
{
    const struct rank_records *ranks = &run->ranks;
    if (run->recipe->launch.kind == LAUNCHER_TEXT)
        return !ranks->started.count;
    return ranks->own_launches == 1 && !ranks->has_unwrapped &&
           !ranks_blame(ranks, run->recipe->spec->expect.status, true) &&
           (!ranks->started.count || (int)ranks->started.count < ranks_count(ranks).ranks);
}

/* A launcher of the user's own may enter a container or a host that lacks the wrapper. If it fails
 * before any wrapper has been seen to work, it gets a second try without. */
static void execute_with_fallback(struct active_run *run)
{
    struct lease *lease = run->lease;
    execute_once(run, lease->wrapper != WRAPPER_UNUSABLE);
    if (lease->wrapper != WRAPPER_UNTRIED || run->profiler_starts_ranks ||
        run->ending.kind != ENDED_BY_ITSELF || run->ending.fatal)
        return;
    /* A status that is accepted may still be the launcher's own. */
    if ((!run->ending.status && !has_failed(run)) || !suspects_wrapper(run)) {
        lease->wrapper = WRAPPER_WORKS;
        return;
    }
    if (job_was_signalled(run->job, &run->ending))
        return;
    run_end_steps(run, &run->ending);
    run_begin_output(run);
    harvest_end(&run->harvest);
    verdict_begin(run);
    execute_once(run, false);
    if (run->ending.kind == ENDED_BY_ITSELF && !has_failed(run))
        lease->wrapper = WRAPPER_UNUSABLE;
}

void execute_command(struct active_run *run)
{
    verdict_begin(run);
    run_begin_output(run);
    execute_with_fallback(run);
    observe_command(run);
    verdict_read(run);
}
