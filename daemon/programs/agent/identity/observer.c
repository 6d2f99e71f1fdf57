/* observer.c - see which files are opened during a run. */
#include "agent/identity/ledger.h"

#include "campaign/clock.h"
#include "campaign/units.h"
#include "identity/walk.h"

#include <glob.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

/* A user has 8,192 watches on RHEL 8. The search is paid for in core-hours. */
enum { MOST_CANDIDATES = 1000 };
#define SEARCH_SECONDS 1.0

void observer_begin(struct observer *observer)
{
    if (observer->fd < 0)
        observer->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    AUTO_TABLE struct text_set earlier = {0};
    observer_end(observer, &earlier);
}

static bool add_as(struct observer *observer, const char *file, const char *path)
{
    int descriptor = inotify_add_watch(observer->fd, file, IN_OPEN | IN_ONESHOT);
    if (descriptor < 0)
        return access(file, F_OK) < 0;
    strings_add(lists_put(&observer->paths, format_number(descriptor).text), path);
    return true;
}

bool observer_add(struct observer *observer, const char *path)
{
    bool added = add_as(observer, path, path);
    if (!path_has_extension(path, "py"))
        return added;
    /* Python opens a module's byte code in its place. */
    const char *name = path_basename(path);
    AUTO_TEXT struct text pattern = {0};
    for (const char *at = path; at < name + strlen(name) - strlen(".py"); at++)
        text_printf(&pattern, "%s%s%c", at == name ? "__pycache__/" : "", *at == '/' ? "" : "\\",
                    *at);
    text_append(&pattern, ".*.pyc");
    glob_t matches = {0};
    if (glob(pattern.data, 0, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc; i++)
            added &= add_as(observer, matches.gl_pathv[i], path);
    globfree(&matches);
    return added;
}

void observer_end(struct observer *observer, struct text_set *opened)
{
    struct inotify_event event;
    while (observer->fd >= 0 && read(observer->fd, &event, sizeof event) > 0) {
        const struct strings *paths = TABLE_GET(observer->paths, format_number(event.wd).text);
        for (size_t i = 0; paths && (event.mask & IN_OPEN) && i < paths->count; i++)
            set_add(opened, paths->items[i]);
    }
    table_free(&observer->paths);
}

/* What is installed there is found through its interpreter. */
static bool is_skipped(const char *name)
{
    return word_is_among(name, "__pycache__ site-packages node_modules CMakeFiles") ||
           string_starts(name, "python3.") || (*name == '.' && !string_equals(name, ".libs"));
}

static void search(struct finder *finder, const char *directory, struct strings *directories,
                   struct strings *candidates, double deadline)
{
    AUTO_STRINGS struct strings names = {0};
    directory_list(directory, &names, IGNORED);
    AUTO_FREE char *work = finder->files->copies ? path_directory(finder->files->copies) : NULL;
    for (size_t i = 0; i < names.count && clock_monotonic() < deadline; i++) {
        AUTO_FREE char *path = path_join(directory, names.items[i]);
        struct stat status;
        if (is_skipped(names.items[i]) || string_equals(path, work) || lstat(path, &status) < 0 ||
            status.st_uid != geteuid())
            continue;
        if (S_ISDIR(status.st_mode))
            strings_add(directories, path);
        else if (S_ISREG(status.st_mode) && candidates->count < MOST_CANDIDATES &&
                 ((status.st_mode & S_IXUSR) || role_is_code(role_by_name(path))))
            strings_add(candidates, path);
    }
}

const struct strings *observer_candidates(struct finder *finder, const char *directory)
{
    struct strings *candidates;
    if (finder_recall(finder, &candidates, "candidates %s", directory))
        return candidates;
    AUTO_STRINGS struct strings directories = {0};
    strings_add(&directories, directory);
    double deadline = clock_monotonic() + SEARCH_SECONDS;
    for (size_t i = 0; i < directories.count && candidates->count < MOST_CANDIDATES &&
                       clock_monotonic() < deadline;
         i++)
        search(finder, directories.items[i], &directories, candidates, deadline);
    return candidates;
}
