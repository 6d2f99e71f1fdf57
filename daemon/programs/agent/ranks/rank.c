#include "agent/ranks/rank.h"

#include "agent/process/children.h"
#include "agent/ranks/placement.h"
#include "agent/shells/programs.h"
#include "agent/shells/watch.h"
#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/places.h"
#include "campaign/process.h"
#include "model/scheduler.h"
#include "profilers/session.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Goes before the arguments that an mpirun would take for its own, or drop. */
#define ESCAPE '^'

bool status_tells_of_signal(int exit_status)
{
    return exit_status > SIGNAL_BASE && exit_status < SIGNAL_BASE + NSIG;
}

bool rank_is_spared(struct integers spared, const struct rank_end *end)
{
    FOR_EACH (status, spared)
        if (WIFEXITED(end->status) && WEXITSTATUS(end->status) == *status)
            return !end->signalled && !status_tells_of_signal((int)*status);
    return false;
}

char *spared_format(struct integers spared)
{
    struct text text = {0};
    FOR_EACH (status, spared)
        text_printf(&text, ",%d", (int)*status);
    return text_take(&text);
}

struct integers spared_parse(const char *text, struct arena *arena)
{
    struct integers spared = {0};
    while (*(text += strcspn(text, ",:")) == ',')
        *APPEND(arena, &spared) = strtol(++text, NULL, 10);
    return spared;
}

void rank_wrap(const char *executable, const struct rank_orders *orders, char *const *command,
               struct strings *argv)
{
    strings_add_all(argv, (char *[]){(char *)executable, "rank", (char *)orders->directory, NULL});
    AUTO_FREE char *spared = spared_format(orders->spared);
    strings_add_owned(argv, xformat("%d.%d%s", orders->run, orders->launch, spared));
    strings_add_owned(argv, xformat("%d", orders->gpus));
    strings_add(argv, orders->picks_gpus ? "pick" : "given");
    for (; *command; command++) {
        const char *word = *command;
        bool risky = !*word || *word == ESCAPE || *word == '-' || string_equals(word, ":");
        strings_add_owned(argv, risky ? xformat("%c%s", ESCAPE, word) : xstrdup(word));
    }
}

char *rank_node_name(void)
{
    const char *name = scheduler_variable(environ, VARIABLE_NODE);
    return name && *name ? xstrdup(name) : host_name();
}

struct resource_usage usage_from(const struct rusage *usage)
{
    double microseconds = (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1e6 +
                          (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
    return (struct resource_usage){.cpu_time = microseconds / 1e6,
                                   .max_rss = (double)usage->ru_maxrss * 1024,
                                   .context_switches = usage->ru_nvcsw + usage->ru_nivcsw,
                                   .preemptions = usage->ru_nivcsw,
                                   .page_faults = usage->ru_minflt + usage->ru_majflt};
}

/* Empty if that process is not ours to look into. */
static struct strings environment_of(pid_t pid)
{
    AUTO_FREE char *path = xformat("/proc/%d/environ", (int)pid);
    AUTO_TEXT struct text entries = {0};
    struct error err;
    file_read(path, 0, SIZE_MAX, &entries, &err);
    struct strings environment = {0};
    for (size_t at = 0; at < entries.length; at += strlen(entries.data + at) + 1)
        strings_add(&environment, entries.data + at);
    return environment;
}

/* Hydra hands every rank the first node's environment. Its proxy here still has this node's, which
 * this returns; it is empty where ours is right. */
static struct strings environment_of_node(void)
{
    const char *ours = scheduler_variable(environ, VARIABLE_NODE);
    for (pid_t pid = getppid(); ours && getenv("MPI_LOCALRANKID") && pid > 1;
         pid = parent_of(pid)) {
        struct strings outer = environment_of(pid);
        const char *theirs = scheduler_variable(outer.items, VARIABLE_NODE);
        if (theirs && !string_equals(theirs, ours))
            return outer;
        strings_free(&outer);
        if (!theirs)
            break;
    }
    return (struct strings){0};
}

static char *true_node_name(void)
{
    AUTO_STRINGS struct strings node = environment_of_node();
    return node.count ? xstrdup(scheduler_variable(node.items, VARIABLE_NODE)) : rank_node_name();
}

/* From the first of an MPI's variables that is set, or else from the scheduler's: under mpirun,
 * that numbers the daemons that start the ranks. 0 if the launcher does not say. */
static int number_from(const char *const *names, enum job_variable last)
{
    while (*names && !getenv(*names))
        names++;
    const char *value = *names ? getenv(*names) : scheduler_variable(environ, last);
    return value ? (int)strtol(value, NULL, 10) : 0;
}

static int own_rank(void)
{
    return number_from(
        (const char *[]){"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", NULL},
        VARIABLE_RANK);
}

static int local_rank(void)
{
    return number_from((const char *[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                        "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", NULL},
                       VARIABLE_LOCAL_RANK);
}

static void pick_gpus(int count)
{
    AUTO_STRINGS struct strings source = environment_of_node();
    if (!gpus_visible(source.items)) {
        strings_free(&source);
        strings_add_all(&source, environ);
    }
    gpus_assign(&source, count, local_rank());
    for (const char *const *name = gpus_variables; *name; name++) {
        const char *value = environment_get(source.items, *name);
        if (value)
            setenv(*name, value, 1);
    }
}

static int open_records(const char *directory)
{
    AUTO_FREE char *node = true_node_name();
    AUTO_FREE char *path = path_join(directory, node);
    return open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
}

/* One write, to a file that only this node appends to: that is atomic even on NFS. */
static bool append(int records, const struct rank_orders *orders, enum rank_event_kind kind,
                   union rank_event event)
{
    event.head = (struct rank_head){kind, orders->run, orders->launch, own_rank(), getpid()};
    AUTO_FREE char *dump = dump_record(rank_event_records[kind](), &event);
    AUTO_FREE char *line = xformat("%s\n", dump);
    return records >= 0 && write_all(records, line, strlen(line)) == 0;
}

static void record_end(int records, const struct rank_orders *orders, struct rank_end end)
{
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    AUTO_FREE char *cpus = cpus_allowed();
    AUTO_FREE char *scope = orders->gpus ? gpus_scope() : NULL;
    end.usage = usage_from(&children);
    end.at = clock_now();
    end.cpus = cpus;
    end.gpus = (struct rank_gpus){scope ? gpus_visible(environ) : NULL, scope};
    append(records, orders, RANK_ENDED, (union rank_event){.ended = end});
}

bool rank_record_launch(const struct rank_orders *orders, bool wrapped)
{
    AUTO_CLOSE int records = open_records(orders->directory);
    return append(records, orders, RANK_LAUNCH, (union rank_event){.launch.wrapped = wrapped});
}

/* Returns the exit status. `run` starts with its number. */
static int report_failure(const char *directory, const char *run, struct hidden_failure failure)
{
    AUTO_CLOSE int records = open_records(directory);
    struct rank_orders orders = {.run = (int)strtol(run, NULL, 10)};
    return !append(records, &orders, RANK_FAILURE, (union rank_event){.failure = failure});
}

int rank_pipe_main(char **words)
{
    struct hidden_failure failure = {.status = (int)strtol(words[2], NULL, 10),
                                     .command = words[3],
                                     .in_pipe = true,
                                     .cut = string_equals(words[4], "cut")};
    if (failure.status > SIGNAL_BASE && string_equals(getenv(MAY_CRASH_VARIABLE), "1"))
        return 0;
    return report_failure(words[0], words[1], failure);
}

int rank_crash_main(char **words)
{
    const char *colon = strchr(words[0], ':');
    struct hidden_failure failure = {.status = (int)strtol(words[1], NULL, 10),
                                     .command = words[2],
                                     .script = *words[3] ? words[3] : NULL};
    return colon ? report_failure(colon + 1, words[0], failure) : 1;
}

static void watch_shells(const char *name, const struct rank_orders *orders)
{
    AUTO_FREE char *program = name ? program_find(name, getenv("PATH"), ".") : NULL;
    AUTO_STRINGS struct strings variables = {0};
    watch_variables(program, orders->directory, orders->run, environ, &variables);
    FOR_EACH (variable, variables)
        putenv(xstrdup(*variable));
}

int become_command(char **command)
{
    if (command[0])
        execvp(command[0], command);
    int fault = errno;
    fprintf(stderr, "campaign-agent: cannot start %s: %s\n", command[0], strerror(fault));
    return fault == ENOENT ? 127 : 126;
}

static _Noreturn void become_rank(char **command, const sigset_t *mask)
{
    for (char **word = command; *word; word++)
        *word += **word == ESCAPE;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    _exit(become_command(command));
}

/* Until the rank has ended. It is left unreaped. */
static void relay_signals(pid_t rank, const sigset_t *all, bool *signalled)
{
    for (;;) {
        int number = sigwaitinfo(all, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(rank, number);
        *signalled |= number == SIGTERM || number == SIGINT || number == SIGHUP;
        for (siginfo_t end = {0};
             waitid(P_ALL, 0, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid;
             end.si_pid = 0) {
            if (end.si_pid == rank)
                return;
            waitpid(end.si_pid, NULL, 0);
        }
    }
}

static bool await_stragglers(void *unused, double until)
{
    (void)unused;
    pid_t pid = 0;
    while ((pid = waitpid(-1, NULL, WNOHANG)) >= 0 && clock_monotonic() < until)
        if (pid == 0)
            usleep(1000);
    return pid >= 0;
}

static int end_as(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    /* Our core file would replace the rank's. */
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    return 128 + WTERMSIG(status);
}

int rank_main(char **words)
{
    const char *launch = strchr(words[1], '.');
    struct rank_orders orders = {.directory = words[0],
                                 .run = (int)strtol(words[1], NULL, 10),
                                 .launch = launch ? (int)strtol(launch + 1, NULL, 10) : 0,
                                 .gpus = (int)strtol(words[2], NULL, 10),
                                 .picks_gpus = string_equals(words[3], "pick")};
    if (orders.gpus > 0 && orders.picks_gpus)
        pick_gpus(orders.gpus);

    sigset_t all;
    sigset_t inherited;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &inherited);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    AUTO_CLOSE int records = open_records(orders.directory);
    int size = number_from((const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", NULL},
                           VARIABLE_WORLD_SIZE);
    /* A start without an end is all that a wrapper leaves if it is killed. */
    append(records, &orders, RANK_STARTED, (union rank_event){.started.size = size});
    watch_shells(words[RANK_ORDER_WORDS], &orders);
    double own_earlier_wait = core_wait_of(getpid());
    double started = clock_monotonic();
    pid_t rank = fork();
    if (rank == 0)
        become_rank(words + RANK_ORDER_WORDS, &inherited);
    if (rank < 0) {
        perror("campaign-agent: cannot start a rank");
        return 126;
    }
    struct rank_end end = {0};
    relay_signals(rank, &all, &end.signalled);
    end.time = clock_monotonic() - started;
    struct command_times times = {started + end.time, end.time, core_wait_of(rank),
                                  core_wait_of(getpid()) - own_earlier_wait};
    waitpid(rank, &end.status, 0);
    /* They would hold the launcher's pipes open, on a node that the agent cannot reach. */
    stragglers_end(&(struct pids){0}, times, await_stragglers, NULL, &(bool){false}, &end.untimed,
                   &(struct error){0});
    record_end(records, &orders, end);
    /* A launcher would kill the other ranks. */
    AUTO_ARENA struct arena arena = {0};
    return rank_is_spared(spared_parse(words[1], &arena), &end) ? 0 : end_as(end.status);
}

int rank_profile_main(char **words)
{
    AUTO_FREE char *node = true_node_name();
    return session_rank_main(words[0], (struct rank_place){own_rank(), local_rank(), node},
                             words + 1);
}
