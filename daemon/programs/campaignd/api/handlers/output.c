/* output.c - serve what runs and jobs have printed. The files are read beside the loop. */
#include "api/handlers/handlers.h"

#include "api/answers/naming.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "model/plan.h"
#include "model/status.h"
#include "store/builds.h"
#include "store/configurations.h"
#include "store/jobs.h"

#include <microhttpd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STREAM_BYTES = 4 * 1024 * 1024, TAIL_BYTES = 256 * 1024, FROM_THE_END = -1 };

struct log_part {
    const char *path; /* NULL to read nothing */
    struct extent extent;
    int64_t skip; /* bytes of the extent, or FROM_THE_END */
    struct text bytes;
};

struct log_reading {
    const char *root; /* the campaign's directory */
    struct log_part output, errors;
    struct logs logs;
    int outcome;
    struct error error;
};

static void reading_free(void *state)
{
    struct log_reading *reading = state;
    text_free(&reading->output.bytes);
    text_free(&reading->errors.bytes);
}

static int read_excerpt(const char *root, struct log_part *excerpt, struct error *err)
{
    struct extent *extent = &excerpt->extent;
    if (!excerpt->path)
        return 0;
    AUTO_CLOSE int fd = confined_open(root, excerpt->path, err);
    /* A log that nothing has been written to may not exist yet. */
    if (fd < 0 && (err->kind != ERROR_NOT_FOUND || extent->length > 0))
        return -1;
    struct stat status;
    if (extent->length < 0)
        extent->length = fd >= 0 && fstat(fd, &status) == 0 && status.st_size > extent->offset
                             ? status.st_size - extent->offset
                             : 0;
    if (excerpt->skip == FROM_THE_END)
        excerpt->skip = extent->length > TAIL_BYTES ? extent->length - TAIL_BYTES : 0;
    int64_t left = extent->length - excerpt->skip;
    if (left > 0 &&
        (lseek(fd, extent->offset + excerpt->skip, SEEK_SET) < 0 ||
         read_all(fd, left < STREAM_BYTES ? (size_t)left : STREAM_BYTES, &excerpt->bytes) < 0))
        return error_errno(err, "cannot read %s", excerpt->path);
    return 0;
}

static void read_files(void *state)
{
    struct log_reading *reading = state;
    if (read_excerpt(reading->root, &reading->output, &reading->error) < 0 ||
        read_excerpt(reading->root, &reading->errors, &reading->error) < 0)
        reading->outcome = -1;
}

static struct log_tail *tail_of(struct arena *arena, const struct log_part *excerpt)
{
    if (!excerpt->path)
        return NULL;
    struct text clean = {0};
    text_append_utf8(&clean, excerpt->bytes.data, excerpt->bytes.length);
    struct log_tail *tail = arena_new(arena, struct log_tail);
    *tail = (struct log_tail){arena_keep(arena, text_take(&clean)), excerpt->extent.length,
                              excerpt->skip > 0};
    return tail;
}

static int reply_reading(struct request *request, struct error *err)
{
    struct log_reading *reading = request->state;
    if (reading->outcome < 0) {
        *err = reading->error;
        return -1;
    }
    if (!string_equals(request->action, "logs"))
        return reply_bytes(request, &reading->output.bytes);
    reading->logs.stdout_tail = tail_of(&request->arena, &reading->output);
    reading->logs.stderr_tail = tail_of(&request->arena, &reading->errors);
    return reply_record(request, MHD_HTTP_OK, logs, &reading->logs);
}

/* The files are read once the handler has returned, so it may fill in the result until then. */
static struct log_reading *defer_reading(struct request *request, int job)
{
    struct log_reading *reading = request->state = arena_new(&request->arena, struct log_reading);
    request->free_state = reading_free;
    reading->root = arena_text(&request->arena, request->campaign.directory);
    reading->logs = BLANK(logs);
    reading->logs.job = job;
    request_defer(request, read_files, reply_reading);
    return reading;
}

static struct log_part excerpt_of(struct request *request, int job, const char *file,
                                  struct extent extent, int64_t skip)
{
    AUTO_FREE char *directory = job_directory(request->campaign.directory, job);
    return (struct log_part){.path = arena_keep(&request->arena, path_join(directory, file)),
                             .extent = extent,
                             .skip = skip};
}

int get_stream(struct request *request, struct error *err)
{
    struct run run;
    int64_t skip = 0;
    if (run_named(request, request->arguments.items[1], &run, err) < 0 ||
        request_integer(request, "offset", 0, INT64_MAX, &skip, err) < 0 ||
        check_unpruned(request, run.job, err) < 0)
        return -1;
    defer_reading(request, run.job)->output =
        string_equals(request->action, "stdout")
            ? excerpt_of(request, run.job, JOB_STDOUT, run.stdout_part, skip)
            : excerpt_of(request, run.job, JOB_STDERR, run.stderr_part, skip);
    return 0;
}

static int read_build_log(struct request *request, int id, struct error *err)
{
    struct build_row build;
    if (!store_build(request->store, &request->arena, request->campaign.id, id, &build))
        return error_set(err, ERROR_NOT_FOUND,
                         "campaign %lld has no build %d; its status lists them",
                         (long long)request->campaign.id, id);
    AUTO_FREE char *directory = build_directory(request->campaign.directory, id);
    struct log_reading *reading = defer_reading(request, build.job);
    reading->logs.build = id;
    reading->output = (struct log_part){.path = arena_format(&request->arena, "%s.log", directory),
                                        .extent = {0, -1},
                                        .skip = FROM_THE_END};
    return 0;
}

/* `run` is NULL for the job's own log, and has no id while it is in progress. */
static int read_logs(struct request *request, int job, const struct run *run, struct error *err)
{
    if (check_unpruned(request, job, err) < 0)
        return -1;
    struct log_reading *reading = defer_reading(request, job);
    if (!run) {
        reading->output = excerpt_of(request, job, JOB_LOG, (struct extent){0, -1}, FROM_THE_END);
        return 0;
    }
    struct logs *logs = &reading->logs;
    logs->run = run->id;
    logs->configuration =
        arena_keep(&request->arena, store_configuration_name(request->store, request->campaign.id,
                                                             run->configuration));
    logs->repetition = run->repetition;
    logs->outcome = run->id ? run_outcome_names[run->outcome] : "running";
    logs->command = run->details.command;
    reading->output = excerpt_of(request, job, JOB_STDOUT, run->stdout_part, FROM_THE_END);
    reading->errors = excerpt_of(request, job, JOB_STDERR, run->stderr_part, FROM_THE_END);
    return 0;
}

static bool find_run_in_progress(struct request *request, struct run *run)
{
    for (int id = 0; (id = store_next_active_job(request->store, request->campaign.id, id));) {
        AUTO_JOB struct job_row job = {0};
        if (!store_job(request->store, request->campaign.id, id, &job) || !job.begin)
            continue;
        *run = (struct run){.job = id,
                            .configuration = job.begin->configuration,
                            .repetition = job.begin->repetition,
                            .stdout_part = {job.begin->stdout_offset, -1},
                            .stderr_part = {job.begin->stderr_offset, -1}};
        return true;
    }
    return false;
}

static int64_t most_telling_run(struct request *request)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_configurations(request->store, request->campaign.id);
    int64_t failure = 0;
    for (size_t i = 0; i < rows.count; i++)
        if (rows.items[i].state == PROGRESS_GIVEN_UP && rows.items[i].failed_run > failure)
            failure = rows.items[i].failed_run;
    return failure ? failure : store_last_run(request->store, request->campaign.id);
}

/* The one under way, else one that has failed; or 0. */
static int64_t most_telling_build(struct request *request)
{
    struct build_row_list builds =
        store_builds(request->store, &request->arena, request->campaign.id);
    int failed = 0;
    for (size_t i = builds.count; i-- > 0;) {
        if (builds.items[i].state == BUILD_BUILDING)
            return builds.items[i].id;
        if (builds.items[i].state == BUILD_FAILED)
            failed = builds.items[i].id;
    }
    return failed;
}

int get_logs(struct request *request, struct error *err)
{
    int64_t campaign = request->campaign.id;
    int last_job = store_last_job(request->store, campaign);
    int64_t job = 0;
    struct run run = {0};
    const char *run_name = request_parameter(request, "run");
    int64_t build = 0;
    if (request_integer(request, "job", 1, INT32_MAX, &job, err) < 0 ||
        request_integer(request, "build", 1, INT32_MAX, &build, err) < 0 ||
        (run_name && run_named(request, run_name, &run, err) < 0))
        return -1;
    bool running = !run_name && !job && !build && find_run_in_progress(request, &run);
    if (!run_name && !job && !build && !running)
        build = most_telling_build(request);
    if (build)
        return read_build_log(request, (int)build, err);
    if (job > last_job || last_job == 0)
        return error_set(err, ERROR_NOT_FOUND, "campaign %lld has had %d jobs so far",
                         (long long)campaign, last_job);
    if (run_name || running ||
        (!job &&
         store_run(request->store, &request->arena, campaign, most_telling_run(request), &run)))
        return read_logs(request, run.job, &run, err);
    return read_logs(request, job ? (int)job : last_job, NULL, err);
}
