#include "agent/work/work.h"

#include "agent/ranks/placement.h"
#include "agent/ranks/rank.h"
#include "campaign/clock.h"
#include "campaign/jobfiles.h"
#include "campaign/places.h"
#include "campaign/units.h"
#include "core/decisions/allotment.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

/* What is kept of the job's time to end a run and the journal: a share, within bounds. */
#define MARGIN_SHARE 0.05
#define LEAST_MARGIN 0.5
#define MOST_MARGIN 60.0

/* ---- What this node tells of itself ---- */

/* The start of a file of the kernel's, or "". Of /proc/cpuinfo the first CPU's entry is enough, and
 * the kernel is slow to write the others. */
static char *read_start(const char *path)
{
    struct text start = {0};
    struct error ignored;
    file_read(path, 0, 4096, &start, &ignored);
    return text_take(&start);
}

static char *cpu_model(void)
{
    AUTO_FREE char *start = read_start("/proc/cpuinfo");
    AUTO_FREE char *entry = xformat("\n%s", start);
    /* x86, POWER, RISC-V, and Arm, which gives only a part number. */
    static const char *const labels[] = {"\nmodel name", "\ncpu\t", "\nuarch", "\nCPU part"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *line = strstr(entry, labels[i]);
        const char *value = line ? strstr(line, ": ") : NULL;
        if (value)
            return xstrndup(value + 2, strcspn(value + 2, "\n"));
    }
    return NULL;
}

/* Adds what tells this node's figures from another's. */
static void machine_describe(struct start_event *start, struct arena *arena)
{
    AUTO_FREE char *path =
        xformat("/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", sched_getcpu());
    char *governor = arena_keep(arena, read_start(path));
    struct utsname system;
    start->cpu_model = arena_keep(arena, cpu_model());
    start->kernel = uname(&system) == 0 ? arena_text(arena, system.release) : NULL;
    start->governor = *governor ? strsep(&governor, "\n") : NULL;
}

static int machine_threads_per_core(void)
{
    AUTO_FREE char *siblings =
        read_start("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list");
    int count = cpus_count(siblings);
    return count > 1 ? count : 1;
}

/* ---- The job ---- */

static int locate(struct job *job, const char *directory, struct error *err)
{
    job->leases.first_directory = arena_keep(&job->arena, get_current_dir_name());
    if (!(job->directory = arena_keep(&job->arena, realpath(directory, NULL))) ||
        chdir(job->directory) < 0)
        return error_errno(err, "cannot enter the job's directory %s", directory);
    if (!(job->executable = arena_keep(&job->arena, realpath("/proc/self/exe", NULL))))
        return error_errno(err, "cannot find the agent's own file");
    return 0;
}

/* Returns 1 once the job is ours and its journal open, 0 if it is another's, or -1. */
static int take_over(struct job *job, const char *directory, bool detach, struct error *err)
{
    detach_descriptors();
    int parent = -1;
    if (locate(job, directory, err) < 0 || (detach && (parent = detach_process(err)) < 0) ||
        supervisor_open(&job->supervisor, err) < 0)
        return -1;
    AUTO_FREE char *host = host_name();
    AUTO_FREE char *identity = process_identity(getpid());
    struct claim claim = {OWNER_AGENT, {host, identity, job->scheduler_id}};
    int claimed = claim_take(job->directory, &claim, err);
    if (claimed <= 0)
        return claimed;
    if (journal_open(&job->journal, job->directory, err) < 0)
        return -1;
    if (detach)
        detach_confirm(parent, identity);
    return 1;
}

static void adopt_limits(struct limits *limits, const struct plan_header *plan)
{
    if (plan->umask >= 0)
        limits->umask = (mode_t)plan->umask;
    if (plan->stack_limit == STACK_UNSAID)
        return;
    rlim_t wanted = plan->stack_limit < 0 ? RLIM_INFINITY : (rlim_t)plan->stack_limit;
    struct rlimit *stack = &limits->resources[RLIMIT_STACK];
    stack->rlim_cur = wanted < stack->rlim_max ? wanted : stack->rlim_max;
    limits->changed |= 1U << RLIMIT_STACK;
}

static void adopt_duration(struct job *job, double started)
{
    struct plan_header *plan = &job->plan;
    /* The other nodes are taken to be like this one. */
    plan->cores =
        fmax(plan->cores, job->scheduler ? job->allocation.cpus / machine_threads_per_core() : 0);
    double affordable = fmax(plan->allowance / plan->cores - JOB_OVERHEAD_SECONDS, LEAST_MARGIN);
    if (!isnan(plan->allowance) && !(affordable >= plan->duration)) {
        plan->duration = affordable;
        plan->shortened = true;
    }
    if (!(plan->duration > 0))
        return;
    double margin = fmin(fmax(plan->duration * MARGIN_SHARE, LEAST_MARGIN), MOST_MARGIN);
    job->supervisor.deadline = started + plan->duration - margin;
    job->supervisor.last_grace = fmin(job->supervisor.last_grace, margin / 2);
}

static int read_plan(struct job *job, double started, struct error *err)
{
    if (leases_load(&job->leases, job->directory, &job->plan, err) < 0)
        return -1;
    /* A job of the daemon's own machine may still lie within one of a cluster's. */
    if (!scheduler_allocates(job->plan.scheduler)) {
        job->scheduler = NULL;
        job->scheduler_id = NULL;
        job->allocation = (struct job_allocation){0};
    }
    if (!job->plan.runs_directory)
        return error_set(err, ERROR_INVALID, "the job's " JOB_PLAN " has no runs_directory");
    /* A script's own `ulimit` and `umask` stand. */
    if (!job->leases.in_script)
        adopt_limits(&job->limits, &job->plan);
    const char *elapsed = job->leases.in_script ? getenv("CAMPAIGN_ELAPSED") : NULL;
    double used = 0; /* by the job script, before it started us */
    adopt_duration(job, started - (elapsed && parse_real(elapsed, &used) ? fmax(used, 0) : 0));
    ledgers_open(&job->ledgers, &job->plan, job->directory, job->allocation.cluster);
    job->ranks.directory = arena_keep(&job->arena, path_join(job->directory, "ranks"));
    return directory_create(job->ranks.directory, err);
}

static void record_start(struct job *job)
{
    union journal_event event = {.start = {.version = JOB_FILES_VERSION,
                                           .scheduler_id = job->scheduler_id,
                                           .cores = job->plan.cores,
                                           .host = job->node,
                                           .nodes = job->allocation.nodes}};
    if (!event.start.nodes.count)
        *APPEND(&job->arena, &event.start.nodes) = job->node;
    machine_describe(&event.start, &job->arena);
    journal_append(&job->journal, start_event_record, &event);
}

static void record_end(struct job *job, enum end_reason reason)
{
    struct error err;
    if (supervisor_close(&job->supervisor, &err) < 0)
        job_fail(job, &err);
    if (job->journal.failed)
        job_fail(job, &job->journal.failure);
    if (job->outage_since && reason == END_TIME)
        job_fail(job, &job->outage);
    ledgers_remove_mirrors(&job->ledgers);
    journal_write(&job->journal, end, .reason = job->failed ? END_ERROR : reason,
                  .error = job->trouble);
    journal_sync(&job->journal);
    if (job->journal.failed)
        job_fail(job, &job->journal.failure);
}

static void work(struct job *job, double started)
{
    job->node = arena_keep(&job->arena, rank_node_name());
    job->cpu_mask = arena_keep(&job->arena, cpus_allowed());
    job->cpu_count = cpus_count(job->cpu_mask);
    if (job->scheduler)
        job->allocation = job->scheduler->agent->allocation(&job->arena);
    struct error err;
    if (read_plan(job, started, &err) < 0)
        job_fail(job, &err);
    record_start(job);
    bool built = false;
    enum end_reason reason = job->failed ? END_ERROR : builds_run(job, &built);
    record_end(job, reason ? reason : rounds_run(job, !built && !job->plan.shortened));
}

int work_main(const char *directory, bool detach)
{
    double started = clock_monotonic();
    static struct job job; /* lasts as long as the process, and so is never freed */
    job = (struct job){.limits = limits_current(),
                       .leases.arena = &job.arena,
                       .scheduler = detach ? NULL : scheduler_around(environ),
                       .scheduler_id = detach ? NULL : scheduler_variable(environ, VARIABLE_JOB)};
    umask(077);
    struct error err;
    int owned = take_over(&job, directory, detach, &err);
    if (owned > 0)
        work(&job, started);
    else if (owned < 0)
        job_fail(&job, &err);
    else if (detach) /* Otherwise our messages would land in the owner's job.log. */
        fprintf(stderr, "campaign-agent: the job in %s is claimed already\n", job.directory);
    if (job.trouble)
        fprintf(stderr, "campaign-agent: %s\n", job.trouble);
    /* Under `set -e`, a failure would keep the script from its last lines. */
    return job.failed && !job.leases.in_script;
}
