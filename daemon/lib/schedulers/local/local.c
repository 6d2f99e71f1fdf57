/* local.c - jobs on this machine. Each is a detached agent or job script, and its id is that
 * process's identity, so a restarted daemon finds it again and never takes another for it. */
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "campaign/places.h"
#include "campaign/process.h"
#include "campaign/units.h"
#include "model/job_files.h"
#include "model/journal.h"
#include "schedulers/job_script.h"
#include "schedulers/local/topology.h"
#include "schedulers/remarks.h"
#include "schedulers/slurm/options.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The agent only has to write its claim, but a shared file system may stall. */
enum { DETACH_DEADLINE_SECONDS = 60 };
/* More than the journal's `end` line can take. */
enum { JOURNAL_TAIL_BYTES = 16 * 1024 };

/* Stands for the boot in the identity of a process that had ended when it was asked for. */
#define NO_BOOT "ended"

/* The most that Linux can be built for. A plain cpu_set_t ends at 1024. */
enum { MOST_CPUS = 8192, SET_BYTES = MOST_CPUS / 8 };

/* A core goes by the number of its first hardware thread. */
static size_t core_of(const char *directory, size_t cpu)
{
    struct error err;
    AUTO_FREE char *path = xformat("%s/cpu%zu/topology/thread_siblings_list", directory, cpu);
    AUTO_TEXT struct text siblings = {0};
    if (file_read(path, 0, 16, &siblings, &err) < 0 || siblings.length == 0)
        return cpu;
    return strtoul(siblings.data, NULL, 10);
}

int topology_read(const char *directory, struct topology *topology, struct error *err)
{
    cpu_set_t cpus[MOST_CPUS / CPU_SETSIZE];
    cpu_set_t cores[MOST_CPUS / CPU_SETSIZE] = {0};
    if (sched_getaffinity(getpid(), SET_BYTES, cpus) < 0)
        return error_errno(err, "cannot tell which CPUs the daemon may use");
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, SET_BYTES, cpus))
            CPU_SET_S(core_of(directory, cpu), SET_BYTES, cores);
    topology->cores = CPU_COUNT_S(SET_BYTES, cores);
    topology->cpus = CPU_COUNT_S(SET_BYTES, cpus);
    return 0;
}

static int survey(const struct scheduler *self, const struct resource_request *request,
                  struct arena *arena, struct site *site, struct error *err)
{
    (void)self, (void)request, (void)arena;
    struct topology topology;
    if (topology_read(TOPOLOGY_DIRECTORY, &topology, err) < 0)
        return -1;
    *site = (struct site){.nodes = 1,
                          .cores_per_node = topology.cores,
                          .cpus_per_node = topology.cpus,
                          .max_time = INFINITY};
    return 0;
}

/* The PID of "HOST/BOOT/PID/START", or 0 if the text is no identity. */
static pid_t pid_of(const char *identity)
{
    const char *boot = strchr(identity, '/');
    const char *number = boot ? strchr(boot + 1, '/') : NULL;
    char *end = NULL;
    long pid = number ? strtol(number + 1, &end, 10) : 0;
    return pid > 0 && pid <= INT_MAX && *end == '/' ? (pid_t)pid : 0;
}

static int host_length(const char *identity)
{
    return (int)strcspn(identity, "/");
}

enum whereabouts { PROCESS_GONE, PROCESS_BEFORE_BOOT, PROCESS_ALIVE, PROCESS_ELSEWHERE };

static int locate(const char *identity, enum whereabouts *whereabouts, struct error *err)
{
    /* If even we cannot be seen, for want of a descriptor say, then absence proves nothing. */
    AUTO_FREE char *own = process_identity(getpid());
    if (!own)
        return error_set(err, ERROR_UNAVAILABLE, "cannot read the list of processes in /proc");
    pid_t pid = pid_of(identity);
    AUTO_FREE char *present = pid ? process_identity(pid) : NULL;
    size_t host = (size_t)host_length(own) + 1;
    if (pid && strncmp(identity, own, host) != 0)
        *whereabouts = PROCESS_ELSEWHERE;
    else if (pid && !string_starts(identity + host, NO_BOOT "/") &&
             strncmp(identity, own, host + strcspn(own + host, "/")) != 0)
        *whereabouts = PROCESS_BEFORE_BOOT;
    else
        *whereabouts = string_equals(present, identity) ? PROCESS_ALIVE : PROCESS_GONE;
    return 0;
}

/* Leaves `id` as it is unless an agent has claimed the job. */
static int read_claimant(const char *directory, char id[JOB_ID_SIZE], struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct claim claim;
    if (claim_read(directory, &claim, &arena, err) < 0)
        return err->kind == ERROR_NOT_FOUND ? 0 : -1;
    if (claim.owner == OWNER_AGENT && claim.agent.process)
        snprintf(id, JOB_ID_SIZE, "%s", claim.agent.process);
    return 0;
}

static enum submit_outcome explain_start(const char *program, const struct job_launch *launch,
                                         const struct process_result *result, struct error *err)
{
    if (result->timed_out) {
        error_record(err, ERROR_UNAVAILABLE,
                     "the agent did not start within %d s; check the file system of %s",
                     DETACH_DEADLINE_SECONDS, launch->directory);
        return SUBMIT_UNCERTAIN;
    }
    AUTO_FREE char *status = process_describe_status(result->status);
    error_record(err, ERROR_SYSTEM, "%s did not start the job%s%s", program,
                 result->status ? ": it ended with " : "", result->status ? status : "");
    remarks_append(err, text_string(&result->errors));
    return WIFSIGNALED(result->status) ? SUBMIT_UNCERTAIN : SUBMIT_REFUSED;
}

static enum submit_outcome run_starter(const struct job_launch *launch, char *const *argv,
                                       struct process_result *result, struct error *err)
{
    struct process_request request = {
        .argv = argv,
        .environment = launch->environment ? launch->environment : (char *[]){NULL},
        .deadline = DETACH_DEADLINE_SECONDS,
    };
    if (process_run(&request, result, err) == 0)
        return SUBMIT_ACCEPTED;
    bool passing = errno == EAGAIN || errno == ENOMEM || errno == EMFILE || errno == ENFILE ||
                   errno == ETXTBSY;
    return passing ? SUBMIT_LATER : SUBMIT_REFUSED;
}

static enum submit_outcome start_agent(const struct job_launch *launch, char id[JOB_ID_SIZE],
                                       struct error *err)
{
    char *argv[] = {(char *)launch->agent, "job", "--detach", (char *)launch->directory, NULL};
    AUTO_RESULT struct process_result result = {0};
    enum submit_outcome outcome = run_starter(launch, argv, &result, err);
    if (outcome != SUBMIT_ACCEPTED)
        return outcome;

    const char *printed = text_string(&result.output);
    if (process_succeeded(&result) && pid_of(printed))
        snprintf(id, JOB_ID_SIZE, "%.*s", (int)strcspn(printed, "\n"), printed);
    /* An earlier attempt may have got there first. */
    else if (!result.timed_out && read_claimant(launch->directory, id, err) < 0)
        return SUBMIT_UNCERTAIN;
    return id[0] ? SUBMIT_ACCEPTED : explain_start(launch->agent, launch, &result, err);
}

/* One that has ended already gets an identity that no process has. */
static void identify(int pid, char id[JOB_ID_SIZE])
{
    AUTO_FREE char *identity = process_identity(pid);
    AUTO_FREE char *host = host_name();
    if (identity)
        snprintf(id, JOB_ID_SIZE, "%s", identity);
    else
        snprintf(id, JOB_ID_SIZE, "%.40s/" NO_BOOT "/%d/0", host, pid);
}

static enum submit_outcome start_script(const struct job_launch *launch, char id[JOB_ID_SIZE],
                                        struct error *err)
{
    static char starter[] = "cd -- \"$1\" && : >>\"$3\" && echo $$ && exec \"$2\" >>\"$3\" 2>&1";
    AUTO_FREE char *script = job_script_write(launch, "#!/bin/bash\n", ENDS_SCRIPT_ALONE, err);
    if (!script)
        return SUBMIT_LATER;
    AUTO_FREE char *log = path_join(launch->directory, JOB_LOG);
    const char *base = launch->request->base;
    char *argv[] = {"/usr/bin/setsid",
                    "--fork",
                    "/bin/bash",
                    "-c",
                    starter,
                    "bash",
                    (char *)(base ? base : launch->directory),
                    script,
                    log,
                    NULL};
    AUTO_RESULT struct process_result result = {0};
    enum submit_outcome outcome = run_starter(launch, argv, &result, err);
    if (outcome != SUBMIT_ACCEPTED)
        return outcome;
    /* The user's BASH_ENV may have printed something first. */
    text_truncate(&result.output, result.output.length ? result.output.length - 1 : 0);
    const char *newline = strrchr(text_string(&result.output), '\n');
    int64_t pid = 0;
    if (!parse_integer(newline ? newline + 1 : text_string(&result.output), &pid))
        return explain_start("the job script", launch, &result, err);
    identify((int)pid, id);
    return SUBMIT_ACCEPTED;
}

static enum submit_outcome submit(const struct scheduler *self, const struct job_launch *launch,
                                  char id[JOB_ID_SIZE], struct error *err)
{
    (void)self;
    id[0] = '\0';
    return launch->request->script ? start_script(launch, id, err) : start_agent(launch, id, err);
}

static bool journal_has_ended(const char *directory)
{
    struct error err;
    struct stat status;
    AUTO_FREE char *path = path_join(directory, JOB_JOURNAL);
    AUTO_TEXT struct text tail = {0};
    if (stat(path, &status) < 0)
        return false;
    off_t offset = status.st_size > JOURNAL_TAIL_BYTES ? status.st_size - JOURNAL_TAIL_BYTES : 0;
    if (file_read(path, offset, JOURNAL_TAIL_BYTES, &tail, &err) < 0 || tail.length == 0 ||
        tail.data[tail.length - 1] != '\n')
        return false;

    text_truncate(&tail, tail.length - 1);
    const char *newline = strrchr(tail.data, '\n');
    const char *line = newline ? newline + 1 : tail.data;
    AUTO_ARENA struct arena arena = {0};
    return journal_event_parse(line, strlen(line), &arena).head.event == JOURNAL_END;
}

static int query_one(struct job_status *job, struct error *err)
{
    job->presence = PRESENCE_ABSENT;
    job->cancelled = false;
    job->state[0] = job->reason[0] = '\0';
    job->expected_start = NAN;
    if (!job->id[0] && read_claimant(job->directory, job->id, err) < 0)
        return -1;
    if (!job->id[0])
        return 0;

    enum whereabouts whereabouts;
    if (locate(job->id, &whereabouts, err) < 0)
        return -1;
    bool ended = whereabouts == PROCESS_ELSEWHERE ? journal_has_ended(job->directory)
                                                  : whereabouts != PROCESS_ALIVE;
    if (whereabouts == PROCESS_BEFORE_BOOT)
        snprintf(job->state, sizeof job->state, "REBOOTED");
    job->presence = ended ? PRESENCE_ENDED : PRESENCE_RUNNING;
    if (!ended && whereabouts == PROCESS_ELSEWHERE)
        snprintf(job->reason, sizeof job->reason, "started on %.*s, which cannot be seen from here",
                 host_length(job->id), job->id);
    return 0;
}

static int query(const struct scheduler *self, struct job_status *jobs, size_t count,
                 struct error *err)
{
    (void)self;
    for (size_t i = 0; i < count; i++)
        if (query_one(&jobs[i], err) < 0)
            return -1;
    return 0;
}

static int cancel(const struct scheduler *self, const struct job_status *jobs, size_t count,
                  struct error *err)
{
    (void)self;
    for (size_t i = 0; i < count; i++) {
        const char *id = jobs[i].id;
        enum whereabouts whereabouts = PROCESS_GONE;
        if (jobs[i].unwanted && locate(id, &whereabouts, err) < 0)
            return -1;
        if (whereabouts == PROCESS_ELSEWHERE)
            return error_set(
                err, ERROR_UNAVAILABLE,
                "the job was started on %.*s; run `kill %d` there, or campaignd itself",
                host_length(id), id, pid_of(id));
        if (whereabouts == PROCESS_ALIVE && kill(pid_of(id), SIGTERM) < 0 && errno != ESRCH)
            return error_errno(err, "cannot stop the job's agent, process %d", pid_of(id));
    }
    return 0;
}

static const struct mishap mishaps[] = {{"REBOOTED", .cause = "the machine was restarted"}, {0}};

SCHEDULER(local) = {
    .name = "local",
    .title = "this machine",
    .launcher = "mpirun",
    /* A cluster's job script can be tried here, with the sizes that it asks for. */
    .planner = &(const struct planner_side){survey, .read_directives = sbatch_directives},
    .daemon = &(const struct daemon_side){submit, query, cancel, .slowest_query = 1,
                                          .mishaps = mishaps},
};
