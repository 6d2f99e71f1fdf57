/* tree.c - walks below a directory that follow no link. */
#include "campaign/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <unistd.h>

/* Marks in an entry's fts_number. */
enum { KEPT = 1, HOLDS_KEPT = 2 };

static bool matches(const char *pattern, const char *path)
{
    const char *deep = strstr(pattern, "**/");
    if (fnmatch(pattern, path, strstr(pattern, "**") ? 0 : FNM_PATHNAME) == 0)
        return true;
    /* It also stands for no directory at all. */
    AUTO_FREE char *shallow =
        deep ? xformat("%.*s%s", (int)(deep - pattern), pattern, deep + 3) : NULL;
    return shallow && matches(shallow, path);
}

static bool is_named(const struct keep *keep, const char *path)
{
    size_t length = strlen(keep->start);
    bool below_start = length && string_starts(path, keep->start) && path[length] == '/';
    bool named = false;
    for (size_t i = 0; keep->patterns[i]; i++) {
        const char *pattern = keep->patterns[i];
        if (matches(pattern, path) || (below_start && matches(pattern, path + length + 1)))
            named = keep->matched[i] = true;
    }
    return named;
}

static void judge(FTSENT *entry, const struct keep *keep, size_t root_length)
{
    bool is_root = entry->fts_level == FTS_ROOTLEVEL;
    if (keep && (is_named(keep, entry->fts_path + root_length + !is_root) ||
                 (entry->fts_parent->fts_number & KEPT)))
        entry->fts_number = KEPT;
    else if (keep && is_root)
        entry->fts_number = HOLDS_KEPT;
    if (entry->fts_info == FTS_D && entry->fts_number != KEPT &&
        (~entry->fts_statp->st_mode & S_IRWXU))
        chmod(entry->fts_path, entry->fts_statp->st_mode | S_IRWXU);
}

static FTS *start_walk(const char *directory)
{
    return fts_open((char *[]){(char *)directory, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

int tree_prune(const char *directory, const struct keep *keep, struct error *err)
{
    FTS *walk = start_walk(directory);
    if (!walk)
        return error_errno(err, "cannot remove %s", directory);
    int outcome = 0;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_DP)
            judge(entry, keep, strlen(directory));
        if (entry->fts_info == FTS_D)
            continue;
        if (entry->fts_number)
            entry->fts_parent->fts_number |= HOLDS_KEPT;
        else if (remove(entry->fts_path) < 0 && errno != ENOENT && outcome == 0)
            outcome = error_errno(err, "cannot remove %s", entry->fts_path);
    }
    fts_close(walk);
    return outcome;
}

int directory_remove(const char *path, struct error *err)
{
    return tree_prune(path, NULL, err);
}

int64_t tree_bytes(const char *directory)
{
    FTS *walk = start_walk(directory);
    if (!walk)
        return 0;
    int64_t bytes = 0;
    for (const FTSENT *entry; (entry = fts_read(walk));)
        bytes += entry->fts_info == FTS_F ? entry->fts_statp->st_size : 0;
    fts_close(walk);
    return bytes;
}

static int refuse(const char *path, const char *name, struct error *err)
{
    return error_set(err, ERROR_CONFLICT,
                     "%.600s is not served, as %.255s is a link or is not a plain file", path,
                     name);
}

static int open_step(int directory, const char *name, bool last, const char *path,
                     struct error *err)
{
    /* Looking first spares us the opening of a device or a pipe, which may act on it. */
    struct stat status;
    if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return error_errno(err, "cannot read %.800s", path);
    if (last ? !S_ISREG(status.st_mode) : !S_ISDIR(status.st_mode))
        return refuse(path, path_basename(name), err);
    int fd = openat(directory, name,
                    O_CLOEXEC | O_NOFOLLOW | (last ? O_RDONLY | O_NONBLOCK : O_PATH | O_DIRECTORY));
    if (fd < 0)
        return error_errno(err, "cannot read %.800s", path);
    if (last && (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) || status.st_nlink > 1)) {
        close(fd);
        return refuse(path, name, err);
    }
    return fd;
}

/* Each step opens one name in the directory that the step before has opened, so no link that
 * appears meanwhile is followed. openat2 would do that in one call, but needs Linux 5.6. */
int confined_open(const char *root, const char *path, struct error *err)
{
    size_t length = strlen(root);
    const char *below = string_starts(path, root) && path[length] == '/' ? path + length + 1 : path;
    AUTO_FREE char *names = xformat("/%s/", below);
    if (*below == '/' || strstr(names, "/../") || !below[strspn(below, "/")])
        return error_set(err, ERROR_INVALID, "'%.400s' is not a file within %.500s", path, root);
    AUTO_FREE char *whole = path_join(root, below);
    int fd = open_step(AT_FDCWD, root, false, whole, err);
    char *rest = NULL;
    for (char *name = strtok_r(names, "/", &rest); name && fd >= 0;) {
        char *next = strtok_r(NULL, "/", &rest);
        AUTO_CLOSE int directory = fd;
        fd = open_step(directory, name, !next, whole, err);
        name = next;
    }
    return fd;
}
