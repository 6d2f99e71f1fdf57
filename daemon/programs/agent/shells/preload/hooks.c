/* The library of ../watch.h stands between a shell and these functions of libc. A shell calls
 * them after vfork and in signal handlers, so nothing in this folder allocates; and bash has a
 * getenv and a setenv of its own, so those are not used. */
#include "agent/shells/preload/crashes.h"
#include "agent/shells/preload/handover.h"
#include "agent/shells/programs.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static exec_function *next_execve;

/* glibc gives constructors the arguments of main. */
__attribute__((constructor)) static void begin(int argc, char **argv)
{
    next_execve = (exec_function *)dlsym(RTLD_NEXT, "execve");
    handover_take();
    if (*handover.library && argc > 0 && program_is_shell(argv[0]))
        crashes_begin(argv);
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[])
{
    crashes_note_start(argv, envp);
    return handover_exec(next_execve, path, path, argv, envp);
}

/* Prefixes start their programs with this. */
EXPORTED int execvp(const char *file, char *const argv[])
{
    if (strchr(file, '/'))
        return handover_exec(execvpe, file, file, argv, environ);
    char found[PATH_MAX] = "";
    const char *entry = *entry_of(environ, "PATH=");
    for (const char *at = entry ? strchr(entry, '=') : "=/bin:/usr/bin";
         at && access(found, X_OK) < 0; at = strchr(at + 1, ':'))
        snprintf(found, sizeof found, "%.*s/%s", (int)strcspn(at + 1, ":"), at + 1, file);
    return handover_exec(execvpe, file, found, argv, environ);
}

EXPORTED int kill(pid_t pid, int sig)
{
    if (sig == SIGKILL)
        crashes_note_kill();
    return (int)syscall(SYS_kill, pid, sig);
}

EXPORTED int killpg(pid_t pgrp, int sig)
{
    return kill(-pgrp, sig);
}

static pid_t await_child(pid_t which, int *status, int options, struct rusage *usage)
{
    int unwanted = 0;
    status = status ? status : &unwanted;
    pid_t pid = wait4(which, status, options, usage);
    int fault = errno;
    if (pid > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)))
        crashes_note_end(pid, *status);
    errno = fault;
    return pid;
}

EXPORTED pid_t waitpid(pid_t pid, int *stat_loc, int options)
{
    return await_child(pid, stat_loc, options, NULL);
}

EXPORTED pid_t wait3(int *stat_loc, int options, struct rusage *usage)
{
    return await_child(-1, stat_loc, options, usage);
}
