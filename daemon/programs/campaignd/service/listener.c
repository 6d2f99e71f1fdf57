#include "service/listener.h"

#include "campaign/files.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static int clear_way(const struct sockaddr_un *address, struct error *err)
{
    const char *path = address->sun_path;
    struct stat status;
    if (lstat(path, &status) < 0) {
        AUTO_FREE char *folder = xstrndup(path, (size_t)(path_basename(path) - path));
        return *folder ? directory_create(folder, err) : 0;
    }
    if (!S_ISSOCK(status.st_mode))
        return error_set(err, ERROR_CONFLICT,
                         "%s exists and is not a socket; choose another --socket", path);
    AUTO_CLOSE int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(probe, (const struct sockaddr *)address, sizeof *address) == 0)
        return error_set(err, ERROR_CONFLICT,
                         "another daemon listens on %s; choose another --socket", path);
    return unlink(path) == 0 ? 0 : error_errno(err, "cannot replace %s", path);
}

int listener_open(const char *path, struct error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        return error_set(err, ERROR_INVALID,
                         "%s is longer than the %zu bytes that a socket's path may have; choose a "
                         "shorter --socket",
                         path, sizeof address.sun_path - 1);
    memcpy(address.sun_path, path, strlen(path));
    if (clear_way(&address, err) < 0)
        return -1;
    /* On Linux the file takes its mode from the socket, so it is never open to others. */
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && fchmod(fd, 0600) == 0 &&
        bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
        listen(fd, SOMAXCONN) == 0)
        return fd;
    error_errno(err, "cannot listen on %s", path);
    close_variable(&fd);
    return -1;
}

char *listener_path(int listener)
{
    struct sockaddr_un address = {0};
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return xstrndup(address.sun_path, strnlen(address.sun_path, sizeof address.sun_path));
}
