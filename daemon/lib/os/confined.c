/* Each step opens one name in the directory that the step before has opened, so no link that
 * appears meanwhile is followed. openat2 would do that in one call, but needs Linux 5.6. */
#include "campaign/files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int refuse(const char *path, const char *name, struct error *err)
{
    return error_set(err, ERROR_CONFLICT,
                     "%.600s is not served, as %.255s is a link or is not a plain file", path,
                     name);
}

static int open_step(int directory, const char *name, bool last, const char *path,
                     struct error *err)
{
    /* Looking first spares us the opening of a device or a pipe, which may act on it. */
    struct stat status;
    if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return error_errno(err, "cannot read %.800s", path);
    if (last ? !S_ISREG(status.st_mode) : !S_ISDIR(status.st_mode))
        return refuse(path, path_basename(name), err);
    int fd = openat(directory, name,
                    O_CLOEXEC | O_NOFOLLOW | (last ? O_RDONLY | O_NONBLOCK : O_PATH | O_DIRECTORY));
    if (fd < 0)
        return error_errno(err, "cannot read %.800s", path);
    if (last && (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) || status.st_nlink > 1)) {
        close(fd);
        return refuse(path, name, err);
    }
    return fd;
}

int confined_open(const char *root, const char *path, struct error *err)
{
    size_t length = strlen(root);
    const char *below = string_starts(path, root) && path[length] == '/' ? path + length + 1 : path;
    AUTO_FREE char *names = xformat("/%s/", below);
    if (*below == '/' || strstr(names, "/../") || !below[strspn(below, "/")])
        return error_set(err, ERROR_INVALID, "'%.400s' is not a file within %.500s", path, root);
    AUTO_FREE char *whole = path_join(root, below);
    int fd = open_step(AT_FDCWD, root, false, whole, err);
    char *rest = NULL;
    for (char *name = strtok_r(names, "/", &rest); name && fd >= 0;) {
        char *next = strtok_r(NULL, "/", &rest);
        AUTO_CLOSE int directory = fd;
        fd = open_step(directory, name, !next, whole, err);
        name = next;
    }
    return fd;
}
