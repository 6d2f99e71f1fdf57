/* claim.c - whoever creates a job's claim owns the job: its agent, or the daemon if it has
 * given up on one. */
#include "campaign/jobfiles.h"

#include "campaign/files.h"
#include "campaign/places.h"
#include "campaign/process.h"
#include "model/job_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { SMALL_FILE_BYTES = 4096 };

int claim_take(const char *job_directory, const struct claim *claim, struct error *err)
{
    AUTO_FREE char *path = path_join(job_directory, JOB_CLAIM);
    AUTO_FREE char *draft = xformat("%s.XXXXXX", path);
    AUTO_FREE char *contents = record_dump(claim, claim);
    AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot write %s", path);

    /* A link appears whole or not at all. NFS may report a failure for one that it made. */
    struct stat status;
    int outcome = 1;
    if (write_all(fd, contents, strlen(contents)) < 0 || fsync(fd) < 0)
        outcome = error_errno(err, "cannot write %s", path);
    else if (link(draft, path) < 0)
        outcome = errno != EEXIST ? error_errno(err, "cannot write %s", path)
                                  : stat(draft, &status) == 0 && status.st_nlink == 2;
    unlink(draft);
    return outcome;
}

int claim_read(const char *job_directory, struct claim *claim, struct arena *arena,
               struct error *err)
{
    AUTO_FREE char *path = path_join(job_directory, JOB_CLAIM);
    AUTO_TEXT struct text contents = {0};
    if (file_read(path, 0, SMALL_FILE_BYTES, &contents, err) < 0)
        return -1;
    return record_parse(claim, claim, contents.data, arena, err);
}

char *process_identity(int pid)
{
    enum { STAT_STATE = 3, STAT_START_TIME = 22 };
    AUTO_FREE char *start = process_stat_field(pid, STAT_START_TIME);
    AUTO_FREE char *state = process_stat_field(pid, STAT_STATE);
    if (!*start || !*state || strchr("ZX", *state))
        return NULL;
    AUTO_TEXT struct text boot = {0};
    struct error err;
    file_read("/proc/sys/kernel/random/boot_id", 0, 8, &boot, &err);
    AUTO_FREE char *host = host_name();
    return xformat("%.40s/%s/%d/%s", host, text_string(&boot), pid, start);
}
