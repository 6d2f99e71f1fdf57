#include "agent/run/execute.h"

#include "agent/ranks/gpus.h"
#include "agent/ranks/intercept.h"
#include "agent/run/observe.h"
#include "agent/shells/pipes.h"
#include "agent/shells/watch.h"
#include "campaign/process.h"

#include <string.h>

/* Room for a traceback, and for what other ranks print after it. */
enum { COMPLAINT_BYTES = 16 * 1024 };

static int threads_to_check(const struct active_run *run)
{
    return run->lease->binding_checked ? 0 : run->recipe->launch.threads;
}

/* What each rank runs. */
static struct strings inner_words(const struct active_run *run)
{
    struct strings words = {0};
    strings_add_all(&words, run->profiled_command ? run->profiled_command
                                                  : run->recipe->launch.inner.items);
    return words;
}

static void guard_pipes(const struct active_run *run, struct strings *words)
{
    const struct job *job = run->job;
    pipes_guard(words, job->executable, job->ranks.directory, job->launches);
}

static void supervise(struct active_run *run, char *const *inner, char *const *environment,
                      struct ending *ending)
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
    supervisor_run(&run->job->supervisor, &task, ending);
}

static void intercept_launchers(struct active_run *run, char *const *environment,
                                struct strings *words, struct strings *variables)
{
    struct job *job = run->job;
    if (!job->ranks.stand_ins)
        job->ranks.stand_ins = json_object_new_object();
    intercept_variables(job->executable, job->ranks.directory, job->launches, environment,
                        job->ranks.stand_ins, variables);
    intercept_command(job->executable, words);
}

static void execute_directly(struct active_run *run, bool wrapped, struct ending *ending,
                             struct census *census)
{
    struct job *job = run->job;
    const struct recipe *recipe = run->recipe;
    const struct launch *launch = &recipe->launch;
    AUTO_STRINGS struct strings with_gpus = {0};
    if (recipe->gpus && !launch->own_launcher) {
        strings_add_all(&with_gpus, launch->environment);
        /* Any further ranks are of its own making, and need theirs. */
        gpus_assign(&with_gpus, recipe->gpus * (int)field_int(recipe->spec, "ranks_per_node", 1),
                    0);
    }
    char *const *planned = with_gpus.count ? with_gpus.items : launch->environment;
    AUTO_STRINGS struct strings words = inner_words(run);
    AUTO_STRINGS struct strings variables = {0};
    guard_pipes(run, &words);
    if (wrapped && !run->profiler_starts_ranks)
        intercept_launchers(run, planned, &words, &variables);
    AUTO_FREE char *program =
        program_find(words.items[0], environment_get(planned, "PATH"), launch->directory);
    if (!run->profiler_starts_ranks)
        watch_variables(program, job->ranks.directory, job->launches, planned, &variables);
    AUTO_FREE char **environment = launch_environment_with(planned, &variables);
    supervise(run, words.items, environment, ending);
    if (census_has_news(&job->ranks, job->node))
        census_take(&job->ranks, job->launches, threads_to_check(run), census);
    /* The kernel would tell us of the command's own launcher, not of its ranks. */
    if (launch->own_launcher || census->own_launches || !wrapped || ending->kind != ENDED_BY_ITSELF)
        return;
    census_of_one(job->node, job->cpu_mask, usage_from(&ending->usage), threads_to_check(run),
                  census);
    census->gpus[0] = xstrdup(gpus_visible(with_gpus.items));
}

static void execute_launcher(struct active_run *run, bool wrapped, struct ending *ending,
                             struct census *census)
{
    struct job *job = run->job;
    const struct recipe *recipe = run->recipe;
    struct rank_orders orders = {.directory = job->ranks.directory,
                                 .run = job->launches,
                                 .gpus = recipe->gpus,
                                 .picks_gpus = recipe->launch.kind != LAUNCHER_SRUN};
    AUTO_STRINGS struct strings words = inner_words(run);
    AUTO_STRINGS struct strings with_wrapper = {0};
    guard_pipes(run, &words);
    if (wrapped)
        rank_wrap(job->executable, &orders, words.items, &with_wrapper);
    supervise(run, wrapped ? with_wrapper.items : words.items, recipe->launch.environment, ending);
    census_take(&job->ranks, orders.run, threads_to_check(run), census);
}

static void execute_once(struct active_run *run, bool wrapped, struct ending *ending,
                         struct census *census)
{
    run->job->launches++;
    if (run->recipe->launch.kind == LAUNCHER_NONE || run->profiler_starts_ranks)
        execute_directly(run, wrapped, ending, census);
    else
        execute_launcher(run, wrapped, ending, census);
}

static bool has_failed(const struct ending *ending, const struct census *census)
{
    return ending->status != 0 || census->hidden_failure;
}

/* Whether the wrapper may be what kept some ranks from starting. */
static bool suspects_wrapper(const struct active_run *run, const struct census *census)
{
    const struct roll *roll = &census->roll;
    if (run->recipe->launch.kind == LAUNCHER_TEXT)
        return !roll->count;
    return census->own_launches == 1 && !census->has_unwrapped && !roll_culprit(roll, true) &&
           (!roll->count || (int)roll->count < roll_count(roll).ranks);
}

/* A launcher of the user's own may enter a container or a host that lacks the wrapper. If it fails
 * before any wrapper has been seen to work, it gets a second try without. */
static void execute_with_fallback(struct active_run *run, struct ending *ending,
                                  struct census *census)
{
    struct lease *lease = run->lease;
    execute_once(run, lease->wrapper != WRAPPER_UNUSABLE, ending, census);
    if (lease->wrapper != WRAPPER_UNTRIED || run->profiler_starts_ranks ||
        ending->kind != ENDED_BY_ITSELF || ending->fatal)
        return;
    if (!has_failed(ending, census) || !suspects_wrapper(run, census)) {
        lease->wrapper = WRAPPER_WORKS;
        return;
    }
    if (job_was_signalled(run->job, ending))
        return;
    run_end_steps(run, ending);
    run_begin_output(run);
    census_free(census);
    execute_once(run, false, ending, census);
    if (ending->kind == ENDED_BY_ITSELF && !has_failed(ending, census))
        lease->wrapper = WRAPPER_UNUSABLE;
}

static int judge(struct active_run *run, const struct observation *observation, struct error *err)
{
    const struct recipe *recipe = run->recipe;
    struct evidence evidence = {run->output, run->errors, recipe->launch.directory,
                                observe_ranks(observation)};
    observe_metrics(observation, &run->findings);
    run->lease->binding_checked = true;
    bool sound = criteria_judge(&recipe->criteria, &evidence, &run->findings, err) == 0;
    bool measured = field(run->findings.metrics, recipe->primary);
    if (observe_untimed(observation) && !(sound && measured))
        return error_set(err, ERROR_INVALID, UNTIMED_ADVICE);
    if (!sound)
        return -1;
    if (!measured)
        return error_set(err, ERROR_INVALID,
                         "the run gave no value for %s, the primary metric; choose another as "
                         "`primary`",
                         recipe->primary);
    return 0;
}

/* A controller that has just come back may keep srun waiting for minutes, without a word. Only one
 * run is doubted, as a slow start may also be the usual thing here. */
static bool started_late(struct active_run *run, const struct observation *observation)
{
    const double quick_start = 1;
    const struct census *census = observation->census;
    if (!run->job->outage_since || !observation->has_launcher ||
        (census->ranks && observation->ending->seconds - census->longest_time < quick_start))
        return false;
    run->job->outage_since = 0;
    run->in_outage = true;
    run_fail(run, RUN_INTERRUPTED,
             &(struct error){ERROR_UNAVAILABLE, "its time may include a wait for Slurm to return"});
    return true;
}

static struct observation observation_of(const struct active_run *run, const struct ending *ending,
                                         const struct census *census)
{
    const struct recipe *recipe = run->recipe;
    json_object *parameters = field(recipe->spec, "parameters");
    bool has_launcher = recipe->launch.kind != LAUNCHER_NONE;
    return (struct observation){
        .ending = ending,
        .census = census,
        .planned_ranks = recipe->ranks,
        .has_launcher = has_launcher,
        .own_launcher = !has_launcher && (recipe->launch.own_launcher || census->own_launches ||
                                          run->lease->wrapper == WRAPPER_UNUSABLE),
        .sized = recipe->ranks > 1 || field(parameters, "ranks") || field(parameters, "nodes")};
}

void execute_command(struct active_run *run)
{
    struct recipe *recipe = run->recipe;
    struct ending ending;
    AUTO_CENSUS struct census census = {0};
    criteria_note_files(&recipe->criteria, recipe->launch.directory);
    run_begin_output(run);
    execute_with_fallback(run, &ending, &census);
    struct observation observation = observation_of(run, &ending, &census);
    if (ending.kind != ENDED_UNSTARTED)
        observe_details(&observation, run->details);
    run_extend_output(run);
    AUTO_FREE char *errors =
        census.hidden_failure ? excerpt_end(run->errors, COMPLAINT_BYTES) : NULL;
    /* The ranks of a launcher in the background were killed by us. */
    AUTO_FREE char *failure = ending.untimed && census.roll.count
                                  ? xstrdup(UNTIMED_ADVICE)
                                  : observe_failure(&observation, errors);
    struct error err;
    if (run_conclude_command(run, failure, &ending) && !started_late(run, &observation) &&
        judge(run, &observation, &err) < 0)
        run_fail(run, RUN_FAILED, &err);
}
