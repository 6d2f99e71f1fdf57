#include "agent/process/detach.h"

#include "agent/process/children.h"
#include "campaign/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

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
