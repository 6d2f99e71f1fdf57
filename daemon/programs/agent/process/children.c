#include "agent/process/children.h"

#include "campaign/clock.h"
#include "campaign/files.h"

#include <dirent.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Seconds. A killed process that holds a terabyte, or waits for a file server, takes a while. */
enum { KILL_PATIENCE = 60 };
enum { LONGEST_PAUSE_US = 50000, STAT_PREFIX_BYTES = 512 };
enum { STAT_PARENT = 4, STAT_FLAGS = 9, STAT_START_TIME = 22, STAT_PENDING_SIGNALS = 31 };

void pids_add(struct pids *pids, pid_t pid)
{
    pids->items = xrealloc(pids->items, pids->count + 1, sizeof *pids->items);
    pids->items[pids->count++] = pid;
}

static pid_t *pids_find(const struct pids *pids, pid_t pid)
{
    for (size_t i = 0; i < pids->count; i++)
        if (pids->items[i] == pid)
            return &pids->items[i];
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
    AUTO_FREE char *path = xformat("/proc/%d/stat", (int)pid);
    AUTO_TEXT struct text status = {0};
    struct error err;
    file_read(path, 0, STAT_PREFIX_BYTES, &status, &err);
    /* "PID (NAME) S PARENT", where the name may hold anything. */
    const char *at = strrchr(text_string(&status), ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoll(at, NULL, 10) : 0;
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

double age_of(pid_t pid)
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

bool children_exist(const struct pids *spared)
{
    struct pids children = children_list(spared);
    free(children.items);
    return children.count > 0;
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
