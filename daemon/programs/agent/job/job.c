#include "agent/job/job.h"
#include "core/syntax/bridge.h" /* BRIDGE */

#include "agent/identity/watch.h"
#include "agent/job/builds.h"
#include "agent/job/machine.h"
#include "agent/job/recipe.h"
#include "agent/job/rounds.h"
#include "agent/job/setup.h"
#include "agent/process/detach.h"
#include "agent/ranks/cpus.h"
#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "campaign/places.h"
#include "campaign/units.h"
#include "core/decisions/allotment.h"
#include "model/job_files.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* BRIDGE */
enum { LARGEST_SLURM_CONF = 16 * 1024 * 1024 };

/* The first value of a key in slurm.conf, or "". */
static char *configured(const char *conf, const char *key)
{
    for (const char *rest = conf; *rest;) {
        AUTO_FREE char *line = string_next_line(&rest);
        const char *start = line + strspn(line, " \t");
        if (strncasecmp(start, key, strlen(key)) == 0)
            return xstrndup(start + strlen(key), strcspn(start + strlen(key), " \t\r#(,"));
    }
    return xstrdup("");
}

/* Many clusters are called "cluster" or "linux", so the controller's address is part of the name.
 */
static char *cluster_name(void)
{
    const char *name = getenv("SLURM_CLUSTER_NAME");
    const char *path = getenv("SLURM_CONF");
    AUTO_TEXT struct text conf = {0};
    struct error ignored;
    if (path)
        file_read(path, 0, LARGEST_SLURM_CONF, &conf, &ignored);
    AUTO_FREE char *host = configured(text_string(&conf), "SlurmctldHost=");
    AUTO_FREE char *port = configured(text_string(&conf), "SlurmctldPort=");
    return xformat("%s%s%s%s%s", name ? name : "unnamed", *host ? " at " : "", host,
                   *host && *port ? ":" : "", *host ? port : "");
}

/* What is kept of the job's time to end a run and the journal: a share, within bounds. */
#define MARGIN_SHARE 0.05
#define LEAST_MARGIN 0.5
#define MOST_MARGIN 60.0
/* Seconds by which Slurm's signal to the batch script may trail that to its steps: after a
 * process that was evidently killed, and after one that may have caught the signal. */
#define SIGNAL_LAG_IF_KILLED 2.0
#define SIGNAL_LAG_OTHERWISE 0.25

void job_fail(struct job *job, const struct error *cause)
{
    if (job->failed)
        return;
    job->failed = true;
    free(job->trouble);
    job->trouble = xstrdup(cause->message);
}

void job_abandon(struct job *job, struct lease *lease, const char *error, const char *output)
{
    lease->abandoned = true;
    if (!job->trouble)
        job->trouble = xstrdup(error);
    json_object *event = journal_event("abandon", lease->position);
    put_text(event, "error", error);
    put_text(event, "output", output);
    if (lease->watch && lease->watch->changed)
        put_text(event, "changed", lease->watch->changed);
    if (lease->watch && lease->watch->is_mixed)
        put_bool(event, "mixed", true);
    journal_write_json(&job->journal, event);
}

static void record_warning(struct job *job, int position, const char *code, const char *message)
{
    json_object *event = journal_event("warning", position);
    put_text(event, "code", code);
    put_text(event, "message", message);
    journal_write_json(&job->journal, event);
}

void job_warn_of_campaign(struct job *job, const char *code, const char *message)
{
    if (set_add(&job->ledgers.announced, message))
        record_warning(job, -1, code, message);
}

void job_warn(struct job *job, struct lease *lease, const char *code, const char *message)
{
    /* These name a metric, a pattern or a file, and each has its own remedy. */
    static const char *const specific[] = {"several-matches", "nothing-to-keep", "no-fingerprint"};
    const char *key = string_index(code, specific, COUNT_OF(specific)) >= 0 ? message : code;
    if (strings_contain(&lease->warned, key))
        return;
    strings_add(&lease->warned, key);
    record_warning(job, lease->position, code, message);
}

const char *job_reason_to_end(struct job *job)
{
    if (job->failed || job->journal.failed)
        return "error";
    if (supervisor_signalled(&job->supervisor, 0))
        return "signal";
    leases_follow_control(&job->leases, false);
    return job->leases.stop ? "stopped" : NULL;
}

char *job_explain_misfit(const struct job *job, const char *what)
{
    return xformat("%s does not fit into a whole job of %s; raise `slurm.time`", what,
                   format_duration(job->duration).text);
}

char *job_explain_change(const struct job *job, const char *sentence)
{
    return xformat("%s, or count afresh with: campaignctl retry %lld --accept-changes", sentence,
                   (long long)field_int(job->leases.header, "campaign", 0));
}

bool job_was_signalled(struct job *job, const struct ending *ending)
{
    if (ending->kind != ENDED_BY_ITSELF)
        return ending->kind == ENDED_SIGNAL;
    int status = ending->status;
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
    bool killed = number == SIGTERM || number == SIGKILL;
    double lag = killed ? SIGNAL_LAG_IF_KILLED : SIGNAL_LAG_OTHERWISE;
    return supervisor_signalled(&job->supervisor, job->slurm_job ? lag : 0);
}

/* ---- Beginning ---- */

static int claim(const struct job *job, const char *identity, struct error *err)
{
    AUTO_FREE char *host = host_name();
    return claim_take(job->directory,
                      &(struct claim){OWNER_AGENT, {host, identity, job->slurm_job}}, err);
}

static int locate(struct job *job, const char *directory, struct error *err)
{
    job->leases.first_directory = get_current_dir_name();
    if (!(job->directory = realpath(directory, NULL)) || chdir(job->directory) < 0)
        return error_errno(err, "cannot enter the job's directory %s", directory);
    if (!(job->executable = realpath("/proc/self/exe", NULL)))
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
    AUTO_FREE char *identity = process_identity(getpid());
    int claimed = claim(job, identity, err);
    if (claimed <= 0)
        return claimed;
    if (journal_open(&job->journal, job->directory, err) < 0)
        return -1;
    if (detach)
        detach_confirm(parent, identity);
    return 1;
}

static void adopt_limits(struct job *job)
{
    json_object *header = job->leases.header;
    job->limits.umask = (mode_t)field_int(header, "umask", job->limits.umask);
    if (!field(header, "stack_limit"))
        return;
    int64_t bytes = field_int(header, "stack_limit", -1);
    rlim_t wanted = bytes < 0 ? RLIM_INFINITY : (rlim_t)bytes;
    struct rlimit *stack = &job->limits.resources[RLIMIT_STACK];
    stack->rlim_cur = wanted < stack->rlim_max ? wanted : stack->rlim_max;
    job->limits.changed |= 1U << RLIMIT_STACK;
}

/* The seconds that the job script took before it started us. */
static double time_used(void)
{
    const char *text = getenv("CAMPAIGN_ELAPSED");
    double seconds = 0;
    return text && parse_real(text, &seconds) ? fmax(seconds, 0) : 0;
}

static void adopt_duration(struct job *job, double started)
{
    json_object *header = job->leases.header;
    job->cores =
        fmax(field_number(header, "cores"), job->slurm_job ? machine_allocated_cores() : 0);
    double affordable =
        fmax(field_number(header, "allowance") / job->cores - JOB_OVERHEAD_SECONDS, LEAST_MARGIN);
    job->duration = field_number(header, "duration");
    job->shortened = field_bool(header, "shortened");
    if (field(header, "allowance") && !(affordable >= job->duration)) {
        job->duration = affordable;
        job->shortened = true;
    }
    if (!(job->duration > 0))
        return;
    double margin = fmin(fmax(job->duration * MARGIN_SHARE, LEAST_MARGIN), MOST_MARGIN);
    job->supervisor.deadline = started + job->duration - margin;
    job->supervisor.last_grace = fmin(job->supervisor.last_grace, margin / 2);
}

static int read_plan(struct job *job, double started, struct error *err)
{
    if (leases_load(&job->leases, job->directory, err) < 0)
        return -1;
    json_object *header = job->leases.header;
    if (string_equals(field_text(header, "scheduler"), "local"))
        job->slurm_job = NULL;
    job->number = (int)field_int(header, "job", 0);
    job->runs_directory = field_text(header, "runs_directory");
    if (!job->runs_directory)
        return error_set(err, ERROR_INVALID, "the job's " JOB_PLAN " has no runs_directory");
    /* A script's own `ulimit` and `umask` stand. */
    if (!job->leases.in_script)
        adopt_limits(job);
    adopt_duration(job, started - (job->leases.in_script ? time_used() : 0));
    AUTO_FREE char *cluster = job->slurm_job ? cluster_name() : NULL;
    ledgers_open(&job->ledgers, VIEW(plan_header, header), job->directory, cluster);
    job->ranks.directory = path_join(job->directory, "ranks");
    return directory_create(job->ranks.directory, err);
}

static void record_start(struct job *job)
{
    json_object *event = journal_event("start", -1);
    put_int(event, "version", JOB_FILES_VERSION);
    put_text(event, "slurm_job", job->slurm_job);
    put_number(event, "cores", job->cores);
    machine_describe(job->node, job->slurm_job ? getenv("SLURM_JOB_NODELIST") : NULL, event);
    journal_write_json(&job->journal, event);
}

/* ---- Ending ---- */

static void record_end(struct job *job, const char *reason)
{
    struct error err;
    if (supervisor_close(&job->supervisor, &err) < 0)
        job_fail(job, &err);
    if (job->journal.failed)
        job_fail(job, &job->journal.failure);
    if (job->outage_since && string_equals(reason, "time"))
        job_fail(job, &job->outage);
    ledgers_remove_mirrors(&job->ledgers);
    json_object *event = journal_event("end", -1);
    put_text(event, "reason", job->failed ? "error" : reason);
    if (job->trouble)
        put_text(event, "error", job->trouble);
    journal_write_json(&job->journal, event);
    journal_sync(&job->journal);
    if (job->journal.failed)
        job_fail(job, &job->journal.failure);
    journal_close(&job->journal);
}

static void work(struct job *job, double started)
{
    job->node = rank_node_name();
    job->cpu_mask = cpus_allowed();
    job->cpu_count = cpus_count(job->cpu_mask);
    job->mpi = mpi_cache_create();
    struct error err;
    if (read_plan(job, started, &err) < 0)
        job_fail(job, &err);
    record_start(job);
    bool built = false;
    const char *reason = job->failed ? "error" : builds_run(job, &built);
    record_end(job, reason ? reason : rounds_run(job, !built && !job->shortened));
}

static void job_free(struct job *job)
{
    for (size_t i = 0; i < job->leases.count; i++) {
        recipe_destroy(job->leases.items[i].recipe);
        watch_destroy(job->leases.items[i].watch);
    }
    ledgers_close(&job->ledgers);
    leases_free(&job->leases);
    free(job->supervisor.keepers.items);
    free(job->supervisor.inherited.items);
    census_reader_free(&job->ranks);
    setup_destroy_all(job->setups);
    mpi_cache_destroy(job->mpi);
    table_free(&job->profilers);
    arena_free(&job->arena);
    free(job->directory);
    free(job->executable);
    free(job->node);
    free(job->cpu_mask);
    free(job->trouble);
}

int job_main(const char *directory, bool detach)
{
    double started = clock_monotonic();
    struct job job = {.limits = limits_current(),
                      .slurm_job = detach ? NULL : getenv("SLURM_JOB_ID")};
    umask(077);
    struct error err;
    int owned = take_over(&job, directory, detach, &err);
    if (owned > 0)
        work(&job, started);
    else if (owned < 0)
        job_fail(&job, &err);
    else if (detach) /* Under Slurm, our messages would land in the owner's job.log. */
        fprintf(stderr, "campaign-agent: the job in %s is claimed already\n", job.directory);
    if (job.trouble)
        fprintf(stderr, "campaign-agent: %s\n", job.trouble);
    /* Under `set -e`, a failure would keep the script from its last lines. */
    int status = job.failed && !job.leases.in_script;
    job_free(&job);
    return status;
}
