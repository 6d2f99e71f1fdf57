/* execute.c - start a run's command, with or without a launcher, and judge what it did. */
#include "agent/run/active_run.h"

#include "agent/ranks/gpus.h"
#include "agent/ranks/intercept.h"
#include "agent/ranks/rank.h"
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
    const struct job *job = run->job;
    struct strings words = {0};
    strings_add_all(&words, run->profiled_command ? run->profiled_command
                                                  : run->recipe->launch.inner.items);
    pipes_guard(&words, job->executable, job->ranks.directory, job->launches);
    return words;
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

static void execute_directly(struct active_run *run, bool wrapped, struct ending *ending,
                             struct rank_records *records)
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
        intercept_variables(job->executable, job->ranks.directory, job->launches, planned,
                            &job->ranks.stand_ins, &variables);
        intercept_command(job->executable, &words);
    }
    AUTO_FREE char *program =
        program_find(words.items[0], environment_get(planned, "PATH"), launch->directory);
    if (!run->profiler_starts_ranks)
        watch_variables(program, job->ranks.directory, job->launches, planned, &variables);
    AUTO_FREE char **environment = launch_environment_with(planned, &variables);
    supervise(run, words.items, environment, ending);
    if (ranks_have_news(&job->ranks, job->node))
        ranks_read(&job->ranks, job->launches, threads_to_check(run), records);
    /* The kernel would tell us of the command's own launcher, not of its ranks. */
    if (launch->own_launcher || records->own_launches || !wrapped ||
        ending->kind != ENDED_BY_ITSELF)
        return;
    struct rank_end end = {.cpus = job->cpu_mask,
                           .usage = usage_from(&ending->usage),
                           .gpus.devices = arena_text(&run->arena, gpus_visible(with_gpus.items))};
    ranks_add_only(job->node, &end, threads_to_check(run), records);
}

static void execute_launcher(struct active_run *run, bool wrapped, struct ending *ending,
                             struct rank_records *records)
{
    struct job *job = run->job;
    const struct recipe *recipe = run->recipe;
    struct rank_orders orders = {.directory = job->ranks.directory,
                                 .run = job->launches,
                                 .gpus = recipe->spec->gpus_per_rank,
                                 .picks_gpus = recipe->launch.kind != LAUNCHER_SRUN};
    AUTO_STRINGS struct strings words = inner_words(run);
    AUTO_STRINGS struct strings with_wrapper = {0};
    if (wrapped)
        rank_wrap(job->executable, &orders, words.items, &with_wrapper);
    supervise(run, wrapped ? with_wrapper.items : words.items, recipe->launch.environment, ending);
    ranks_read(&job->ranks, orders.run, threads_to_check(run), records);
}

static void execute_once(struct active_run *run, bool wrapped, struct ending *ending,
                         struct rank_records *records)
{
    run->job->launches++;
    *records = (struct rank_records){.arena = &run->arena};
    if (run->recipe->launch.kind == LAUNCHER_NONE || run->profiler_starts_ranks)
        execute_directly(run, wrapped, ending, records);
    else
        execute_launcher(run, wrapped, ending, records);
}

static bool has_failed(const struct ending *ending, const struct rank_records *records)
{
    return ending->status != 0 || records->failure;
}

/* Whether the wrapper may be what kept some ranks from starting. */
static bool suspects_wrapper(const struct active_run *run, const struct rank_records *records)
{
    if (run->recipe->launch.kind == LAUNCHER_TEXT)
        return !records->started.count;
    return records->own_launches == 1 && !records->has_unwrapped && !ranks_blame(records, true) &&
           (!records->started.count || (int)records->started.count < ranks_count(records).ranks);
}

/* A launcher of the user's own may enter a container or a host that lacks the wrapper. If it fails
 * before any wrapper has been seen to work, it gets a second try without. */
static void execute_with_fallback(struct active_run *run, struct ending *ending,
                                  struct rank_records *records)
{
    struct lease *lease = run->lease;
    execute_once(run, lease->wrapper != WRAPPER_UNUSABLE, ending, records);
    if (lease->wrapper != WRAPPER_UNTRIED || run->profiler_starts_ranks ||
        ending->kind != ENDED_BY_ITSELF || ending->fatal)
        return;
    if (!has_failed(ending, records) || !suspects_wrapper(run, records)) {
        lease->wrapper = WRAPPER_WORKS;
        return;
    }
    if (job_was_signalled(run->job, ending))
        return;
    run_end_steps(run, ending);
    run_begin_output(run);
    execute_once(run, false, ending, records);
    if (ending->kind == ENDED_BY_ITSELF && !has_failed(ending, records))
        lease->wrapper = WRAPPER_UNUSABLE;
}

static int judge(struct active_run *run, const struct observation *observation, struct error *err)
{
    const struct recipe *recipe = run->recipe;
    struct run_evidence evidence = {run->output, run->errors, recipe->launch.directory,
                                    observe_ranks(observation)};
    observe_metrics(observation, &run->findings);
    run->lease->binding_checked = true;
    bool sound = criteria_judge(&recipe->criteria, &evidence, &run->findings, err) == 0;
    bool measured = FIND(run->findings.metrics, recipe->spec->primary);
    if (observe_untimed(observation) && !(sound && measured))
        return error_set(err, ERROR_INVALID, UNTIMED_ADVICE);
    if (!sound)
        return -1;
    if (!measured)
        return error_set(err, ERROR_INVALID,
                         "the run gave no value for %s, the primary metric; choose another as "
                         "`primary`",
                         recipe->spec->primary);
    return 0;
}

/* A controller that has just come back may keep its launcher waiting for minutes, without a word.
 * Only one run is doubted, as a slow start may also be the usual thing here. */
static bool started_late(struct active_run *run, const struct observation *observation)
{
    const double quick_start = 1;
    const struct rank_records *records = observation->records;
    if (!run->job->outage_since || !observation->has_launcher ||
        (records->ranks && observation->ending->seconds - records->longest_time < quick_start))
        return false;
    run->job->outage_since = 0;
    run->in_outage = true;
    const struct scheduler *scheduler = run->job->scheduler;
    struct error cause;
    error_set(&cause, ERROR_UNAVAILABLE, "its time may include a wait for %s to return",
              scheduler ? scheduler->title : "the scheduler");
    run_fail(run, RUN_INTERRUPTED, &cause);
    return true;
}

static struct observation observation_of(const struct active_run *run, const struct ending *ending,
                                         const struct rank_records *records)
{
    const struct recipe *recipe = run->recipe;
    bool has_launcher = recipe->launch.kind != LAUNCHER_NONE;
    return (struct observation){
        .ending = ending,
        .records = records,
        .planned_ranks = recipe->spec->ranks,
        .has_launcher = has_launcher,
        .own_launcher = !has_launcher && (recipe->launch.own_launcher || records->own_launches ||
                                          run->lease->wrapper == WRAPPER_UNUSABLE),
        .sized = recipe->spec->ranks > 1 || FIND(recipe->spec->parameters, "ranks") ||
                 FIND(recipe->spec->parameters, "nodes")};
}

void execute_command(struct active_run *run)
{
    struct recipe *recipe = run->recipe;
    struct ending ending;
    struct rank_records records;
    criteria_note_files(&recipe->criteria, recipe->launch.directory);
    run_begin_output(run);
    execute_with_fallback(run, &ending, &records);
    struct observation observation = observation_of(run, &ending, &records);
    if (ending.kind != ENDED_UNSTARTED)
        observe_details(&observation, &run->record.details);
    run_extend_output(run);
    AUTO_FREE char *errors = records.failure ? excerpt_end(run->errors, COMPLAINT_BYTES) : NULL;
    /* The ranks of a launcher in the background were killed by us. */
    const char *failure = ending.untimed && records.started.count
                              ? UNTIMED_ADVICE
                              : observe_failure(&observation, errors);
    struct error err;
    if (run_conclude(run, "the command", failure, &ending) && !started_late(run, &observation) &&
        judge(run, &observation, &err) < 0)
        run_fail(run, RUN_FAILED, &err);
}
