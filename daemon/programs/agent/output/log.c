#include "agent/output/log.h"

#include "campaign/files.h"

#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

enum { TAIL_BYTES = 2048, TAIL_LINES = 20 };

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

static size_t read_end(struct excerpt excerpt, char *bytes, int64_t room)
{
    int64_t wanted = excerpt.length < room ? excerpt.length : room;
    ssize_t count =
        pread(excerpt.fd, bytes, (size_t)wanted, excerpt.offset + excerpt.length - wanted);
    return count > 0 ? (size_t)count : 0;
}

char *excerpt_end(struct excerpt excerpt, size_t limit)
{
    AUTO_FREE char *bytes = xcalloc(limit, 1);
    struct text end = {0};
    text_append_utf8(&end, bytes, read_end(excerpt, bytes, (int64_t)limit));
    return text_take(&end);
}

char *excerpt_tail(struct excerpt excerpt)
{
    char bytes[TAIL_BYTES];
    size_t end = read_end(excerpt, bytes, TAIL_BYTES);
    while (end > 0 && isspace((unsigned char)bytes[end - 1]))
        end--;
    size_t start = end;
    for (int lines = 0; start > 0; start--)
        if (bytes[start - 1] == '\n' && ++lines == TAIL_LINES)
            break;
    const char *first_break = memchr(bytes, '\n', end);
    if (start == 0 && TAIL_BYTES < excerpt.length && first_break)
        start = (size_t)(first_break - bytes) + 1;
    struct text tail = {0};
    text_append_utf8(&tail, bytes + start, end - start);
    return text_take(&tail);
}
