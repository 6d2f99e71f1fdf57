#include "agent/shells/preload/crashes.h"

#include "agent/shells/preload/handover.h"
#include "agent/shells/programs.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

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

void crashes_begin(char *const *argv)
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

/* ---- Slots ---- */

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

void crashes_note_kill(void)
{
    for (int i = 0; slots && i < MOST_CHILDREN; i++)
        if (slots->pids[i])
            slots->children[i].may_be_killed = true;
}

/* ---- A child's life ---- */

void crashes_note_start(char *const *argv, char *const *environment)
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
    if (signal == SIGKILL)
        return !child->may_be_killed && !is_killer_running();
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
    /* The shell's handler of SIGCHLD must not get at this child. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t pid = 0;
    if (posix_spawn(&pid, handover.agent, NULL, NULL, argv, first_environment) == 0)
        wait4(pid, NULL, 0, NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void crashes_note_end(pid_t pid, int status)
{
    int slot = find_slot(pid);
    if (slot < 0)
        return;
    struct shell_child *child = &slots->children[slot];
    /* `time` and its kin pass a signal on as an exit status. */
    int signal = WIFEXITED(status) ? WEXITSTATUS(status) - SIGNAL_BASE : WTERMSIG(status);
    if (!child->may_crash && is_crash(child, signal))
        report(child, signal);
    if (child->kills)
        crashes_note_kill();
    slots->pids[slot] = 0;
}
