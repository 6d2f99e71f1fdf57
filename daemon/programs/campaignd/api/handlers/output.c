/* output.c - serve what runs and jobs have printed. The files are read beside the loop. */
#include "api/handlers/handlers.h"

#include "api/answers/naming.h"
#include "campaign/confined.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "core/plan/builds.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/builds.h"
#include "store/configurations.h"
#include "store/jobs.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STREAM_BYTES = 4 * 1024 * 1024, TAIL_BYTES = 256 * 1024, FROM_THE_END = -1 };

static const char *const stream_names[STREAM_COUNT] = {"stdout", "stderr"};
static const char *const stream_files[STREAM_COUNT] = {JOB_STDOUT, JOB_STDERR};

struct excerpt {
    char *path; /* NULL to read nothing */
    struct extent extent;
    int64_t skip; /* bytes of the extent, or FROM_THE_END */
    struct text bytes;
};

struct reading {
    char *root; /* the campaign's directory */
    struct excerpt excerpts[STREAM_COUNT];
    json_object *reply;
    int outcome;
    struct error error;
};

static void reading_free(void *state)
{
    struct reading *reading = state;
    for (int i = 0; i < STREAM_COUNT; i++) {
        free(reading->excerpts[i].path);
        text_free(&reading->excerpts[i].bytes);
    }
    json_object_put(reading->reply);
    free(reading->root);
    free(reading);
}

static struct reading *reading_for(struct request *request)
{
    struct reading *reading = xcalloc(1, sizeof *reading);
    reading->root = xstrdup(request->campaign.directory);
    request->state = reading;
    request->free_state = reading_free;
    return reading;
}

static int read_excerpt(const char *root, struct excerpt *excerpt, struct error *err)
{
    struct extent *extent = &excerpt->extent;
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
    struct reading *reading = state;
    for (int i = 0; i < STREAM_COUNT && reading->outcome == 0; i++)
        if (reading->excerpts[i].path)
            reading->outcome = read_excerpt(reading->root, &reading->excerpts[i], &reading->error);
}

static int reply_reading(struct request *request, struct error *err)
{
    struct reading *reading = request->state;
    if (reading->outcome < 0) {
        *err = reading->error;
        return -1;
    }
    if (!reading->reply)
        return reply_bytes(request, &reading->excerpts[0].bytes);
    for (int i = 0; i < STREAM_COUNT; i++) {
        const struct excerpt *excerpt = &reading->excerpts[i];
        json_object *view =
            put(reading->reply, stream_names[i], excerpt->path ? json_object_new_object() : NULL);
        if (!view)
            continue;
        AUTO_TEXT struct text clean = {0};
        text_append_utf8(&clean, excerpt->bytes.data, excerpt->bytes.length);
        put_text(view, "text", text_string(&clean));
        put_int(view, "size", excerpt->extent.length);
        put_bool(view, "truncated", excerpt->skip > 0);
    }
    return reply_json(request, MHD_HTTP_OK, json_object_get(reading->reply));
}

static struct excerpt excerpt_of(const struct request *request, int job, const char *file,
                                 struct extent extent, int64_t skip)
{
    AUTO_FREE char *directory = job_directory(request->campaign.directory, job);
    return (struct excerpt){.path = path_join(directory, file), .extent = extent, .skip = skip};
}

int get_stream(struct request *request, struct error *err)
{
    AUTO_RUN struct json_run run = {0};
    int64_t skip = 0;
    if (run_named(request, request->arguments.items[1], &run, err) < 0 ||
        request_integer(request, "offset", 0, INT64_MAX, &skip, err) < 0 ||
        check_unpruned(request, run.job, err) < 0)
        return -1;
    enum stream stream = string_equals(request->action, "stdout") ? STREAM_STDOUT : STREAM_STDERR;
    reading_for(request)->excerpts[0] =
        excerpt_of(request, run.job, stream_files[stream], run.output[stream], skip);
    return request_defer(request, read_files, reply_reading);
}

static struct reading *logs_for(struct request *request, int job)
{
    static const char *const keys[] = {"run",        "build",   "job",    "configuration",
                                       "repetition", "outcome", "command"};
    struct reading *reading = reading_for(request);
    reading->reply = json_object_new_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        put(reading->reply, keys[i], NULL);
    if (job)
        put_int(reading->reply, "job", job);
    return reading;
}

static int read_build_log(struct request *request, int id, struct error *err)
{
    struct build_row build = {0};
    if (!store_build(request->store, &request->arena, request->campaign.id, id, &build))
        return error_set(err, ERROR_NOT_FOUND,
                         "campaign %lld has no build %d; its status lists them",
                         (long long)request->campaign.id, id);
    AUTO_FREE char *directory = build_directory(request->campaign.directory, id);
    struct reading *reading = logs_for(request, build.job);
    put_int(reading->reply, "build", id);
    reading->excerpts[0] = (struct excerpt){
        .path = xformat("%s.log", directory), .extent = {0, -1}, .skip = FROM_THE_END};
    return request_defer(request, read_files, reply_reading);
}

/* `run` is NULL for the job's own log, and has no id while it is in progress. */
static int read_logs(struct request *request, int job, const struct json_run *run,
                     struct error *err)
{
    if (check_unpruned(request, job, err) < 0)
        return -1;
    struct reading *reading = logs_for(request, job);
    json_object *reply = reading->reply;
    if (!run) {
        reading->excerpts[0] =
            excerpt_of(request, job, JOB_LOG, (struct extent){0, -1}, FROM_THE_END);
        return request_defer(request, read_files, reply_reading);
    }
    AUTO_FREE char *name =
        store_configuration_name(request->store, request->campaign.id, run->configuration);
    if (run->id)
        put_int(reply, "run", run->id);
    put_text(reply, "configuration", name);
    put_int(reply, "repetition", run->repetition);
    put_text(reply, "outcome", run->id ? run_outcome_names[run->outcome] : "running");
    put_from(reply, "command", run->details);
    for (int i = 0; i < STREAM_COUNT; i++)
        reading->excerpts[i] =
            excerpt_of(request, job, stream_files[i], run->output[i], FROM_THE_END);
    return request_defer(request, read_files, reply_reading);
}

static bool find_run_in_progress(struct request *request, struct json_run *run)
{
    for (int id = 0; (id = store_next_active_job(request->store, request->campaign.id, id));) {
        AUTO_JOB struct job_row job = {0};
        if (!store_job(request->store, request->campaign.id, id, &job) || !job.begin_event)
            continue;
        run->job = id;
        run->configuration = (int)field_int(job.begin_event, "configuration", 0);
        run->repetition = (int)field_int(job.begin_event, "repetition", 0);
        for (int i = 0; i < STREAM_COUNT; i++)
            run->output[i] = (struct extent){field_int(job.begin_event, stream_names[i], 0), -1};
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
    AUTO_JSON json_object *builds = json_store_builds(request->store, request->campaign.id);
    int64_t failed = 0;
    for (size_t i = list_length(builds); i-- > 0;) {
        const char *state = field_text(list_item(builds, i), "state");
        if (string_equals(state, "building"))
            return (int64_t)i + 1;
        if (string_equals(state, "failed"))
            failed = (int64_t)i + 1;
    }
    return failed;
}

int get_logs(struct request *request, struct error *err)
{
    int64_t campaign = request->campaign.id;
    int last_job = store_last_job(request->store, campaign);
    int64_t job = 0;
    AUTO_RUN struct json_run run = {0};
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
        (!job && json_store_run(request->store, campaign, most_telling_run(request), &run)))
        return read_logs(request, run.job, &run, err);
    return read_logs(request, job ? (int)job : last_job, NULL, err);
}
