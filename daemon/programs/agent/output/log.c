#include "agent/output/log.h"

#include "campaign/files.h"

#include <fcntl.h>
#include <unistd.h>

int log_open(struct log *log, const char *directory, const char *name, struct error *err)
{
    AUTO_FREE char *path = path_join(directory, name);
    *log =
        (struct log){.name = name, .fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600)};
    if (log->fd < 0)
        return error_errno(err, "cannot write %s", path);
    /* A scheduler creates job.log under the user's umask. */
    struct stat status;
    if (fstat(log->fd, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & 077))
        fchmod(log->fd, 0600);
    log_refresh(log);
    log->synced = log->size;
    return 0;
}

int log_append(struct log *log, const char *bytes, size_t length, struct error *err)
{
    if (write_all(log->fd, bytes, length) < 0) {
        error_errno(err, "cannot write the job's %s", log->name);
        log_refresh(log);
        return -1;
    }
    log->size += (int64_t)length;
    return 0;
}

int log_sync(struct log *log, struct error *err)
{
    if (log->synced != log->size && fdatasync(log->fd) < 0)
        return error_errno(err, "cannot write the job's %s", log->name);
    log->synced = log->size;
    return 0;
}

void log_refresh(struct log *log)
{
    struct stat status;
    if (fstat(log->fd, &status) == 0)
        log->size = status.st_size;
}

struct excerpt log_since(const struct log *log, int64_t offset)
{
    return (struct excerpt){.fd = log->fd, .offset = offset, .length = log->size - offset};
}
