#include "agent/process/children.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Seconds. A killed process that holds a terabyte, or waits for a file server, takes a while. */
enum { KILL_PATIENCE = 60 };
enum { LONGEST_PAUSE_US = 50000 };
enum { STAT_PARENT = 4, STAT_FLAGS = 9, STAT_START_TIME = 22, STAT_PENDING_SIGNALS = 31 };

void pids_add(struct pids *pids, pid_t pid)
{
    pids->items = xrealloc(pids->items, pids->count + 1, sizeof *pids->items);
    pids->items[pids->count++] = pid;
}

static pid_t *pids_find(const struct pids *pids, pid_t pid)
{
    FOR_EACH (place, *pids)
        if (*place == pid)
            return place;
    return NULL;
}

void pids_remove(struct pids *pids, pid_t pid)
{
    pid_t *place = pids_find(pids, pid);
    if (place)
        *place = pids->items[--pids->count];
}

/* A numeric field of /proc/PID/stat, counted as in proc(5); 0 if it is gone. */
static long long stat_field(pid_t pid, int number)
{
    AUTO_FREE char *text = process_stat_field(pid, number);
    return strtoll(text, NULL, 10);
}

pid_t parent_of(pid_t pid)
{
    return (pid_t)stat_field(pid, STAT_PARENT);
}

bool is_dying(pid_t pid)
{
    const long long killed_by_signal = 0x400; /* the kernel's PF_SIGNALED */
    return (stat_field(pid, STAT_PENDING_SIGNALS) & (1 << (SIGKILL - 1))) ||
           (stat_field(pid, STAT_FLAGS) & killed_by_signal);
}

/* Seconds since it started, to a hundredth; NAN if it is gone. */
static double age_of(pid_t pid)
{
    double started = (double)stat_field(pid, STAT_START_TIME) / (double)sysconf(_SC_CLK_TCK);
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return started > 0 ? (double)now.tv_sec + (double)now.tv_nsec / 1e9 - started : NAN;
}

struct pids children_list(const struct pids *spared)
{
    struct pids children = {0};
    siginfo_t unused;
    if (waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) < 0)
        return children;
    pid_t self = getpid();
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && !pids_find(spared, pid) && parent_of(pid) == self)
            pids_add(&children, pid);
    }
    if (processes)
        closedir(processes);
    return children;
}

int children_kill(const struct pids *spared, struct error *err)
{
    double deadline = clock_monotonic() + KILL_PATIENCE;
    for (useconds_t pause = 200;; pause += pause < LONGEST_PAUSE_US ? pause : 0) {
        struct pids children = children_list(spared);
        AUTO_FREE pid_t *items = children.items;
        if (!children.count)
            return 0;
        if (clock_monotonic() > deadline)
            return error_set(err, ERROR_SYSTEM,
                             "process %d is still there %d s after it was killed, and would "
                             "disturb further runs",
                             (int)items[0], KILL_PATIENCE);
        for (size_t i = 0; i < children.count; i++)
            kill(items[i], SIGKILL);
        usleep(pause);
        for (size_t i = 0; i < children.count; i++)
            waitpid(items[i], NULL, WNOHANG);
    }
}

/* ---- Work in the background ---- */

/* Seconds after a command's end: by which a helper such as `tee` has usually finished, and for
 * which it may go on writing. */
#define BACKGROUND_LOOK 0.02
#define STRAGGLER_GRACE 0.25
/* Seconds. A process that started earlier before the command's end has run beside its work. */
#define LAST_MOMENT 0.05
/* Seconds of CPU time. The `sleep` of a monitoring loop may be fresh too, but it is idle. */
#define BUSY 0.025

static double reaped_cpu_time(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

double core_wait_of(pid_t pid)
{
    AUTO_FREE char *path = xformat("/proc/%d/schedstat", (int)pid);
    AUTO_TEXT struct text fields = {0};
    file_read(path, 0, 96, &fields, IGNORED);
    const char *second = strchr(text_string(&fields), ' ');
    return second ? strtod(second, NULL) / 1e9 : 0;
}

int stragglers_end(const struct pids *spared, struct command_times command, straggler_wait *await,
                   void *context, bool *killed, bool *untimed, struct error *err)
{
    double ended = command.ended;
    if (!await(context, ended + BACKGROUND_LOOK))
        return 0;
    double cpu_before = reaped_cpu_time();
    struct pids children = children_list(spared);
    /* On a busy node, a shell with nothing left to do may still take long to end. */
    double last_moment = LAST_MOMENT + command.waited + command.own_wait;
    bool fresh = false;
    FOR_EACH (child, children)
        fresh |= !is_dying(*child) && age_of(*child) < clock_monotonic() - ended + last_moment;
    free(children.items);
    *killed = await(context, ended + STRAGGLER_GRACE);
    double lingered = clock_monotonic() - ended;
    int outcome = *killed ? children_kill(spared, err) : 0;
    *untimed = fresh && (lingered > command.seconds - command.waited ||
                         reaped_cpu_time() - cpu_before > BUSY);
    return outcome;
}

/* ---- Detaching ---- */

enum { LONGEST_IDENTITY = 512 };

void detach_descriptors(void)
{
    /* With a standard descriptor closed, the next file to be opened would take its place. */
    int null = -1;
    while ((null = open("/dev/null", O_RDWR)) >= 0 && null <= STDERR_FILENO)
        continue;
    if (null >= 0)
        dup2(null, STDIN_FILENO);
    AUTO_STRINGS struct strings open_files = {0};
    directory_list("/proc/self/fd", &open_files, &(struct error){0});
    for (size_t i = 0; i < open_files.count; i++) {
        int fd = (int)strtol(open_files.items[i], NULL, 10);
        if (fd > STDERR_FILENO)
            close(fd);
    }
}

static _Noreturn void await_confirmation(int fd)
{
    struct text identity = {0};
    bool confirmed = read_all(fd, LONGEST_IDENTITY, &identity) == 0 && identity.length &&
                     write_all(STDOUT_FILENO, identity.data, identity.length) == 0;
    _exit(confirmed ? 0 : 1);
}

/* On a cluster the job's end does this. Here, the runs of an agent that crashes would go on beside
 * those of the next job. */
static _Noreturn void clean_up_after(pid_t agent)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(STDIN_FILENO, fd);
    int status = 0;
    while (waitpid(agent, &status, 0) < 0 && errno == EINTR)
        continue;
    struct error ignored;
    _exit(WIFSIGNALED(status) && children_kill(&(struct pids){0}, &ignored) < 0);
}

int detach_process(struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(err, "cannot detach");
    pid_t child = fork();
    if (child < 0)
        return error_errno(err, "cannot detach");
    close(ends[child ? 1 : 0]);
    if (child)
        await_confirmation(ends[0]);
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t agent = fork();
    if (agent < 0)
        return error_errno(err, "cannot detach");
    if (agent) {
        close(ends[1]);
        clean_up_after(agent);
    }
    setsid();
    return ends[1];
}

void detach_confirm(int fd, const char *identity)
{
    AUTO_FREE char *line = xformat("%s\n", identity);
    write_all(fd, line, strlen(line));
    close(fd);
}

/* ---- Starting ---- */

/* execvpe copies the arguments here to run a script without #!. Untouched pages cost nothing. */
enum { CHILD_STACK_BYTES = 1024 * 1024 };

struct limits limits_current(void)
{
    struct limits limits = {.umask = umask(0)};
    umask(limits.umask);
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        getrlimit(resource, &limits.resources[resource]);
    return limits;
}

struct child {
    const struct spawn *spawn;
    const int *streams;
    bool entered; /* the directory */
    int fault;    /* errno */
};

/* Runs in the parent's memory while that waits, so it may only make system calls. */
__attribute__((no_sanitize("address"))) static int become_program(void *argument)
{
    struct child *child = argument;
    const struct spawn *spawn = child->spawn;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    umask(spawn->limits->umask);
    dup2(child->streams[0], STDOUT_FILENO);
    dup2(child->streams[1], STDERR_FILENO);
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        if (spawn->limits->changed & (1U << resource))
            setrlimit(resource, &spawn->limits->resources[resource]);
    static const sigset_t none;
    sigprocmask(SIG_SETMASK, &none, NULL);
    child->entered = chdir(spawn->directory) == 0;
    if (child->entered)
        execvpe(spawn->path, spawn->argv, spawn->environment);
    child->fault = errno;
    return 127;
}

/* This is what posix_spawn does, at the same cost. That call itself can set neither limits nor
 * a umask, and before glibc 2.29 no directory. */
pid_t spawn_process(const struct spawn *spawn, const int streams[2], struct error *err)
{
    static _Alignas(64) char stack[CHILD_STACK_BYTES];
    struct child child = {.spawn = spawn, .streams = streams};
    pid_t pid =
        clone(become_program, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &child);
    if (pid < 0)
        return error_errno(err, "cannot start %s", spawn->path);
    if (!child.fault)
        return pid;
    waitpid(pid, NULL, 0);
    errno = child.fault;
    if (!child.entered)
        return error_errno(err, "cannot enter the directory %s", spawn->directory);
    AUTO_FREE char *path = path_join(spawn->directory, spawn->path);
    if (child.fault == ENOENT && access(path, F_OK) == 0)
        return error_set(err, ERROR_INVALID,
                         "cannot start %s: the interpreter that it names is missing", spawn->path);
    return error_errno(err, "cannot start %s", spawn->path);
}

void forget_own_peak(void)
{
    enum { NEGLIGIBLE_KIB = 256 };
    static long known;
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) < 0 || usage.ru_maxrss < known + NEGLIGIBLE_KIB)
        return;
    malloc_trim(0);
    AUTO_CLOSE int fd = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (fd >= 0 && write_all(fd, "5", 1) == 0 && getrusage(RUSAGE_SELF, &usage) == 0)
        known = usage.ru_maxrss;
}
