#include "agent/process/supervisor.h"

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
    FOR_EACH (child, supervisor->inherited)
        pids_add(&supervisor->keepers, *child);
    if (supervisor->signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
        return error_errno(err, "cannot supervise processes");
    return 0;
}

int supervisor_close(struct supervisor *supervisor, struct error *err)
{
    close_variable(&supervisor->signals);
    return children_kill(&supervisor->inherited, err);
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

struct output_pipe {
    int pipe[2];
    struct log *log;
};

struct running_task {
    struct supervisor *supervisor;
    struct ending *ending;
    struct output_pipe streams[2];
    pid_t pid;
    double started;
    double waited, own_earlier_wait; /* for a core */
    int64_t printed, most_output;
    bool exited;
    bool childless;
};

static void reap(struct running_task *running, double now)
{
    int status = 0;
    struct rusage usage;
    pid_t pid = 0;
    if (!running->exited)
        running->waited = core_wait_of(running->pid);
    while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
        pids_remove(&running->supervisor->keepers, pid);
        pids_remove(&running->supervisor->inherited, pid);
        if (pid != running->pid || running->exited)
            continue;
        running->exited = true;
        running->ending->status = status;
        running->ending->usage = usage;
        running->ending->seconds = now - running->started;
    }
    running->childless = pid < 0;
}

static bool has_flooded(const struct running_task *running)
{
    return running->printed > running->most_output && !running->ending->fatal;
}

/* Returns how many bytes it took from the pipe. */
static size_t copy_output(struct running_task *running, struct output_pipe *stream)
{
    static char chunk[CHUNK_BYTES];
    ssize_t count = read(stream->pipe[0], chunk, sizeof chunk);
    if (count <= 0) {
        close_variable(&stream->pipe[0]);
        return 0;
    }
    struct ending *ending = running->ending;
    int64_t room = running->most_output - running->printed;
    running->printed += count;
    if (!ending->fatal && room > 0 &&
        log_append(stream->log, chunk, (size_t)(count < room ? count : room), &ending->cause) < 0)
        ending->fatal = true;
    return (size_t)count;
}

/* Handles whatever happens first, or nothing if `until` comes before. */
static void step(struct running_task *running, double until)
{
    struct pollfd fds[] = {{running->streams[0].pipe[0], POLLIN, 0},
                           {running->streams[1].pipe[0], POLLIN, 0},
                           {running->supervisor->signals, POLLIN, 0}};
    poll_for(fds, COUNT_OF(fds), until - clock_monotonic());
    if (fds[2].revents) {
        double now = clock_monotonic();
        read_signals(running->supervisor);
        reap(running, now);
    }
    for (size_t i = 0; i < COUNT_OF(running->streams); i++)
        if (fds[i].revents)
            copy_output(running, &running->streams[i]);
}

/* Takes what the pipes hold now, without waiting for those who could still write to them. */
static void drain(struct running_task *running)
{
    for (size_t i = 0; i < COUNT_OF(running->streams); i++) {
        struct output_pipe *stream = &running->streams[i];
        int left = 0;
        if (stream->pipe[0] >= 0)
            ioctl(stream->pipe[0], FIONREAD, &left);
        while (left > 0 && stream->pipe[0] >= 0)
            left -= (int)copy_output(running, stream);
    }
}

static void close_ends(struct running_task *running, int end)
{
    for (size_t i = 0; i < COUNT_OF(running->streams); i++)
        close_variable(&running->streams[i].pipe[end]);
}

static int start(struct running_task *running, const struct task *task)
{
    struct output_pipe *streams = running->streams;
    if (pipe2(streams[0].pipe, O_CLOEXEC) < 0 || pipe2(streams[1].pipe, O_CLOEXEC) < 0)
        return error_errno(&running->ending->cause, "cannot start %s", task->spawn.path);
    fcntl(streams[0].pipe[0], F_SETPIPE_SZ, PIPE_BYTES);
    running->own_earlier_wait = core_wait_of(getpid());
    running->started = clock_monotonic();
    running->pid = spawn_process(&task->spawn, (int[]){streams[0].pipe[1], streams[1].pipe[1]},
                                 &running->ending->cause);
    return running->pid < 0 ? -1 : 0;
}

static enum ending_kind await_exit(struct running_task *running, double timeout)
{
    const struct supervisor *supervisor = running->supervisor;
    double limit = timeout > 0 ? running->started + timeout : INFINITY;
    double until = fmin(limit, supervisor->deadline);
    while (!running->exited && !supervisor->signal && !running->ending->fatal) {
        if (has_flooded(running))
            return ENDED_FLOOD;
        if (clock_monotonic() >= until)
            return until < limit ? ENDED_DEADLINE : ENDED_TIMEOUT;
        step(running, until);
    }
    /* A program that got the signal with us may have ended early, even with status 0. */
    return supervisor->signal ? ENDED_SIGNAL : running->exited ? ENDED_BY_ITSELF : ENDED_FAULT;
}

bool ending_is_at_limit(const struct ending *ending)
{
    return ending->kind == ENDED_TIMEOUT || ending->kind == ENDED_FLOOD;
}

/* Lets a launcher end its remote ranks and clean up. */
static void terminate(struct running_task *running)
{
    const struct supervisor *supervisor = running->supervisor;
    double now = clock_monotonic();
    double grace = ending_is_at_limit(running->ending) ? TIMEOUT_GRACE : supervisor->last_grace;
    double until = fmin(now + grace, fmax(now, supervisor->deadline) + supervisor->last_grace);
    if (kill(-running->pid, SIGTERM) < 0)
        kill(running->pid, SIGTERM);
    while (!running->exited && clock_monotonic() < until)
        step(running, until);
    if (!running->exited) {
        running->ending->status = SIGKILL;
        running->ending->seconds = clock_monotonic() - running->started;
    }
}

static void attend(struct running_task *running, const struct task *task)
{
    *running->ending = (struct ending){.kind = ENDED_UNSTARTED};
    running->most_output = task->most_output ? task->most_output : USUAL_MOST_OUTPUT;
    running->streams[0] = (struct output_pipe){{-1, -1}, task->output};
    running->streams[1] = (struct output_pipe){{-1, -1}, task->errors};
    /* We hold the writing ends meanwhile, so that only its exit wakes us to read the clock. */
    if (start(running, task) == 0) {
        running->ending->kind = await_exit(running, task->timeout);
        if (!running->exited)
            terminate(running);
    }
    close_ends(running, 1);
}

static bool await_stragglers(void *context, double until)
{
    struct running_task *running = context;
    for (; !running->childless; step(running, until)) {
        struct pids children = children_list(&running->supervisor->keepers);
        free(children.items);
        if (!children.count || clock_monotonic() >= until)
            return children.count > 0;
    }
    return false;
}

static void sweep(struct running_task *running)
{
    struct ending *ending = running->ending;
    const struct pids *keepers = &running->supervisor->keepers;
    struct command_times times = {running->started + ending->seconds, ending->seconds,
                                  running->waited,
                                  core_wait_of(getpid()) - running->own_earlier_wait};
    ending->stragglers = ending->kind != ENDED_BY_ITSELF && await_stragglers(running, 0);
    if (ending->stragglers)
        ending->fatal |= children_kill(keepers, &ending->cause) < 0;
    else if (ending->kind == ENDED_BY_ITSELF &&
             stragglers_end(keepers, times, await_stragglers, running, &ending->stragglers,
                            &ending->untimed, &ending->cause) < 0)
        ending->fatal = true;
    drain(running);
    close_ends(running, 0);
    if (has_flooded(running) && (ending->kind == ENDED_BY_ITSELF || ending->kind == ENDED_FLOOD)) {
        ending->kind = ENDED_FLOOD;
        error_set(&ending->cause, ERROR_INVALID, "it printed more than the limit of %lld MiB",
                  (long long)(running->most_output >> 20));
    }
}

void supervisor_run(struct supervisor *supervisor, const struct task *task, struct ending *ending)
{
    struct running_task running = {.supervisor = supervisor, .ending = ending};
    attend(&running, task);
    sweep(&running);
}

/* ---- Keepers ---- */

/* Writes the task's ending to `report`. If it has succeeded and left processes behind, copies their
 * output to `rest` until they end or we are signalled. */
static _Noreturn void keep(struct supervisor *supervisor, const struct task *task, int report,
                           struct log *rest)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    supervisor->keepers.count = 0;
    struct ending ending;
    struct running_task running = {.supervisor = supervisor, .ending = &ending};
    attend(&running, task);
    bool stays = ending.kind == ENDED_BY_ITSELF && ending.status == 0 && !running.childless;
    if (stays)
        drain(&running);
    else
        sweep(&running);
    ending.stragglers = stays;
    if (write_all(report, &ending, sizeof ending) < 0 || !stays)
        _exit(0);
    running.streams[0].log = running.streams[1].log = rest;
    while (!running.childless && !supervisor->signal)
        step(&running, INFINITY);
    sweep(&running);
    _exit(0);
}

static bool await_report(struct supervisor *supervisor, pid_t keeper, int report,
                         struct ending *ending)
{
    do {
        if (supervisor->signal)
            kill(keeper, SIGTERM);
    } while (!supervisor_wait(supervisor, INFINITY, report));
    return read(report, ending, sizeof *ending) == (ssize_t)sizeof *ending;
}

pid_t keeper_run(struct supervisor *supervisor, const struct task *task, struct log *rest,
                 struct ending *ending)
{
    *ending = (struct ending){.kind = ENDED_UNSTARTED};
    int ends[2] = {-1, -1};
    pid_t keeper = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (keeper == 0)
        keep(supervisor, task, ends[1], rest);
    if (keeper < 0)
        error_errno(&ending->cause, "cannot start %s", task->spawn.path);
    AUTO_CLOSE int report = ends[0];
    close_variable(&ends[1]);
    if (keeper < 0)
        return 0;

    if (!await_report(supervisor, keeper, report, ending))
        *ending = (struct ending){.kind = ENDED_BY_ITSELF, .status = SIGKILL};
    log_refresh(task->output);
    log_refresh(task->errors);
    if (ending->stragglers) {
        pids_add(&supervisor->keepers, keeper);
        return keeper;
    }
    waitpid(keeper, NULL, 0);
    if (!ending->fatal && children_kill(&supervisor->keepers, &ending->cause) < 0)
        ending->fatal = true;
    return 0;
}

int keeper_dismiss(struct supervisor *supervisor, pid_t keeper, struct error *err)
{
    if (!keeper)
        return 0;
    pids_remove(&supervisor->keepers, keeper);
    return children_kill(&supervisor->keepers, err);
}
