#include "agent/output/criteria.h"

#include "campaign/files.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_QUOTE = 160 };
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

static int compile_expectations(struct texts patterns, bool forbidden,
                                const struct placeholders *placeholders, struct arena *arena,
                                struct criteria *criteria, struct error *err)
{
    FOR_EACH (text, patterns) {
        const char *source =
            arena_keep(arena, placeholder_expand(*text, TEXT_PATTERN, placeholders, err));
        struct pattern *pattern = source ? pattern_compile(source, err) : NULL;
        if (!pattern)
            return error_prefix(err, "expect");
        *APPEND(arena, &criteria->expectations) = (struct expectation){source, pattern, forbidden};
    }
    return 0;
}

int criteria_compile(const struct spec *spec, const struct placeholders *placeholders,
                     struct arena *arena, struct criteria *criteria, struct error *err)
{
    if (compile_expectations(spec->expect.absent, true, placeholders, arena, criteria, err) < 0 ||
        compile_expectations(spec->expect.output, false, placeholders, arena, criteria, err) < 0)
        return -1;
    criteria->files = arena_zeroed(arena, spec->metrics.count, sizeof *criteria->files);
    FOR_EACH (definition, spec->metrics)
        if (definition->pattern && metric_compile(definition, placeholders, arena,
                                                  APPEND(arena, &criteria->metrics), err) < 0)
            return -1;
    return 0;
}

void criteria_free(struct criteria *criteria)
{
    FOR_EACH (metric, criteria->metrics)
        pattern_destroy(metric->pattern);
    FOR_EACH (expectation, criteria->expectations)
        pattern_destroy(expectation->pattern);
}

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

/* NULL for a metric that is read from a stream. */
static char *file_of(const struct metric *metric, const char *directory)
{
    bool is_stream = string_equals(metric->from, "stdout") || string_equals(metric->from, "stderr");
    return is_stream ? NULL : path_join(directory, metric->from);
}

void criteria_note_files(struct criteria *criteria, const char *directory)
{
    for (size_t i = 0; i < criteria->metrics.count; i++) {
        AUTO_FREE char *path = file_of(&criteria->metrics.items[i], directory);
        if (path)
            criteria->files[i] = outfile_note(path);
    }
}

/* Returns 1 with the line of the first match, 0, or -1. */
static int find_line(struct pattern *pattern, struct excerpt output, struct text *line,
                     struct error *err)
{
    AUTO_SCAN struct scan scan = {.excerpt = output, .pattern = pattern};
    struct pattern_match match;
    int found = scan_next(&scan, &match, err);
    if (found <= 0)
        return found;
    const char *start = match.text;
    while (start > scan.window && start[-1] != '\n' && match.text - start < LONGEST_QUOTE / 2)
        start--;
    size_t length = 0;
    while (length < LONGEST_QUOTE && start + length < scan.window + scan.length &&
           start[length] != '\n')
        length++;
    text_append_utf8(line, start, length);
    return 1;
}

static int judge_expectation(const struct expectation *expectation,
                             const struct run_evidence *evidence, struct error *err)
{
    AUTO_TEXT struct text line = {0};
    int found = find_line(expectation->pattern, evidence->output, &line, err);
    if (found == 0)
        found = find_line(expectation->pattern, evidence->errors, &line, err);
    if (found < 0)
        return error_prefix(err, "expect '%.200s'", expectation->source);
    if (found && expectation->forbidden)
        return error_set(err, ERROR_INVALID, "the output has '%.200s', which must be absent: %s",
                         expectation->source, text_string(&line));
    if (!found && !expectation->forbidden)
        return error_set(err, ERROR_INVALID, "the output lacks the expected '%.200s'",
                         expectation->source);
    return 0;
}

static void warn_of_matches(const struct metric_definition *metric, int64_t matches, int ranks,
                            struct findings *findings)
{
    bool takes_one = metric->take <= TAKE_FIRST;
    if (ranks > 1 && matches == ranks && takes_one && !metric->skip)
        findings_warn(findings, "one-rank-worlds",
                      "metric %s is printed once per rank; if one rank alone should print it, each "
                      "ran as a program of its own, under a launcher or --mpi plugin that does not "
                      "suit its MPI",
                      metric->name);
    if (matches > 1 && metric->take == TAKE_UNSAID)
        findings_warn(findings, "several-matches",
                      "metric %s matches several times in a run, and the last match was taken; say "
                      "which with `take`, or narrow the pattern",
                      metric->name);
}

static int judge_metric(const struct metric *metric, const struct outfile *before,
                        const struct run_evidence *evidence, struct findings *findings,
                        struct error *err)
{
    AUTO_FREE char *path = file_of(metric, evidence->directory);
    struct excerpt part =
        string_equals(metric->from, "stderr") ? evidence->errors : evidence->output;
    if (path && outfile_open(path, before, &part, err) < 0)
        return -1;
    AUTO_CLOSE int opened = path ? part.fd : -1;
    (void)opened;
    struct printed_number sample;
    int64_t matches = 0;
    if (metric_measure(metric, part, &sample, &matches, err) < 0)
        return -1;
    findings_set(findings, metric->definition->name, sample.value);
    if (sample.tick > 0)
        set_number(findings->arena, &findings->ticks, metric->definition->name, sample.tick);
    warn_of_matches(metric->definition, matches, evidence->ranks, findings);
    return 0;
}

int criteria_judge(const struct criteria *criteria, const struct run_evidence *evidence,
                   struct findings *findings, struct error *err)
{
    FOR_EACH (expectation, criteria->expectations)
        if (judge_expectation(expectation, evidence, err) < 0)
            return -1;
    for (size_t i = 0; i < criteria->metrics.count; i++) {
        const struct metric *metric = &criteria->metrics.items[i];
        if (judge_metric(metric, &criteria->files[i], evidence, findings, err) < 0 &&
            !(metric->definition->optional && err->kind == ERROR_NOT_FOUND))
            return error_prefix(err, "metric %s", metric->definition->name);
    }
    return 0;
}
