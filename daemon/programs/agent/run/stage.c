/* stage.c - fill a run's own directory, and clear it afterwards. */
#include "agent/run/active_run.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define COPY_PATH "/bin/cp"

static int make_links(const struct active_run *run, struct error *err)
{
    const struct texts *links = &run->recipe->launch.staging.links;
    for (size_t i = 0; i < links->count; i++) {
        AUTO_FREE char *path = path_join(run->directory, path_basename(links->items[i]));
        if (access(links->items[i], F_OK) < 0 || symlink(links->items[i], path) < 0)
            return error_errno(err, "cannot stage %s", links->items[i]);
    }
    return 0;
}

/* Links are followed, so that no run can change an original through its copy. */
static bool make_copies(struct active_run *run)
{
    AUTO_STRINGS struct strings argv = {0};
    strings_add_all(&argv, (char *[]){"cp", "-RL", "--preserve=mode,timestamps", "--", NULL});
    strings_add_all(&argv, (char **)run->recipe->launch.staging.copies.items);
    strings_add(&argv, run->directory);
    struct task task = run_task(run, COPY_PATH, argv.items);
    task.spawn.directory = run->directory;
    task.timeout = 0;
    struct ending ending;
    supervisor_run(&run->job->supervisor, &task, &ending);
    return run_conclude(run, "staging", NULL, &ending);
}

/* The copy of a read-only data set is read-only too, but it is ours. */
static int make_writable(const char *directory, struct error *err)
{
    struct stat status;
    if (mkdir(directory, 0700) == 0)
        return 0;
    if (errno != EEXIST || lstat(directory, &status) < 0)
        return error_errno(err, "cannot create the directory %s", directory);
    if (!S_ISDIR(status.st_mode))
        return error_set(err, ERROR_INVALID, "%s is not a directory of the run's own", directory);
    if (!(status.st_mode & S_IWUSR))
        chmod(directory, status.st_mode | S_IWUSR);
    return 0;
}

/* A link or a copy of the same name gives way. */
static int generate(const char *directory, const char *destination, const char *text,
                    struct error *err)
{
    for (const char *slash = destination; (slash = strchr(slash, '/')); slash++) {
        AUTO_FREE char *parent =
            xformat("%s/%.*s", directory, (int)(slash - destination), destination);
        if (make_writable(parent, err) < 0)
            return error_prefix(err, "the template for %s", destination);
    }
    AUTO_FREE char *path = path_join(directory, destination);
    unlink(path);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                  string_starts(text, "#!") ? 0700 : 0600);
    bool written = fd >= 0 && write_all(fd, text, strlen(text)) == 0;
    if ((fd >= 0 && close(fd) < 0) || !written)
        return error_errno(err, "cannot write %s", path);
    return 0;
}

static int finish(const struct active_run *run, struct error *err)
{
    const struct launch *launch = &run->recipe->launch;
    const struct staging *staging = &launch->staging;
    FOR_EACH (file, staging->templates)
        if (generate(run->directory, file->name, file->value, err) < 0)
            return -1;
    /* A start within what is staged has to come with it. */
    AUTO_FREE char *origin = staging_origin(staging->sources, staging->start);
    return *staging->start && !origin ? directory_create(launch->directory, err) : 0;
}

bool stage_fill(struct active_run *run)
{
    if (!run->recipe->needs_directory)
        return true;
    struct error err;
    if (directory_create(run->directory, &err) == 0 && make_links(run, &err) == 0) {
        run->record.details.directory = run->directory;
        if (run->recipe->launch.staging.copies.count && !make_copies(run))
            return false;
        if (finish(run, &err) == 0)
            return true;
    }
    run_fail(run, RUN_FAILED, &err);
    return false;
}

void stage_prune(struct active_run *run)
{
    const struct staging *staging = &run->recipe->launch.staging;
    if (!staging->prunes)
        return;
    AUTO_FREE bool *matched = xcalloc(staging->keep.count, sizeof *matched);
    struct keep keep = {staging->keep.items, staging->start, matched};
    struct error err;
    if (tree_prune(run->directory, staging->keep.count ? &keep : NULL, &err) < 0)
        findings_warn(&run->findings, "not-removed", "%s", err.message);
    else if (!staging->keep.count)
        run->record.details.directory = NULL;
    for (size_t i = 0; i < staging->keep.count; i++)
        if (!matched[i])
            findings_warn(
                &run->findings, "nothing-to-keep",
                "%s under `stage.keep` matches nothing in the run's directory; correct it, "
                "as all else is removed",
                run->recipe->spec->stage->keep.items[i]);
}
