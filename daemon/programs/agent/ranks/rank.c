#include "agent/ranks/rank.h"

#include "agent/process/background.h"
#include "agent/ranks/cpus.h"
#include "agent/ranks/gpus.h"
#include "agent/shells/watch.h"
#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/json.h"
#include "campaign/places.h"
#include "campaign/process.h"
#include "profilers/session.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Goes before the arguments that an mpirun would take for its own, or drop. */
#define ESCAPE '^'
#define NODE_VARIABLE "SLURMD_NODENAME"

void rank_wrap(const char *executable, const struct rank_orders *orders, char *const *command,
               struct strings *argv)
{
    strings_add(argv, executable);
    strings_add(argv, "rank");
    strings_add(argv, orders->directory);
    strings_add_owned(argv, xformat("%d.%d", orders->run, orders->launch));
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
    const char *name = getenv(NODE_VARIABLE);
    return name && *name ? xstrdup(name) : host_name();
}

struct usage usage_from(const struct rusage *usage)
{
    double microseconds = (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1e6 +
                          (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
    return (struct usage){.cpu_time = microseconds / 1e6,
                          .max_rss = (double)usage->ru_maxrss * 1024,
                          .context_switches = (double)(usage->ru_nvcsw + usage->ru_nivcsw),
                          .page_faults = (double)(usage->ru_minflt + usage->ru_majflt)};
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
    const char *ours = getenv(NODE_VARIABLE);
    for (pid_t pid = getppid(); ours && getenv("MPI_LOCALRANKID") && pid > 1;
         pid = parent_of(pid)) {
        struct strings outer = environment_of(pid);
        const char *theirs = environment_get(outer.items, NODE_VARIABLE);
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
    return node.count ? xstrdup(environment_get(node.items, NODE_VARIABLE)) : rank_node_name();
}

/* From the first of these variables that is set. Slurm's come last in each list: under mpirun
 * they number the daemons that start the ranks. */
static int number_from(const char *const *names)
{
    while (*names && !getenv(*names))
        names++;
    const char *value = *names ? getenv(*names) : NULL;
    return value ? (int)strtol(value, NULL, 10) : 0;
}

static int own_rank(void)
{
    return number_from((const char *[]){"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                        "PALS_RANKID", "SLURM_PROCID", NULL});
}

/* 0 if the launcher does not say. */
static int world_size(void)
{
    return number_from(
        (const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL});
}

static int local_rank(void)
{
    return number_from((const char *[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                        "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID",
                                        "SLURM_LOCALID", NULL});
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
static bool append(int records, json_object *entry)
{
    AUTO_FREE char *line = xformat("%s\n", json_dump(entry));
    return records >= 0 && write_all(records, line, strlen(line)) == 0;
}

static json_object *new_entry(const char *event, const struct rank_orders *orders)
{
    json_object *entry = json_object_new_object();
    put_text(entry, "event", event);
    put_int(entry, "run", orders->run);
    put_int(entry, "launch", orders->launch);
    put_int(entry, "rank", own_rank());
    put_int(entry, "process", getpid());
    return entry;
}

/* A start without an end is all that a wrapper leaves if it is killed. */
static void record_start(int records, const struct rank_orders *orders)
{
    AUTO_JSON json_object *entry = new_entry("started", orders);
    put_int(entry, "size", world_size());
    append(records, entry);
}

struct rank_ending {
    int status;
    double seconds;
    bool signalled; /* through us, as when the launcher ends the rest after one has failed */
    bool untimed;   /* see background.h */
};

static void record_end(int records, const struct rank_orders *orders, struct rank_ending ending)
{
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    struct usage usage = usage_from(&children);
    AUTO_FREE char *cpus = cpus_allowed();
    AUTO_JSON json_object *entry = new_entry("ended", orders);
    put_int(entry, "status", ending.status);
    put_bool(entry, "signalled", ending.signalled);
    put_bool(entry, "untimed", ending.untimed);
    put_number(entry, "at", clock_now());
    put_text(entry, "cpus", cpus);
    put_number(entry, "time", ending.seconds);
    put_number(entry, "cpu_time", usage.cpu_time);
    put_number(entry, "max_rss", usage.max_rss);
    put_number(entry, "context_switches", usage.context_switches);
    put_number(entry, "page_faults", usage.page_faults);
    if (orders->gpus) {
        AUTO_FREE char *scope = gpus_scope();
        put_text(entry, "gpus", gpus_visible(environ));
        put_text(entry, "gpu_scope", scope);
    }
    append(records, entry);
}

bool rank_record_launch(const struct rank_orders *orders, bool wrapped)
{
    AUTO_CLOSE int records = open_records(orders->directory);
    AUTO_JSON json_object *entry = new_entry("launch", orders);
    put_bool(entry, "wrapped", wrapped);
    return append(records, entry);
}

bool rank_record_failure(const char *directory, int run, const struct hidden_failure *failure)
{
    AUTO_CLOSE int records = open_records(directory);
    AUTO_JSON json_object *entry = new_entry("failure", &(struct rank_orders){.run = run});
    put_int(entry, "status", failure->status);
    put_text(entry, "command", failure->command);
    put_text(entry, "script", failure->script);
    put_bool(entry, "in_pipe", failure->in_pipe);
    put_bool(entry, "cut", failure->cut);
    return append(records, entry);
}

static void watch_shells(const char *name, const struct rank_orders *orders)
{
    AUTO_FREE char *program = name ? program_find(name, getenv("PATH"), ".") : NULL;
    AUTO_STRINGS struct strings variables = {0};
    watch_variables(program, orders->directory, orders->run, environ, &variables);
    for (size_t i = 0; i < variables.count; i++) {
        char *value = variables.items[i];
        const char *variable = strsep(&value, "=");
        setenv(variable, value, 1);
    }
}

static _Noreturn void become_rank(char **command, const sigset_t *mask)
{
    for (char **word = command; *word; word++)
        *word += **word == ESCAPE;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (command[0])
        execvp(command[0], command);
    int fault = errno;
    fprintf(stderr, "campaign-agent: cannot start %s: %s\n", command[0], strerror(fault));
    _exit(fault == ENOENT ? 127 : 126);
}

static int relay_signals(pid_t rank, const sigset_t *all, bool *signalled)
{
    for (;;) {
        int number = sigwaitinfo(all, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(rank, number);
        *signalled |= number == SIGTERM || number == SIGINT || number == SIGHUP;
        int status = 0;
        for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
            if (pid == rank)
                return status;
    }
}

/* Returns whether any are left. */
static bool await_stragglers(double until)
{
    pid_t pid = 0;
    while ((pid = waitpid(-1, NULL, WNOHANG)) >= 0 && clock_monotonic() < until)
        if (pid == 0)
            usleep(1000);
    return pid >= 0;
}

/* They would hold the launcher's pipes open, on a node that the agent cannot reach. Returns
 * whether the rank's work was theirs. */
static bool end_stragglers(double seconds)
{
    const struct pids none = {0};
    double ended = clock_monotonic();
    if (!await_stragglers(ended + BACKGROUND_LOOK))
        return false;
    struct background background = background_look(&none, ended);
    await_stragglers(ended + STRAGGLER_GRACE);
    double lingered = clock_monotonic() - ended;
    struct error err;
    children_kill(&none, &err);
    return background_has_work(background, seconds, lingered);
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
    record_start(records, &orders);
    watch_shells(words[RANK_ORDER_WORDS], &orders);
    double started = clock_monotonic();
    pid_t rank = fork();
    if (rank == 0)
        become_rank(words + RANK_ORDER_WORDS, &inherited);
    if (rank < 0) {
        perror("campaign-agent: cannot start a rank");
        return 126;
    }
    struct rank_ending ending = {0};
    ending.status = relay_signals(rank, &all, &ending.signalled);
    ending.seconds = clock_monotonic() - started;
    ending.untimed = end_stragglers(ending.seconds);
    record_end(records, &orders, ending);
    return end_as(ending.status);
}

int rank_profile_main(char **words)
{
    AUTO_FREE char *node = true_node_name();
    return session_rank_main(words[0], (struct rank_place){own_rank(), local_rank(), node},
                             words + 1);
}
