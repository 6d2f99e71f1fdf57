#include "reader/remains.h"

#include "campaign/jobfiles.h"
#include "launch/spec.h"
#include "reading/kept.h"
#include "reading/unsure.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <unistd.h>

/* ---- The job's logs ---- */

void job_logs_close(struct job_logs *logs)
{
    for (size_t i = 0; logs->job && i < LOG_COUNT; i++)
        close_variable(&logs->logs[i].fd);
    logs->job = 0;
}

static void open_logs(struct job_logs *logs, int job)
{
    static const char *const names[LOG_COUNT] = {JOB_STDOUT, JOB_STDERR, JOB_FILES};
    job_logs_close(logs);
    logs->job = job;
    const char *root = logs->question->directory;
    AUTO_FREE char *directory = job_directory(root, job);
    for (size_t i = 0; i < LOG_COUNT; i++) {
        struct open_log *log = &logs->logs[i];
        AUTO_FREE char *path = path_join(directory, names[i]);
        struct stat status;
        log->fd = confined_open(root, path, &log->fault);
        log->size = log->fd >= 0 && fstat(log->fd, &status) == 0 ? status.st_size : 0;
        if (log->fd >= 0)
            error_record(&log->fault, ERROR_CONFLICT, "%s has lost its end", path);
    }
}

/* NULL if the log has that part. */
static const char *fault_of(const struct job_logs *logs, enum job_log which, struct extent part)
{
    const struct open_log *log = &logs->logs[which];
    if (logs->job <= logs->question->pruned_job)
        return "it was pruned";
    return part.length > 0 && part.offset + part.length > log->size ? log->fault.message : NULL;
}

struct remains remains_open(struct job_logs *logs, const struct run *run, struct arena *arena)
{
    if (logs->job != run->job)
        open_logs(logs, run->job);
    struct remains remains = {run,
                              logs,
                              arena,
                              fault_of(logs, LOG_OUTPUT, run->stdout_part),
                              .output.fd = -1,
                              .errors.fd = -1};
    if (!remains.no_output)
        remains.no_output = fault_of(logs, LOG_ERRORS, run->stderr_part);
    FOR_EACH (text, run->files)
        if (!fault_of(logs, LOG_FILES, text->part))
            *APPEND(arena, &remains.kept) = *text;
    if (remains.no_output)
        return remains;
    remains.output = (struct excerpt){logs->logs[LOG_OUTPUT].fd, run->stdout_part.offset,
                                      run->stdout_part.length};
    remains.errors = (struct excerpt){logs->logs[LOG_ERRORS].fd, run->stderr_part.offset,
                                      run->stderr_part.length};
    return remains;
}

void remains_close(struct remains *remains)
{
    FOR_EACH (file, remains->found)
        close_variable(&file->part.fd);
}

/* ---- The run's own directory ---- */

static bool was_staged(const struct staging *staging, const char *path)
{
    AUTO_FREE char *origin = staging_origin(staging->sources, path);
    return FIND(staging->templates, path) || (origin && access(origin, F_OK) == 0);
}

static void forget_kept(struct remains *remains, const struct metric *metric)
{
    size_t count = 0;
    FOR_EACH (text, remains->kept)
        if (!text->fault || !metric_names_file(metric, text->name))
            remains->kept.items[count++] = *text;
    remains->kept.count = count;
}

/* `name` is as `from` has it. Returns false if there is no telling what the run wrote there. */
static bool open_in_directory(struct remains *remains, const struct staging *staging,
                              const char *name)
{
    const char *directory = remains->run->details.directory;
    bool is_absolute = *name == '/';
    if (is_absolute && !string_starts(name, arena_format(remains->arena, "%s/", directory)))
        return false;
    AUTO_FREE char *within = is_absolute ? staging_path("", name + strlen(directory) + 1)
                                         : staging_path(staging->start, name);
    if (!within)
        return false;
    AUTO_FREE char *path = path_join(directory, within);
    struct stat status;
    if (stat(path, &status) < 0)
        return !staging->prunes || remains->run->outcome != RUN_OK;
    if (was_staged(staging, within))
        return (double)status.st_mtim.tv_sec < floor(remains->run->started);
    if (FIND(remains->found, name))
        return true;
    int fd = confined_open(remains->logs->question->directory, path, IGNORED);
    if (fd >= 0)
        *APPEND(remains->arena, &remains->found) = (struct result_text){
            .name = arena_text(remains->arena, name), .part = {fd, 0, status.st_size}};
    return fd >= 0;
}

static bool open_matches(struct remains *remains, const struct staging *staging,
                         const struct metric *metric)
{
    AUTO_FREE char *start = path_join(remains->run->details.directory, staging->start);
    glob_t matches = {0};
    if (chdir(start) < 0 || glob(metric->wildcard, 0, NULL, &matches) != 0)
        return open_in_directory(remains, staging, metric->from);
    bool is_known = true;
    for (size_t i = 0; i < matches.gl_pathc && is_known; i++)
        is_known = open_in_directory(remains, staging, matches.gl_pathv[i]);
    globfree(&matches);
    return is_known;
}

static bool search_directory(struct remains *remains, const struct spec *spec,
                             const struct placeholders *placeholders, const struct metric *metric)
{
    const char *directory = remains->run->details.directory;
    struct staging staging = {.start = ""};
    if (!directory || access(directory, X_OK) < 0 || (!spec->stage && *metric->from != '/') ||
        (spec->stage && staging_read(remains->arena, spec, placeholders, &staging, IGNORED) < 0))
        return false;
    return metric->wildcard ? open_matches(remains, &staging, metric)
                            : open_in_directory(remains, &staging, metric->from);
}

/* ---- A metric's text ---- */

const char *remains_provide(struct remains *remains, const struct spec *spec,
                            const struct placeholders *placeholders, const struct metric *metric)
{
    struct arena *arena = remains->arena;
    if (!metric_reads_file(metric))
        return remains->no_output
                   ? arena_format(arena, "its output is gone: %s", remains->no_output)
                   : NULL;
    bool is_pruned = remains->logs->job <= remains->logs->question->pruned_job;
    const char *fault = is_pruned ? "it was pruned" : NULL;
    bool is_known = false;
    FOR_EACH (text, remains->run->files) {
        if (fault || !metric_names_file(metric, text->name))
            continue;
        fault = text->unwritten ? NULL
                : text->fault   ? text->fault
                                : fault_of(remains->logs, LOG_FILES, text->part);
        struct result_text unwatched = {text->name, .unsure = UNSURE_ANYWHERE};
        if (!fault && text->unsure == UNSURE_ANYWHERE &&
            unsure_check(metric, &unwatched, IGNORED) < 0)
            fault = "it was there before the run, and which part the run wrote is not known";
        is_known |=
            !text->unwritten || !metric->wildcard || string_equals(text->name, metric->from);
    }
    if (is_known && !fault)
        return NULL;
    if (!is_pruned && search_directory(remains, spec, placeholders, metric)) {
        forget_kept(remains, metric);
        return NULL;
    }
    return arena_format(arena, "its %s %s: %s", metric->from,
                        is_pruned ? "is gone" : "was not kept",
                        fault                    ? fault
                        : remains->run->identity ? "no metric read it at the time"
                                                 : "release 1.0.0 kept no result files");
}

struct result_texts remains_files(const struct remains *remains, bool late)
{
    struct result_texts files =
        kept_open(remains->kept, remains->logs->logs[LOG_FILES].fd, late, remains->arena);
    FOR_EACH (file, remains->found)
        if (!late)
            *APPEND(remains->arena, &files) = *file;
    return files;
}
