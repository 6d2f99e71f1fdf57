/* The library of ../watch.h stands between a shell and some functions of libc. A shell calls
 * them after vfork and in signal handlers, so nothing here allocates; and bash has a
 * getenv and a setenv of its own, so those are not used. */
#include "agent/shells/programs.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- Pass the watch from shell to shell, unseen by scripts and other programs ---- */

#define PRELOAD "LD_PRELOAD="
#define SEARCH_PATH "PATH="

typedef int exec_function(const char *path, char *const *argv, char *const *environment);

/* What the agent has put into the environment. All are empty if nothing is to be watched. */
static struct {
    char library[64];
    char agent[64];
    const char *watch_entry;
    char stand_ins[4096]; /* with its colon; empty if PATH had none */
} handover;

/* The entry that starts with `prefix`, else the NULL at the end. */
static char **entry_of(char *const *environment, const char *prefix)
{
    while (*environment && strncmp(*environment, prefix, strlen(prefix)) != 0)
        environment++;
    return (char **)environment;
}

static size_t count_of(char *const *list)
{
    size_t count = 0;
    while (list[count])
        count++;
    return count;
}

static void remove_entry(char **entry)
{
    for (; *entry; entry++)
        entry[0] = entry[1];
}

static void take_library(char **preload)
{
    char *colon = strrchr(*preload, ':');
    const char *library = colon ? colon + 1 : *preload + strlen(PRELOAD);
    const char *descriptor = strstr(library, "/fd/");
    if (!descriptor)
        return;
    snprintf(handover.library, sizeof handover.library, "%s", library);
    snprintf(handover.agent, sizeof handover.agent, "%.*s/exe", (int)(descriptor - library),
             library);
    if (colon)
        *colon = '\0';
    else
        remove_entry(preload);
}

/* A script may take the MPI's prefix from where it finds mpirun. */
static void take_stand_ins(char *directories)
{
    size_t length = strcspn(directories, ":") + 1;
    if (!directories[length - 1] || length >= sizeof handover.stand_ins ||
        !memmem(directories, length, STAND_INS, strlen(STAND_INS)))
        return;
    memcpy(handover.stand_ins, directories, length);
    memmove(directories, directories + length, strlen(directories + length) + 1);
}

/* Moves the handover out of the environment, before the program reads it. */
static void handover_take(void)
{
    char **watch = entry_of(environ, WATCH_VARIABLE "=");
    if (!*watch || !*entry_of(environ, PRELOAD))
        return;
    handover.watch_entry = *watch;
    remove_entry(watch);
    take_library(entry_of(environ, PRELOAD));
    char *search_path = *entry_of(environ, SEARCH_PATH);
    if (search_path)
        take_stand_ins(search_path + strlen(SEARCH_PATH));
}

/* A script in the background may outlive it. */
static bool has_agent(void)
{
    return access(handover.library, R_OK) == 0;
}

static int exec_launcher(exec_function *exec, const char *path, char *const *argv,
                         char *const *environment)
{
    size_t count = count_of(argv);
    char *words[count + 3];
    memcpy(words + 2, argv, (count + 1) * sizeof *words);
    words[0] = "campaign-agent";
    words[1] = "launch";
    words[2] = (char *)path;
    return exec(handover.agent, words, environment);
}

/* Calls `exec`, with what the program is to get of the handover. A launcher is started through
 * the agent. `found` is the file that `path` stands for. */
static int handover_exec(exec_function *exec, const char *path, const char *found,
                         char *const *argv, char *const *environment)
{
    if (!environment || !argv[0])
        return exec(path, argv, environment);
    if (program_is_named(path, launcher_names) && *entry_of(environment, RANKS_VARIABLE "=") &&
        access(found, X_OK) == 0 && has_agent())
        return exec_launcher(exec, found, argv, environment);

    size_t count = count_of(environment);
    char *entries[count + 3];
    memcpy(entries, environment, count * sizeof *entries);
    entries[count] = entries[count + 1] = entries[count + 2] = NULL;
    bool is_watched = program_is_watched(found) && has_agent();

    char **search_path = entry_of(entries, SEARCH_PATH);
    char longer_path[(*search_path ? strlen(*search_path) : 0) + strlen(handover.stand_ins) + 1];
    if (*search_path && (is_watched || strcmp(basename(path), "which") != 0)) {
        stpcpy(stpcpy(stpcpy(longer_path, SEARCH_PATH), handover.stand_ins),
               *search_path + strlen(SEARCH_PATH));
        *search_path = longer_path;
    }
    if (!is_watched)
        return exec(path, argv, entries);

    entries[count] = (char *)handover.watch_entry;
    char **others = entry_of(entries, PRELOAD);
    char preload[strlen(*others ? *others : PRELOAD) + sizeof handover.library + 1];
    stpcpy(*others ? stpcpy(stpcpy(preload, *others), ":") : stpcpy(preload, PRELOAD),
           handover.library);
    *others = preload;
    return exec(path, argv, entries);
}

/* ---- Note what a shell's children become, and report those that crash ---- */

/* Those that one shell has at once. */
enum { MOST_CHILDREN = 1024 };

struct shell_child {
    char name[96];
    bool may_crash;
    bool kills;         /* as pkill does */
    bool may_be_killed; /* it ran while the script killed something */
};

/* A shell shares it with its forks. A slot is free if its pid is 0. */
static struct {
    _Atomic pid_t pids[MOST_CHILDREN];
    struct shell_child children[MOST_CHILDREN];
} * slots;

static const char *script = "";
/* It tells the rank and the node, and unlike the shell's own it is never rebuilt. */
static char **first_environment;

/* In a shell, with its arguments. Elsewhere no child is noted. */
static void crashes_begin(char *const *argv)
{
    void *shared =
        mmap(NULL, sizeof *slots, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    slots = shared == MAP_FAILED ? NULL : shared;
    first_environment = environ;
    /* The options -c and -o take a word that is no file. */
    for (argv++; *argv && **argv == '-' && !strpbrk(*argv, "co");)
        argv++;
    if (*argv && **argv != '-')
        script = *argv;
}

static int find_slot(pid_t pid)
{
    for (int i = 0; slots && i < MOST_CHILDREN; i++)
        if (slots->pids[i] == pid)
            return i;
    return -1;
}

/* An orphan is reaped elsewhere, and so never frees its slot. */
static bool is_gone(pid_t pid)
{
    return getpgid(pid) < 0 && errno == ESRCH;
}

static int claim_slot(pid_t pid)
{
    for (int i = 0; slots && i < 2 * MOST_CHILDREN; i++) {
        _Atomic pid_t *slot = &slots->pids[i % MOST_CHILDREN];
        pid_t holder = *slot;
        if ((!holder || (i >= MOST_CHILDREN && is_gone(holder))) &&
            atomic_compare_exchange_strong(slot, &holder, pid))
            return i % MOST_CHILDREN;
    }
    return -1;
}

/* ---- SIGKILL, which is the kernel's answer to a lack of memory, but also ends helpers ---- */

/* Without --signal or --kill-after, which are -s and -k, timeout sends only SIGTERM. */
static bool chooses_signal(char *const *options)
{
    for (; *options && **options == '-'; options++) {
        char letter = (*options)[strspn(*options, "-v")];
        if (letter == 's' || letter == 'k')
            return true;
    }
    return false;
}

static bool may_kill(char *const *argv)
{
    static const char *const killers[] = {"kill", "pkill", "killall", "fuser", NULL};
    bool has_program = program_is_prefix(argv[0]) || strcmp(basename(argv[0]), "xargs") == 0;
    for (char *const *word = argv; *word && (word == argv || has_program); word++) {
        if (program_is_named(*word, killers) ||
            (strcmp(basename(*word), "timeout") == 0 && chooses_signal(word + 1)))
            return true;
    }
    return false;
}

static bool is_killer_running(void)
{
    for (int i = 0; i < MOST_CHILDREN; i++)
        if (slots->pids[i] && slots->children[i].kills)
            return true;
    return false;
}

/* Before the shell sends SIGKILL, which may end any of its present children. */
static void crashes_note_kill(void)
{
    for (int i = 0; slots && i < MOST_CHILDREN; i++)
        if (slots->pids[i])
            slots->children[i].may_be_killed = true;
}

/* ---- A child's life ---- */

/* In a child that is about to become this program. */
static void crashes_note_start(char *const *argv, char *const *environment)
{
    int slot = find_slot(getpid());
    if (!argv[0] || !environment || (slot < 0 && (slot = claim_slot(getpid())) < 0))
        return;
    struct shell_child *child = &slots->children[slot];
    *child = (struct shell_child){.may_crash = *entry_of(environment, MAY_CRASH_VARIABLE "=1"),
                                  .kills = may_kill(argv)};
    size_t length = strlen(argv[0]);
    size_t cut = length < sizeof child->name ? 0 : length + 1 - sizeof child->name;
    memcpy(child->name, argv[0] + cut, length - cut);
}

static bool is_crash(const struct shell_child *child, int signal)
{
    /* In this order, as a killer's end marks the others before it frees its slot. */
    if (signal == SIGKILL)
        return !is_killer_running() && !child->may_be_killed;
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGXCPU || signal == SIGXFSZ;
}

static void report(struct shell_child *child, int signal)
{
    char status[16];
    snprintf(status, sizeof status, "%d", SIGNAL_BASE + signal);
    char *argv[] = {
        "campaign-agent", "crash", strchr(handover.watch_entry, '=') + 1, status, child->name,
        (char *)script,   NULL};
    /* What the user preloads is for the user's programs, and could keep the agent from starting. */
    size_t count = count_of(first_environment);
    char *environment[count + 1];
    memcpy(environment, first_environment, sizeof environment);
    remove_entry(entry_of(environment, PRELOAD));
    /* The shell's handler of SIGCHLD must not get at this child. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t pid = 0;
    if (posix_spawn(&pid, handover.agent, NULL, NULL, argv, environment) == 0)
        wait4(pid, NULL, 0, NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

/* Before the child is reaped. After that it looks like an orphan, and may lose its slot. */
static void crashes_note_end(const siginfo_t *end)
{
    int slot = find_slot(end->si_pid);
    if (slot < 0)
        return;
    struct shell_child *child = &slots->children[slot];
    /* `time` and its kin pass a signal on as an exit status. */
    int signal = end->si_status - (end->si_code == CLD_EXITED ? SIGNAL_BASE : 0);
    if (!child->may_crash && is_crash(child, signal))
        report(child, signal);
    if (child->kills)
        crashes_note_kill();
    slots->pids[slot] = 0;
}

/* ---- The hooks ---- */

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

/* Waits as wait4 does, but leaves the child unreaped. */
static int peek_at_child(pid_t which, int options, siginfo_t *news)
{
    idtype_t kind = which > 0 ? P_PID : P_PGID;
    pid_t id = which ? abs(which) : getpgrp();
    news->si_pid = 0;
    return waitid(which == -1 ? P_ALL : kind, (id_t)id, news, options | WEXITED | WNOWAIT);
}

static pid_t await_child(pid_t which, int *status, int options, struct rusage *usage)
{
    int fault = errno;
    pid_t pid = 0;
    /* A signal handler may take the child between the two calls. */
    while (pid <= 0) {
        siginfo_t news;
        int outcome = peek_at_child(which, options, &news);
        if (outcome < 0 || !news.si_pid)
            return outcome;
        if (news.si_code == CLD_EXITED || news.si_code == CLD_KILLED || news.si_code == CLD_DUMPED)
            crashes_note_end(&news);
        pid = wait4(news.si_pid, status, options | WNOHANG, usage);
    }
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
