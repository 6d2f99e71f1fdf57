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

static int load(struct arena *arena, const char *directory, const char *name,
                const struct record *record, void *value, struct error *err)
{
    AUTO_FREE char *path = path_join(directory, name);
    AUTO_TEXT struct text contents = {0};
    if (file_read(path, 0, SIZE_MAX, &contents, err) < 0)
        return -1;
    return parse_record(record, value, contents.data, arena, err);
}

static int save(const char *directory, const char *name, const struct record *record,
                const void *value, struct error *err)
{
    AUTO_FREE char *path = path_join(directory, name);
    AUTO_FREE char *text = dump_record(record, value);
    return file_replace(path, text, strlen(text), 0600, err);
}

int session_open(struct profiling *profiling, struct error *err)
{
    AUTO_FREE char *work = path_join(profiling->directory, WORK);
    const struct profiler *profiler = profiler_chosen(&profiling->choice);
    if (directory_create(work, err) < 0 ||
        (profiler->prepare && profiler->prepare(profiling, err) < 0))
        return -1;
    return save(profiling->directory, ORDER, TYPED(profiling, profiling), err);
}

static int session_join(struct arena *arena, const char *directory, struct profiling *profiling,
                        struct error *err)
{
    int outcome = load(arena, directory, ORDER, TYPED(profiling, profiling), err);
    profiling->arena = arena;
    profiling->directory = directory;
    return outcome;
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
        !profile_covers_rank(&profiling->settings, place.rank, place.local_rank))
        return -1;
    AUTO_FREE char *path = xformat("%s/" WORK "/rank-%ld", profiling->directory, place.rank);
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static void record_rank(const struct profiling *profiling, const struct profiler *profiler,
                        struct recording *recording, int fd)
{
    struct error err;
    if (profiler->read_rank && profiler->read_rank(profiling, recording, &err) < 0)
        recording->error = arena_text(profiling->arena, err.message);
    AUTO_FREE char *text = record_dump(recording, recording);
    write_all(fd, text, strlen(text));
}

int session_rank_main(const char *directory, struct rank_place place, char *const *command)
{
    struct error err;
    AUTO_ARENA struct arena arena = {0};
    struct profiling profiling;
    if (session_join(&arena, directory, &profiling, &err) < 0)
        return give_up_rank(&err);
    const struct profiler *profiler = profiler_chosen(&profiling.choice);
    profiling.rank = (int)place.rank;
    AUTO_CLOSE int fd = claim_rank(&profiling, profiler, place);
    if (fd < 0) {
        execvp(command[0], command);
        error_errno(&err, "cannot start %s", command[0]);
        return give_up_rank(&err);
    }
    AUTO_STRINGS struct strings argv = {0};
    profiler->wrap(&profiling, command, &argv);
    double started = clock_monotonic();
    int status = tool_execute(argv.items, &err);
    if (status < 0)
        return give_up_rank(&err);
    bool is_accepted = status == 0;
    FOR_EACH (accepted, profiling.statuses)
        is_accepted |= WIFEXITED(status) && WEXITSTATUS(status) == *accepted;
    if (!is_accepted)
        return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    AUTO_RECORDING struct recording recording = BLANK(recording);
    recording.place = (struct rank_or_host){profiling.rank, place.node};
    recording.elapsed = clock_monotonic() - started;
    record_rank(&profiling, profiler, &recording, fd);
    return WEXITSTATUS(status);
}

/* ---- After the launcher ---- */

static int add_up(const struct profiling *profiling, struct digest *digest, struct error *err)
{
    const struct profiler *profiler = profiler_chosen(&profiling->choice);
    AUTO_STRINGS struct strings paths = {0};
    struct recording_list ranks = {0};
    paths_matching(profiling->directory, WORK "/rank-*", &paths);
    if (!paths.count)
        return error_set(err, ERROR_INVALID,
                         "none of the ranks that `profile.ranks` chooses was started");
    for (size_t i = 0; i < paths.count; i++) {
        const char *rank = strrchr(paths.items[i], '-') + 1;
        AUTO_ARENA struct arena brief = {0};
        struct recording recording;
        if (load(profiler->read_run ? profiling->arena : &brief, "", paths.items[i],
                 TYPED(recording, &recording), err) < 0)
            return error_set(err, ERROR_INVALID, "rank %s did not finish its recording", rank);
        if (recording.error)
            return error_set(err, ERROR_INVALID, "rank %s: %s", rank, recording.error);
        if (profiler->read_run)
            *APPEND(profiling->arena, &ranks) = recording;
        else
            digest_add(digest, &recording);
    }
    return profiler->read_run ? profiler->read_run(profiling, ranks, digest, err) : 0;
}

int session_reduce_main(const char *directory)
{
    struct error err;
    AUTO_ARENA struct arena arena = {0};
    struct profiling profiling = {0};
    struct digest *digest = digest_create(&arena, &profiling.settings);
    bool reduced = session_join(&arena, directory, &profiling, &err) == 0 &&
                   add_up(&profiling, digest, &err) == 0;
    struct run_digest result = digest_finish(digest, profiling.choice.tool, profiling.ranks);
    if (!reduced)
        result = (struct run_digest){.error = arena_text(&arena, err.message)};
    return save(directory, RESULT, TYPED(run_digest, &result), &err) < 0 ? give_up_rank(&err) : 0;
}

int session_result(const struct profiling *profiling, struct run_digest *digest, struct error *err)
{
    if (load(profiling->arena, profiling->directory, RESULT, TYPED(run_digest, digest), err) < 0)
        return -1;
    return digest->error ? error_set(err, ERROR_INVALID, "%s", digest->error) : 0;
}

void session_close(const struct profiling *profiling, struct warning_list *warnings)
{
    struct error ignored;
    AUTO_FREE char *work = path_join(profiling->directory, WORK);
    directory_remove(work, &ignored);
    int64_t mib = profiling->settings.max_size < 0 ? DEFAULT_MAX_MIB : profiling->settings.max_size;
    if (artifacts_limit(profiling->directory, mib << 20) && mib)
        add_warning(profiling->arena, warnings, "artifacts-dropped",
                    "a profiled run's raw files were beyond %lld MiB or %d files, so some were "
                    "deleted; raise `profile.max_size`, or choose fewer `profile.ranks`",
                    (long long)mib, MOST_ARTIFACTS);
}
