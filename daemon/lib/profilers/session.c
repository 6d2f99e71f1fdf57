#include "profilers/session.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "core/profile/settings.h"
#include "profilers/artifacts.h"
#include "profilers/tool.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORK ".work"
#define ORDER WORK "/order.json"
#define RESULT WORK "/result.json"

enum { DEFAULT_MAX_MIB = 256, EXIT_CANNOT_START = 127 };

static json_object *load(const char *directory, const char *name, struct error *err)
{
    AUTO_FREE char *path = path_join(directory, name);
    AUTO_TEXT struct text contents = {0};
    if (file_read(path, 0, SIZE_MAX, &contents, err) < 0)
        return NULL;
    return json_parse(contents.data, contents.length, err);
}

static int save(const char *directory, const char *name, json_object *value, struct error *err)
{
    AUTO_FREE char *path = path_join(directory, name);
    const char *text = json_dump(value);
    return file_replace(path, text, strlen(text), 0600, err);
}

static struct profiling profiling_from(const char *directory, json_object *order)
{
    return (struct profiling){.directory = directory,
                              .settings = field(order, "settings"),
                              .choice = field(order, "choice"),
                              .run = field(order, "run")};
}

int session_open(const char *directory, json_object *settings, json_object *choice,
                 const struct session_order *order, struct error *err)
{
    AUTO_JSON json_object *file = json_object_new_object();
    put(file, "settings", json_object_get(settings));
    put(file, "choice", json_object_get(choice));
    json_object *run = put(file, "run", json_object_new_object());
    put_int(run, "ranks", order->ranks);
    put_int(run, "threads", order->threads);
    put_number(run, "longest", order->longest);
    put_text(run, "directory", order->directory);
    put_text(run, "program", order->program);
    put(run, "launcher", list_of_strings(order->launcher));
    put(run, "command", list_of_strings(order->command));

    AUTO_FREE char *work = path_join(directory, WORK);
    const struct profiler *profiler = profiler_chosen(choice);
    struct profiling profiling = profiling_from(directory, file);
    if (directory_create(work, err) < 0 ||
        (profiler->prepare && profiler->prepare(&profiling, err) < 0))
        return -1;
    return save(directory, ORDER, file, err);
}

/* ---- In a rank ---- */

static int give_up_rank(const struct error *err)
{
    fprintf(stderr, "campaign-agent: %s\n", err->message);
    return EXIT_CANNOT_START;
}

/* Under a launcher that does not number them, all take themselves for rank 0. */
static int claim_rank(const struct profiling *profiling, const struct profiler *profiler,
                      struct rank_place place)
{
    if (profiler_acts_on(profiler, "ranks") &&
        !profile_covers_rank(profiling->settings, place.rank, place.local_rank))
        return -1;
    AUTO_FREE char *path = xformat("%s/" WORK "/rank-%ld", profiling->directory, place.rank);
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static void record_rank(const struct profiling *profiling, const struct profiler *profiler,
                        struct recording *recording, int fd)
{
    struct error err;
    if (profiler->read_rank && profiler->read_rank(profiling, recording, &err) < 0)
        put_text(recording->facts, "error", err.message);
    AUTO_JSON json_object *contents = recording_to_json(recording);
    const char *text = json_dump(contents);
    write_all(fd, text, strlen(text));
}

int session_rank_main(const char *directory, struct rank_place place, char *const *command)
{
    struct error err;
    AUTO_JSON json_object *order = load(directory, ORDER, &err);
    if (!order)
        return give_up_rank(&err);
    struct profiling profiling = profiling_from(directory, order);
    const struct profiler *profiler = profiler_chosen(profiling.choice);
    profiling.rank = place.rank;
    AUTO_CLOSE int fd = claim_rank(&profiling, profiler, place);
    if (fd < 0) {
        execvp(command[0], command);
        error_errno(&err, "cannot start %s", command[0]);
        return give_up_rank(&err);
    }
    AUTO_STRINGS struct strings argv = {0};
    profiler->wrap(&profiling, command, &argv);
    double started = clock_monotonic();
    int status = 0;
    if (tool_execute(argv.items, &status, &err) < 0)
        return give_up_rank(&err);
    if (status)
        return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    AUTO_RECORDING struct recording recording = recording_create();
    put_int(recording.facts, "rank", place.rank);
    put_text(recording.facts, "host", place.node);
    put_number(recording.facts, "elapsed", clock_monotonic() - started);
    record_rank(&profiling, profiler, &recording, fd);
    return 0;
}

/* ---- After the launcher ---- */

static int add_up(const struct profiling *profiling, struct digest *digest, struct error *err)
{
    const struct profiler *profiler = profiler_chosen(profiling->choice);
    AUTO_STRINGS struct strings paths = {0};
    AUTO_JSON json_object *ranks = json_object_new_array();
    paths_matching(profiling->directory, WORK "/rank-*", &paths);
    if (!paths.count)
        return error_set(err, ERROR_INVALID,
                         "none of the ranks that `profile.ranks` chooses was started");
    for (size_t i = 0; i < paths.count; i++) {
        const char *rank = strrchr(paths.items[i], '-') + 1;
        AUTO_JSON json_object *recording = load("", paths.items[i], err);
        if (!recording)
            return error_set(err, ERROR_INVALID, "rank %s did not finish its recording", rank);
        if (field(recording, "error"))
            return error_set(err, ERROR_INVALID, "rank %s: %s", rank,
                             field_text(recording, "error"));
        if (profiler->read_run)
            list_add(ranks, json_object_get(recording));
        else
            digest_add(digest, recording);
    }
    return profiler->read_run ? profiler->read_run(profiling, ranks, digest, err) : 0;
}

int session_reduce_main(const char *directory)
{
    struct error err;
    AUTO_JSON json_object *order = load(directory, ORDER, &err);
    struct profiling profiling = profiling_from(directory, order);
    struct digest *digest = digest_create(profiling.settings);
    bool reduced = order && add_up(&profiling, digest, &err) == 0;
    AUTO_JSON json_object *result =
        reduced ? digest_finish(digest, field_text(profiling.choice, "tool"),
                                (int)field_int(profiling.run, "ranks", 1))
                : json_object_new_object();
    digest_destroy(digest);
    if (!reduced)
        put_text(result, "error", err.message);
    return save(directory, RESULT, result, &err) < 0 ? give_up_rank(&err) : 0;
}

json_object *session_result(const char *directory, struct error *err)
{
    AUTO_JSON json_object *result = load(directory, RESULT, err);
    if (!field(result, "error"))
        return json_object_get(result);
    error_set(err, ERROR_INVALID, "%s", field_text(result, "error"));
    return NULL;
}

void session_close(const char *directory, json_object *settings, json_object *warnings)
{
    struct error ignored;
    AUTO_FREE char *work = path_join(directory, WORK);
    directory_remove(work, &ignored);
    int64_t mib = field_int(settings, "max_size", DEFAULT_MAX_MIB);
    if (artifacts_limit(directory, mib << 20) && mib)
        warning_add(warnings, "artifacts-dropped",
                    "a profiled run's raw files were beyond %lld MiB or %d files, so some were "
                    "deleted; raise `profile.max_size`, or choose fewer `profile.ranks`",
                    (long long)mib, MOST_ARTIFACTS);
}
