/* This is what posix_spawn does, at the same cost. That call itself can set neither limits nor
 * a umask, and before glibc 2.29 no directory. */
#include "agent/process/spawn.h"

#include "campaign/files.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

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
