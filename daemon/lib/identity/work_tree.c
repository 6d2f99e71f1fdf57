/* work_tree.c - the version of the directory that a build reads. */
#include "campaign/clock.h"
#include "campaign/process.h"
#include "identity/pins.h"

#include <string.h>

/* Seconds. What is left after that long is known by its size and time alone. */
enum { GIT_DEADLINE = 30, HASHING_SECONDS = 10 };

#define MISSING "missing"
#define UNTRACKED '?'

/* Directory entries that are looked through for sources. */
enum { MOST_ENTRIES = 20000 };

bool path_is_source(const char *path)
{
    const char *name = path_basename(path);
    return path_has_extension(path,
                              "c h cc cpp cxx hpp cu hip f f90 F F90 for rs go mk cmake inc") ||
           strcasestr(name, "makefile") || string_equals(name, "CMakeLists.txt");
}

char *work_tree_find(struct file_table *files, const char *directory)
{
    for (size_t length = strlen(directory); length > 1; length--) {
        if (directory[length] && directory[length] != '/')
            continue;
        AUTO_FREE char *mark = xformat("%.*s/.git", (int)length, directory);
        if (file_find(files, mark)->kind != FILE_MISSING)
            return xstrndup(directory, length);
    }
    return NULL;
}

static int ask_git(const char *top, char *const *environment, bool tracked,
                   struct process_result *result, struct error *err)
{
    AUTO_FREE char *git = program_find("git", environment_get(environment, "PATH"), "/");
    const char *given = environment_get(environment, "HOME");
    AUTO_FREE char *home = xformat("HOME=%s", given ? given : "/");
    /* The submitter's GIT_DIR, as in a hook, would name another repository. */
    struct process_request request = {.argv =
                                          (char *[]){git, "-C", (char *)top, "ls-files", "-z",
                                                     tracked ? "--recurse-submodules" : "--others",
                                                     tracked ? NULL : "--exclude-standard", NULL},
                                      .environment = (char *[]){home, NULL},
                                      .deadline = GIT_DEADLINE};
    if (!git)
        return error_set(err, ERROR_INVALID, "git is not on PATH");
    if (process_run(&request, result, err) < 0)
        return -1;
    const char *errors = text_string(&result->errors);
    return process_succeeded(result) ? 0
                                     : error_set(err, ERROR_INVALID, "git ls-files failed: %.*s",
                                                 (int)strcspn(errors, "\n"), errors);
}

static bool is_ignored(struct text_set ignored, const char *path)
{
    AUTO_FREE char *part = xstrdup(path);
    for (char *slash; !TABLE_GET(ignored, part) && (slash = strrchr(part, '/'));)
        *slash = '\0';
    return TABLE_GET(ignored, part) != NULL;
}

/* Appends them as git would. */
static void list_without_git(const char *top, struct text *names)
{
    AUTO_TREE FTS *walk = tree_open(top, FTS_PHYSICAL | FTS_NOSTAT, NULL);
    FTSENT *entry = NULL;
    for (int seen = 0; walk && seen < MOST_ENTRIES && (entry = fts_read(walk)); seen++) {
        if (entry->fts_level &&
            (*entry->fts_name == '.' || string_equals(entry->fts_name, "CMakeFiles")))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_level && entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
            text_append_bytes(names, entry->fts_path + strlen(top) + 1,
                              entry->fts_pathlen - strlen(top));
    }
}

/* An entry of a listing is a version, a blank, a relative path and a NUL. */
static void add_entries(struct text *listing, struct file_table *files, const char *top,
                        struct text_set ignored, const struct text *names, bool tracked)
{
    double deadline = clock_monotonic() + HASHING_SECONDS;
    for (size_t at = 0; at < names->length; at += strlen(names->data + at) + 1) {
        const char *name = names->data + at;
        AUTO_FREE char *path = path_join(top, name);
        if (is_ignored(ignored, path) ||
            (tracked ? path_has_extension(path, "md rst") : !path_is_source(path)))
            continue;
        struct file *file = file_find(files, path);
        if (file->kind == FILE_DIRECTORY)
            continue;
        const char *own =
            clock_monotonic() < deadline ? file_version(files, file) : file_outline(file);
        if (!tracked)
            text_append_char(listing, UNTRACKED);
        text_printf(listing, "%s %s", own ? own : MISSING, name);
        text_append_bytes(listing, "", 1);
    }
}

int work_tree_list(struct file_table *files, const char *top, struct text_set ignored,
                   char *const *environment, char version[SHA256_HEX_SIZE], struct error *err)
{
    AUTO_RESULT struct process_result tracked = {0};
    AUTO_RESULT struct process_result others = {0};
    AUTO_FREE char *repository = work_tree_find(files, top);
    if (!repository)
        list_without_git(top, &others.output);
    else if (ask_git(top, environment, true, &tracked, err) < 0 ||
             ask_git(top, environment, false, &others, err) < 0)
        return -1;
    AUTO_TEXT struct text listing = {0};
    add_entries(&listing, files, top, ignored, &tracked.output, true);
    add_entries(&listing, files, top, ignored, &others.output, false);
    hash_text(text_string(&listing), listing.length, version);
    if (copy_exists(files, version))
        return 0;
    AUTO_FREE char *path = copy_path(files, version);
    return directory_create(files->copies, err) < 0
               ? -1
               : file_replace(path, text_string(&listing), listing.length, 0600, err);
}

const char *work_tree_change(struct file_table *files, const char *top, const char *version,
                             double from, double to)
{
    AUTO_FREE char *copy = copy_path(files, version);
    AUTO_TEXT struct text listing = {0};
    if (file_read(copy, 0, SIZE_MAX, &listing, IGNORED) < 0)
        return top;
    for (size_t at = 0; at < listing.length; at += strlen(listing.data + at) + 1) {
        bool tracked = listing.data[at] != UNTRACKED;
        const char *entry = listing.data + at + !tracked;
        AUTO_FREE char *listed = xstrndup(entry, strcspn(entry, " "));
        AUTO_FREE char *path = path_join(top, entry + strlen(listed) + !!entry[strlen(listed)]);
        struct file *file = file_find(files, path);
        if (!tracked && !(file->modified > from && file->modified < to))
            continue;
        if (string_equals(listed, MISSING) ? file_version(files, file) != NULL
                                           : !file_has_version(files, file, listed))
            return file->path;
    }
    return NULL;
}
