#include "agent/process/supervisor.h"

#include "agent/process/background.h"
#include "campaign/clock.h"
#include "campaign/files.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* Seconds between TERM and KILL. Open MPI needs two to end its ranks and remove its files. */
#define TIMEOUT_GRACE 3.0
/* A program should not stall on its output just because the file system does. */
enum { PIPE_BYTES = 1024 * 1024, CHUNK_BYTES = 64 * 1024 };
/* A program that prints in an endless loop would fill the quota that all campaigns share. */
enum { USUAL_MOST_OUTPUT = 1024 * 1024 * 1024 };

int supervisor_open(struct supervisor *supervisor, struct error *err)
{
    /* What we ignored, runs would ignore too. */
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            signal(number, SIG_DFL);
    }
    static const int taken[] = {SIGTERM, SIGINT,  SIGHUP,  SIGCHLD,
                                SIGPIPE, SIGXFSZ, SIGUSR1, SIGUSR2};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        sigaddset(&set, taken[i]);
    sigprocmask(SIG_SETMASK, &set, NULL);
    *supervisor = (struct supervisor){.signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC),
                                      .deadline = INFINITY,
                                      .last_grace = 1,
                                      .inherited = children_list(&(struct pids){0})};
    for (size_t i = 0; i < supervisor->inherited.count; i++)
        pids_add(&supervisor->keepers, supervisor->inherited.items[i]);
    if (supervisor->signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
        return error_errno(err, "cannot supervise processes");
    return 0;
}

int supervisor_close(struct supervisor *supervisor, struct error *err)
{
    close_variable(&supervisor->signals);
    int outcome = children_kill(&supervisor->inherited, err);
    free(supervisor->keepers.items);
    free(supervisor->inherited.items);
    supervisor->keepers = supervisor->inherited = (struct pids){0};
    return outcome;
}

/* ---- Waiting ---- */

static void poll_for(struct pollfd *fds, size_t count, double seconds)
{
    double fraction = modf(fmin(fmax(seconds, 0), 3600), &seconds);
    struct timespec wait = {.tv_sec = (time_t)seconds, .tv_nsec = (long)(fraction * 1e9)};
    ppoll(fds, count, &wait, NULL);
}

static void read_signals(struct supervisor *supervisor)
{
    struct signalfd_siginfo received[8];
    ssize_t size = read(supervisor->signals, received, sizeof received);
    for (size_t i = 0; size > 0 && i < (size_t)size / sizeof *received; i++) {
        int number = (int)received[i].ssi_signo;
        if (!supervisor->signal && (number == SIGTERM || number == SIGINT || number == SIGHUP))
            supervisor->signal = number;
    }
}

bool supervisor_wait(struct supervisor *supervisor, double seconds, int fd)
{
    struct pollfd fds[] = {{supervisor->signals, POLLIN, 0}, {fd, POLLIN, 0}};
    poll_for(fds, COUNT_OF(fds), seconds);
    if (fds[0].revents)
        read_signals(supervisor);
    return fds[1].revents != 0;
}

bool supervisor_signalled(struct supervisor *supervisor, double seconds)
{
    read_signals(supervisor);
    double end = clock_monotonic() + seconds;
    while (!supervisor->signal && clock_monotonic() < end)
        supervisor_wait(supervisor, end - clock_monotonic(), -1);
    return supervisor->signal != 0;
}

/* ---- Watching one task ---- */

struct stream {
    int pipe[2];
    struct log *log;
};

struct watch {
    struct supervisor *supervisor;
    struct ending *ending;
    struct stream streams[2];
    pid_t pid;
    double started;
    int64_t printed, most_output;
    bool exited;
    bool childless;
};

static void reap(struct watch *watch, double now)
{
    int status = 0;
    struct rusage usage;
    pid_t pid = 0;
    while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
        pids_remove(&watch->supervisor->keepers, pid);
        pids_remove(&watch->supervisor->inherited, pid);
        if (pid != watch->pid || watch->exited)
            continue;
        watch->exited = true;
        watch->ending->status = status;
        watch->ending->usage = usage;
        watch->ending->seconds = now - watch->started;
    }
    watch->childless = pid < 0;
}

static bool has_flooded(const struct watch *watch)
{
    return watch->printed > watch->most_output && !watch->ending->fatal;
}

/* Returns how many bytes it took from the pipe. */
static size_t copy_output(struct watch *watch, struct stream *stream)
{
    static char chunk[CHUNK_BYTES];
    ssize_t count = read(stream->pipe[0], chunk, sizeof chunk);
    if (count <= 0) {
        close_variable(&stream->pipe[0]);
        return 0;
    }
    struct ending *ending = watch->ending;
    int64_t room = watch->most_output - watch->printed;
    watch->printed += count;
    if (!ending->fatal && room > 0 &&
        log_append(stream->log, chunk, (size_t)(count < room ? count : room), &ending->cause) < 0)
        ending->fatal = true;
    return (size_t)count;
}

/* Handles whatever happens first, or nothing if `until` comes before. */
static void step(struct watch *watch, double until)
{
    struct pollfd fds[] = {{watch->streams[0].pipe[0], POLLIN, 0},
                           {watch->streams[1].pipe[0], POLLIN, 0},
                           {watch->supervisor->signals, POLLIN, 0}};
    poll_for(fds, COUNT_OF(fds), until - clock_monotonic());
    if (fds[2].revents) {
        double now = clock_monotonic();
        read_signals(watch->supervisor);
        reap(watch, now);
    }
    for (size_t i = 0; i < COUNT_OF(watch->streams); i++)
        if (fds[i].revents)
            copy_output(watch, &watch->streams[i]);
}

/* Takes what the pipes hold now, without waiting for those who could still write to them. */
static void drain(struct watch *watch)
{
    for (size_t i = 0; i < COUNT_OF(watch->streams); i++) {
        struct stream *stream = &watch->streams[i];
        int left = 0;
        if (stream->pipe[0] >= 0)
            ioctl(stream->pipe[0], FIONREAD, &left);
        while (left > 0 && stream->pipe[0] >= 0)
            left -= (int)copy_output(watch, stream);
    }
}

static void close_ends(struct watch *watch, int end)
{
    for (size_t i = 0; i < COUNT_OF(watch->streams); i++)
        close_variable(&watch->streams[i].pipe[end]);
}

static int start(struct watch *watch, const struct task *task)
{
    struct stream *streams = watch->streams;
    if (pipe2(streams[0].pipe, O_CLOEXEC) < 0 || pipe2(streams[1].pipe, O_CLOEXEC) < 0)
        return error_errno(&watch->ending->cause, "cannot start %s", task->spawn.path);
    fcntl(streams[0].pipe[0], F_SETPIPE_SZ, PIPE_BYTES);
    watch->started = clock_monotonic();
    watch->pid = spawn_process(&task->spawn, (int[]){streams[0].pipe[1], streams[1].pipe[1]},
                               &watch->ending->cause);
    return watch->pid < 0 ? -1 : 0;
}

static enum ending_kind await_exit(struct watch *watch, double timeout)
{
    const struct supervisor *supervisor = watch->supervisor;
    double limit = timeout > 0 ? watch->started + timeout : INFINITY;
    double until = fmin(limit, supervisor->deadline);
    while (!watch->exited && !supervisor->signal && !watch->ending->fatal) {
        if (has_flooded(watch))
            return ENDED_FLOOD;
        if (clock_monotonic() >= until)
            return until < limit ? ENDED_DEADLINE : ENDED_TIMEOUT;
        step(watch, until);
    }
    /* A program that got the signal with us may have ended early, even with status 0. */
    return supervisor->signal ? ENDED_SIGNAL : watch->exited ? ENDED_BY_ITSELF : ENDED_FAULT;
}

bool ending_is_at_limit(const struct ending *ending)
{
    return ending->kind == ENDED_TIMEOUT || ending->kind == ENDED_FLOOD;
}

/* Lets a launcher end its remote ranks and clean up. */
static void terminate(struct watch *watch)
{
    const struct supervisor *supervisor = watch->supervisor;
    double now = clock_monotonic();
    double grace = ending_is_at_limit(watch->ending) ? TIMEOUT_GRACE : supervisor->last_grace;
    double until = fmin(now + grace, fmax(now, supervisor->deadline) + supervisor->last_grace);
    if (kill(-watch->pid, SIGTERM) < 0)
        kill(watch->pid, SIGTERM);
    while (!watch->exited && clock_monotonic() < until)
        step(watch, until);
    if (!watch->exited) {
        watch->ending->status = SIGKILL;
        watch->ending->seconds = clock_monotonic() - watch->started;
    }
}

static void attend(struct watch *watch, const struct task *task)
{
    *watch->ending = (struct ending){.kind = ENDED_UNSTARTED};
    watch->most_output = task->most_output ? task->most_output : USUAL_MOST_OUTPUT;
    watch->streams[0] = (struct stream){{-1, -1}, task->output};
    watch->streams[1] = (struct stream){{-1, -1}, task->errors};
    /* We hold the writing ends meanwhile, so that only its exit wakes us to read the clock. */
    if (start(watch, task) == 0) {
        watch->ending->kind = await_exit(watch, task->timeout);
        if (!watch->exited)
            terminate(watch);
    }
    close_ends(watch, 1);
}

static bool has_stragglers(const struct watch *watch)
{
    return !watch->childless && children_exist(&watch->supervisor->keepers);
}

/* Returns whether any are left. */
static bool await_stragglers(struct watch *watch, double until)
{
    bool left = false;
    while ((left = has_stragglers(watch)) && clock_monotonic() < until)
        step(watch, until);
    return left;
}

static void end_stragglers(struct watch *watch)
{
    struct ending *ending = watch->ending;
    const struct pids *keepers = &watch->supervisor->keepers;
    bool waits = ending->kind == ENDED_BY_ITSELF;
    double ended = watch->started + ending->seconds;
    struct background background = {0};
    ending->stragglers = await_stragglers(watch, waits ? ended + BACKGROUND_LOOK : 0);
    if (ending->stragglers && waits) {
        background = background_look(keepers, ended);
        ending->stragglers = await_stragglers(watch, ended + STRAGGLER_GRACE);
    }
    double lingered = clock_monotonic() - ended;
    if (ending->stragglers && children_kill(keepers, &ending->cause) < 0)
        ending->fatal = true;
    ending->untimed = background_has_work(background, ending->seconds, lingered);
}

static void sweep(struct watch *watch)
{
    struct ending *ending = watch->ending;
    end_stragglers(watch);
    drain(watch);
    close_ends(watch, 0);
    if (has_flooded(watch) && (ending->kind == ENDED_BY_ITSELF || ending->kind == ENDED_FLOOD)) {
        ending->kind = ENDED_FLOOD;
        error_set(&ending->cause, ERROR_INVALID, "it printed more than the limit of %lld MiB",
                  (long long)(watch->most_output >> 20));
    }
}

void supervisor_run(struct supervisor *supervisor, const struct task *task, struct ending *ending)
{
    struct watch watch = {.supervisor = supervisor, .ending = ending};
    attend(&watch, task);
    sweep(&watch);
}

void supervisor_run_and_stay(struct supervisor *supervisor, const struct task *task, int report,
                             struct log *rest)
{
    struct ending ending;
    struct watch watch = {.supervisor = supervisor, .ending = &ending};
    attend(&watch, task);
    bool stays = ending.kind == ENDED_BY_ITSELF && ending.status == 0 && !watch.childless;
    if (stays)
        drain(&watch);
    else
        sweep(&watch);
    ending.stragglers = stays;
    if (write_all(report, &ending, sizeof ending) < 0 || !stays)
        return;
    watch.streams[0].log = watch.streams[1].log = rest;
    while (!watch.childless && !supervisor->signal)
        step(&watch, INFINITY);
    sweep(&watch);
}
