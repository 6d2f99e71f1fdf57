#include "service/lock.h"

#include "campaign/files.h"
#include "campaign/places.h"
#include "campaign/text.h"
#include "model/api.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Some cluster file systems lock per node, or not at all. So the file also names its holder
 * until that stops in good order, and a holder on another host is taken to be alive. */
static int check_holder(int fd, const char *path, const char *host, struct error *err)
{
    bool held = flock(fd, LOCK_EX | LOCK_NB) < 0;
    if (held && errno != EWOULDBLOCK)
        return error_errno(err, "choose a --state-dir on a file system with locks: cannot lock %s",
                           path);
    AUTO_TEXT struct text contents = {0};
    read_all(fd, 4096, &contents);
    AUTO_ARENA struct arena arena = {0};
    struct lock_holder holder;
    record_parse(lock_holder, &holder, text_string(&contents), &arena, err);
    const char *other = holder.host;
    if (held)
        return error_set(err, ERROR_CONFLICT,
                         "campaignd is already running on %s as process %d, and holds %s",
                         other ? other : "this host", holder.pid, path);
    if (other && !string_equals(other, host))
        return error_set(err, ERROR_CONFLICT,
                         "campaignd was started on %s as process %d, and has not stopped; use it "
                         "there, or remove %s if it is gone",
                         other, holder.pid, path);
    return 0;
}

static int write_holder(int fd, const char *path, const char *host, struct error *err)
{
    struct lock_holder holder = {host, getpid()};
    AUTO_FREE char *record = record_dump(lock_holder, &holder);
    if (ftruncate(fd, 0) < 0 || lseek(fd, 0, SEEK_SET) < 0 ||
        write_all(fd, record, strlen(record)) < 0 || fsync(fd) < 0)
        return error_errno(err, "cannot write %s", path);
    return 0;
}

int lock_take(const char *state_directory, struct error *err)
{
    AUTO_FREE char *path = path_join(state_directory, "lock");
    AUTO_FREE char *host = host_name();
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_errno(err, "cannot open %s", path);
    if (check_holder(fd, path, host, err) < 0 || write_holder(fd, path, host, err) < 0)
        close_variable(&fd);
    return fd;
}

void lock_release(int fd)
{
    if (fd >= 0 && ftruncate(fd, 0) == 0)
        close(fd);
}
