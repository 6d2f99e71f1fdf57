#include "agent/output/written.h"

#include "campaign/files.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

/* Seconds. Some parallel file systems keep only whole ones. */
enum { COARSEST_TIMESTAMP = 2 };
/* Reading all of a file that grows with every run would cost the square of their number. */
enum { SAMPLE_BYTES = 32 * 1024 };

/* What a metric's file was like before the run. That tells which part the run wrote, whether it
 * appends, truncates or replaces. */
struct outfile {
    bool existed;
    struct stat status;
    uint64_t sample_hash;
};

static int open_regular(const char *path, struct stat *status)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0 && (fstat(fd, status) < 0 || !S_ISREG(status->st_mode))) {
        close_variable(&fd);
        errno = EINVAL;
    }
    return fd;
}

/* FNV-1a over both ends of the first `size` bytes. */
static uint64_t sample_hash(int fd, off_t size)
{
    unsigned char sample[SAMPLE_BYTES];
    off_t length = size < SAMPLE_BYTES ? size : SAMPLE_BYTES;
    const off_t offsets[] = {0, size - length};
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        ssize_t count = pread(fd, sample, (size_t)length, offsets[i]);
        for (ssize_t j = 0; j < count; j++)
            hash = (hash ^ sample[j]) * 0x100000001b3;
    }
    return hash;
}

static struct outfile outfile_note(const char *path)
{
    struct outfile before = {0};
    AUTO_CLOSE int fd = open_regular(path, &before.status);
    if (fd < 0)
        return before;
    /* A quick run that writes the same bytes again would otherwise leave the same timestamp. */
    time_t safe = time(NULL) - COARSEST_TIMESTAMP;
    if (before.status.st_mtim.tv_sec > safe &&
        futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = safe}}) == 0)
        fstat(fd, &before.status);
    before.existed = true;
    before.sample_hash = sample_hash(fd, before.status.st_size);
    return before;
}

/* Opens the run's part, for the caller to close. Fails if the run did not touch the file. */
static int outfile_open(const char *path, const struct outfile *before, struct excerpt *part,
                        struct error *err)
{
    struct stat now;
    int fd = open_regular(path, &now);
    if (fd < 0)
        return errno == ENOENT ? error_set(err, ERROR_NOT_FOUND, "the run wrote no %s", path)
                               : error_errno(err, "cannot read %s", path);
    const struct stat *old = &before->status;
    bool same_file = before->existed && now.st_dev == old->st_dev && now.st_ino == old->st_ino;
    if (same_file && now.st_size == old->st_size && now.st_mtim.tv_sec == old->st_mtim.tv_sec &&
        now.st_mtim.tv_nsec == old->st_mtim.tv_nsec) {
        close(fd);
        return error_set(err, ERROR_NOT_FOUND, "the run did not write to %s", path);
    }
    bool appended = same_file && now.st_size > old->st_size &&
                    sample_hash(fd, old->st_size) == before->sample_hash;
    off_t offset = appended ? old->st_size : 0;
    *part = (struct excerpt){.fd = fd, .offset = offset, .length = now.st_size - offset};
    return 0;
}

struct outfile *written_note(const struct criteria *criteria, const char *directory,
                             struct arena *arena)
{
    struct outfile *files = arena_zeroed(arena, criteria->metrics.count, sizeof *files);
    FOR_EACH (metric, criteria->metrics)
        if (metric_reads_file(metric))
            files[metric - criteria->metrics.items] =
                outfile_note(arena_keep(arena, path_join(directory, metric->from)));
    return files;
}

struct result_texts written_open(const struct criteria *criteria, const struct outfile *before,
                                 const char *directory, struct arena *arena)
{
    struct result_texts texts = {0};
    FOR_EACH (metric, criteria->metrics) {
        if (!metric_reads_file(metric) || FIND(texts, metric->from))
            continue;
        struct result_text *text = APPEND(arena, &texts);
        struct error *fault = arena_new(arena, struct error);
        AUTO_FREE char *path = path_join(directory, metric->from);
        *text = (struct result_text){metric->from, .part.fd = -1};
        if (outfile_open(path, &before[metric - criteria->metrics.items], &text->part, fault) < 0)
            text->fault = fault;
    }
    return texts;
}
