/* The library of ../watch.h. It stands between a shell and libc's exec and wait, and changes the
 * result of neither. A shell calls them after vfork and in signal handlers, so nothing here
 * allocates; and bash has a getenv and a setenv of its own, so those are not used. */
#include "agent/shells/carriers.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define PRELOAD "LD_PRELOAD="
#define ORDER WATCH_VARIABLE "="

enum { MOST_CHILDREN = 512, MOST_TEES = 16, SIGNAL_BASE = 128 };

/* What a child notes of itself as it becomes a program. */
struct child {
    char name[96];
    bool in_background;
    ino_t input, output; /* of pipes, else 0 */
};

/* A shell shares it with its forks. A place is free if its pid is 0. */
struct children {
    _Atomic pid_t pids[MOST_CHILDREN];
    struct child notes[MOST_CHILDREN];
};

/* A pipe that may lead into `tee`. Its two ends are reaped in either order. */
struct tee {
    ino_t pipe;
    bool has_reader;
    int writer_status;
    struct child writer;
};

typedef int exec_function(const char *, char *const *, char *const *);

static exec_function *next_execve;
static char library[64];          /* /proc/AGENT/fd/N; empty if nothing is to be watched */
static char order[PATH_MAX + 64]; /* the whole entry of the environment */
static struct children *children; /* NULL unless this is a shell */
static struct tee tees[MOST_TEES];

/* ---- Coming and going unseen ---- */

static char **find_entry(char **environment, const char *start)
{
    while (*environment && strncmp(*environment, start, strlen(start)) != 0)
        environment++;
    return environment;
}

static void remove_entry(char **entry)
{
    for (; *entry; entry++)
        entry[0] = entry[1];
}

__attribute__((constructor)) static void leave_environment(void)
{
    next_execve = (exec_function *)dlsym(RTLD_NEXT, "execve");
    char **given = find_entry(environ, ORDER);
    if (!*given || !*find_entry(environ, PRELOAD))
        return;
    snprintf(order, sizeof order, "%s", *given);
    remove_entry(given);
    char **preload = find_entry(environ, PRELOAD);
    char *colon = strrchr(*preload, ':');
    snprintf(library, sizeof library, "%s", colon ? colon + 1 : *preload + strlen(PRELOAD));
    if (colon)
        *colon = '\0';
    else
        remove_entry(preload);
    if (!is_watched_shell(program_invocation_name))
        return;
    void *shared =
        mmap(NULL, sizeof *children, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    children = shared == MAP_FAILED ? NULL : shared;
}

static int execute(exec_function *exec, const char *path, char *const *argv,
                   char *const *environment)
{
    /* The library is gone with the agent, which a script in the background may outlive. */
    if (!*library || !environment || !carries_watch(path) || access(library, R_OK) < 0)
        return exec(path, argv, environment);
    size_t count = 0;
    while (environment[count])
        count++;
    char *entries[count + 3];
    entries[0] = order;
    memcpy(entries + 1, environment, count * sizeof *entries);
    entries[count + 1] = entries[count + 2] = NULL;
    char **others = find_entry(entries, PRELOAD);
    char preload[strlen(*others ? *others : PRELOAD) + sizeof library + 1];
    stpcpy(*others ? stpcpy(stpcpy(preload, *others), ":") : stpcpy(preload, PRELOAD), library);
    *others = preload;
    return exec(path, argv, entries);
}

/* ---- The children ---- */

static ino_t pipe_at(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) ? status.st_ino : 0;
}

/* Gives the first place that has pid `from` to `to`. NULL if there is none. */
static struct child *take_place(pid_t from, pid_t to)
{
    for (size_t i = 0; children && i < MOST_CHILDREN; i++)
        if (children->pids[i] == from &&
            atomic_compare_exchange_strong(&children->pids[i], &(pid_t){from}, to))
            return &children->notes[i];
    return NULL;
}

/* A shell makes the commands that it does not wait for deaf to SIGINT. */
static bool is_in_background(void)
{
    struct sigaction interrupt;
    return sigaction(SIGINT, NULL, &interrupt) == 0 && interrupt.sa_handler == SIG_IGN;
}

static void note_start(const char *name)
{
    pid_t self = getpid();
    struct child *child = take_place(self, self);
    child = child ? child : take_place(0, self);
    if (!child)
        return;
    *child = (struct child){.in_background = is_in_background(),
                            .input = pipe_at(STDIN_FILENO),
                            .output = pipe_at(STDOUT_FILENO)};
    size_t length = strlen(name);
    size_t cut = length < sizeof child->name ? 0 : length + 1 - sizeof child->name;
    memcpy(child->name, name + cut, length - cut);
}

static void report(const struct child *child, int status, char *kind)
{
    char agent[sizeof library + 8];
    char number[16];
    char run[sizeof order];
    snprintf(agent, sizeof agent, "%.*s/exe", (int)(strstr(library, "/fd/") - library), library);
    snprintf(number, sizeof number, "%d", status);
    snprintf(run, sizeof run, "%s", order + strlen(ORDER));
    char *directory = strchr(run, ':');
    *directory++ = '\0';
    char *argv[] = {"campaign-agent", "failure",           directory, run,
                    number,           (char *)child->name, kind,      NULL};
    /* The shell's handler of SIGCHLD must not get at this child. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t pid = 0;
    if (posix_spawn(&pid, agent, NULL, NULL, argv, environ) == 0)
        wait4(pid, NULL, 0, NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static bool is_fault(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGXCPU || signal == SIGXFSZ;
}

/* `time` and its kin pass a fault on as an exit status. SIGKILL is the kernel's answer to a lack
 * of memory, but also how helpers are ended. */
static bool has_crashed(const struct child *child, int status)
{
    if (WIFEXITED(status))
        return is_fault(WEXITSTATUS(status) - SIGNAL_BASE);
    if (WTERMSIG(status) != SIGKILL)
        return is_fault(WTERMSIG(status));
    return !child->in_background && !is_in_background() &&
           strcmp(basename(child->name), "timeout") != 0;
}

static struct tee *tee_of(ino_t pipe)
{
    struct tee *tee = &tees[pipe % MOST_TEES];
    if (tee->pipe != pipe)
        *tee = (struct tee){.pipe = pipe};
    return tee;
}

/* The output of the work goes into `tee`. Other pipelines of a script often fail by design. */
static void judge_tee(const struct child *child, int exit_status)
{
    struct tee *tee = NULL;
    if (child->input && strcmp(basename(child->name), "tee") == 0) {
        tee = tee_of(child->input);
        tee->has_reader = true;
    } else if (exit_status && exit_status != SIGNAL_BASE + SIGPIPE && child->output &&
               child->output != pipe_at(STDOUT_FILENO)) {
        tee = tee_of(child->output);
        tee->writer = *child;
        tee->writer_status = exit_status;
    }
    if (tee && tee->has_reader && tee->writer_status)
        report(&tee->writer, tee->writer_status, "tee");
}

static void note_end(pid_t pid, int status)
{
    const struct child *noted = take_place(pid, pid);
    if (!noted)
        return;
    struct child child = *noted;
    take_place(pid, 0);
    int as_shell = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_BASE + WTERMSIG(status);
    if (has_crashed(&child, status))
        report(&child, as_shell, "crash");
    else if (WIFEXITED(status))
        judge_tee(&child, as_shell);
}

static pid_t await_child(pid_t which, int *status, int options, struct rusage *usage)
{
    int ours = 0;
    status = status ? status : &ours;
    pid_t pid = wait4(which, status, options, usage);
    int fault = errno;
    if (pid > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)))
        note_end(pid, *status);
    errno = fault;
    return pid;
}

/* ---- In libc's place ---- */

EXPORTED int execve(const char *path, char *const argv[], char *const envp[])
{
    if (children)
        note_start(argv[0] ? argv[0] : path);
    return execute(next_execve, path, argv, envp);
}

EXPORTED int execvp(const char *file, char *const argv[])
{
    return execute(execvpe, file, argv, environ);
}

EXPORTED pid_t waitpid(pid_t pid, int *stat_loc, int options)
{
    return await_child(pid, stat_loc, options, NULL);
}

EXPORTED pid_t wait3(int *stat_loc, int options, struct rusage *usage)
{
    return await_child(-1, stat_loc, options, usage);
}
