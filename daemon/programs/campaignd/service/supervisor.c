#include "service/supervisor.h"

#include "campaign/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef HAVE_LIBSYSTEMD
#include <systemd/sd-daemon.h>

static void notify(const char *state)
{
    sd_notify(0, state);
}

int supervisor_socket(void)
{
    int fd = sd_listen_fds(1) > 0 ? SD_LISTEN_FDS_START : -1;
    return fd >= 0 && fcntl(fd, F_SETFL, O_NONBLOCK) == 0 ? fd : -1;
}
#else
static void notify(const char *state)
{
    (void)state;
}

int supervisor_socket(void)
{
    return -1;
}
#endif

/* A process has one parent. */
static int waiting_parent = -1;

int supervisor_detach(struct error *err)
{
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return error_errno(err, "cannot detach");
    close(ends[child ? 1 : 0]);
    char ready = 0;
    if (child)
        _exit(read(ends[0], &ready, 1) == 1 ? EXIT_SUCCESS : EXIT_FAILURE);
    waiting_parent = ends[1];
    setsid();
    return 0;
}

int supervisor_ready(const char *log_path, struct error *err)
{
    notify("READY=1");
    if (waiting_parent < 0)
        return 0;
    AUTO_CLOSE int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (log < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(log, STDOUT_FILENO) < 0 ||
        dup2(log, STDERR_FILENO) < 0 || write_all(waiting_parent, "", 1) < 0)
        return error_errno(err, "cannot log to %s", log_path);
    close_variable(&waiting_parent);
    return 0;
}

void supervisor_stopping(void)
{
    notify("STOPPING=1");
}
