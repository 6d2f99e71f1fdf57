#include "campaign/process.h"

#include "campaign/clock.h"
#include "campaign/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A file in memory, so that writing the input neither blocks nor raises SIGPIPE. */
static int input_file(const char *input)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (fd >= 0 && input && (write_all(fd, input, strlen(input)) < 0 || lseek(fd, 0, SEEK_SET) < 0))
        close_variable(&fd);
    return fd;
}

static int spawn(const struct process_request *request, const int streams[3], pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);

    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);

    int fault = posix_spawn(pid, request->argv[0], &actions, &attributes, request->argv,
                            request->environment ? request->environment : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = fault;
    return fault ? -1 : 0;
}

/* False if the streams are still open at the deadline. */
static bool collect(int output, int errors, double deadline, const char *give_up_at,
                    struct process_result *result)
{
    struct pollfd streams[2] = {{.fd = output, .events = POLLIN}, {.fd = errors, .events = POLLIN}};
    struct text *texts[2] = {&result->output, &result->errors};
    while (streams[0].fd >= 0 || streams[1].fd >= 0) {
        double left = deadline - clock_monotonic();
        if (left <= 0 || (give_up_at && strstr(text_string(&result->errors), give_up_at)))
            return false;
        if (poll(streams, 2, (int)(left * 1000) + 1) <= 0)
            continue;
        for (int i = 0; i < 2; i++) {
            if (!streams[i].revents)
                continue;
            char chunk[16 * 1024];
            ssize_t count = read(streams[i].fd, chunk, sizeof chunk);
            if (count > 0)
                text_append_bytes(texts[i], chunk, (size_t)count);
            else if (count == 0 || errno != EINTR)
                streams[i].fd = -1;
        }
    }
    return true;
}

/* False if it is still there at the deadline. Closed streams mean that it is about to exit. */
static bool reap(pid_t pid, double deadline, int *status)
{
    for (useconds_t pause = 50; waitpid(pid, status, WNOHANG) == 0;
         pause += pause < 20000 ? pause : 0) {
        if (clock_monotonic() > deadline)
            return false;
        usleep(pause);
    }
    return true;
}

int process_run(const struct process_request *request, struct process_result *result,
                struct error *err)
{
    *result = (struct process_result){0};
    int output[2] = {-1, -1};
    int errors[2] = {-1, -1};
    pid_t pid = 0;
    AUTO_CLOSE int input = input_file(request->input);
    int outcome = 0;
    if (input < 0 || pipe2(output, O_CLOEXEC) < 0 || pipe2(errors, O_CLOEXEC) < 0 ||
        spawn(request, (int[3]){input, output[1], errors[1]}, &pid) < 0)
        outcome = error_errno(err, "cannot start %s", request->argv[0]);
    close_variable(&output[1]);
    close_variable(&errors[1]);

    double deadline = clock_monotonic() + request->deadline;
    if (outcome == 0 && (!collect(output[0], errors[0], deadline, request->give_up_at, result) ||
                         !reap(pid, deadline, &result->status))) {
        result->timed_out = true;
        kill(-pid, SIGKILL);
        while (waitpid(pid, &result->status, 0) < 0 && errno == EINTR)
            continue;
    }
    close_variable(&output[0]);
    close_variable(&errors[0]);
    return outcome;
}

char *process_answer(const struct process_request *request, struct error *err)
{
    AUTO_RESULT struct process_result result = {0};
    if (process_run(request, &result, err) < 0) {
        err->kind = ERROR_SYSTEM;
        return NULL;
    }
    if (process_succeeded(&result) && result.output.length)
        return text_take(&result.output);
    AUTO_FREE char *status = process_describe_status(result.status);
    const char *name = path_basename(request->argv[0]);
    if (result.timed_out)
        error_set(err, ERROR_UNAVAILABLE, "%s gave no answer in %.0f s", name, request->deadline);
    else
        error_set(err, ERROR_SYSTEM, "%s ended with %s: %.800s", name, status,
                  text_string(&result.errors));
    return NULL;
}

bool process_succeeded(const struct process_result *result)
{
    return !result->timed_out && result->status == 0;
}

char *process_describe_status(int status)
{
    if (WIFSIGNALED(status))
        return xformat("signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    return xformat("exit status %d", WEXITSTATUS(status));
}

void process_result_free(struct process_result *result)
{
    text_free(&result->output);
    text_free(&result->errors);
}

char *process_stat_field(int pid, int number)
{
    AUTO_FREE char *path = xformat("/proc/%d/stat", pid);
    AUTO_TEXT struct text status = {0};
    struct error err;
    file_read(path, 0, 4096, &status, &err);
    /* "PID (NAME) S PARENT", where the name may hold anything. */
    const char *at = strrchr(text_string(&status), ')');
    for (int place = 2; at && place < number; place++)
        at = strchr(at + 1, ' ');
    return at ? xstrndup(at + 1, strcspn(at + 1, " ")) : xstrdup("");
}

static char *executable_below(const char *directory, const char *name)
{
    char *path = path_join(directory, name);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

char *program_find(const char *name, const char *search_path, const char *directory)
{
    if (strchr(name, '/'))
        return executable_below(directory, name);
    FOR_EACH_PART (entry, search_path ? search_path : "/usr/local/bin:/usr/bin:/bin", ":") {
        AUTO_FREE char *folder = path_join(directory, entry);
        char *path = executable_below(folder, name);
        if (path)
            return path;
    }
    return NULL;
}
