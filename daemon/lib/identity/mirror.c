#include "identity/mirror.h"

#include "identity/elf.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A directory further up with more entries than this, such as /home, holds no program's data. */
enum { MOST_ENTRIES_ABOVE = 1000 };

#define MOVED_LINK ".moved"

char *mirror_path(const char *root, const char *path)
{
    return xformat("%s%s", root, path);
}

bool mirror_has_directory(const char *root, const char *directory)
{
    /* By way of a link it would be the original. */
    AUTO_FREE char *path = mirror_path(root, directory);
    AUTO_FREE char *real = realpath(path, NULL);
    struct stat status;
    return real && string_starts(real, root) && lstat(real, &status) == 0 &&
           S_ISDIR(status.st_mode);
}

static char *parent_of(const char *path)
{
    return xstrndup(path, (size_t)(path_basename(path) - path - 1));
}

static int link_entries(const char *directory, const char *image, bool all, struct error *err)
{
    AUTO_STRINGS struct strings names = {0};
    directory_list(*directory ? directory : "/", &names, IGNORED);
    for (size_t i = 0; i < names.count && (all || names.count <= MOST_ENTRIES_ABOVE); i++) {
        /* Python would take the byte code of a newer module with the same size and second. */
        if (string_equals(names.items[i], "__pycache__"))
            continue;
        AUTO_FREE char *original = xformat("%s/%s", directory, names.items[i]);
        AUTO_FREE char *link = xformat("%s/%s", image, names.items[i]);
        /* A relative link, as from a library's name to its version, has to lead to the copy. */
        char target[PATH_MAX] = "";
        bool is_relative = readlink(original, target, sizeof target - 1) > 0 && *target != '/' &&
                           !strstr(target, "..");
        if (symlink(is_relative ? target : original, link) < 0 && errno != EEXIST)
            return error_errno(err, "cannot write %s", link);
    }
    return 0;
}

/* `made` has the directories so far, each with whether all its entries are linked. The top of the
 * file system is "". */
static int make_directory(const char *root, const char *directory, bool all, struct text_set *made,
                          struct error *err)
{
    const bool *is_full = TABLE_GET(*made, directory);
    if (is_full && (!all || *is_full))
        return 0;
    AUTO_FREE char *parent = *directory ? parent_of(directory) : NULL;
    AUTO_FREE char *image = mirror_path(root, directory);
    if (parent && make_directory(root, parent, false, made, err) < 0)
        return -1;
    /* A link to the original may stand there. A directory stays. */
    unlink(image);
    *TABLE_PUT(made, directory) = all;
    return directory_create(image, err) < 0 ? -1 : link_entries(directory, image, all, err);
}

/* ---- Absolute paths within programs ---- */

/* Overwrites the first `length` bytes of `path`, which name a directory, with the way to a link to
 * its image. The link lies beside the program. Slashes fill the rest, or it ends the link's name.
 */
static bool turn_path(const char *root, const char *image, char *path, size_t length,
                      bool keeps_end)
{
    AUTO_FREE char *directory = xstrndup(path, length);
    AUTO_FREE char *target = mirror_path(root, directory);
    AUTO_FREE char *folder = parent_of(image);
    for (int number = 0; mirror_has_directory(root, directory); number++) {
        AUTO_FREE char *way = xformat("$ORIGIN/.%x", number);
        if (strlen(way) > length)
            return false;
        const char *end = keeps_end ? directory + strlen(way) : "";
        AUTO_FREE char *link = xformat("%s/.%x%s", folder, number, end);
        if (symlink(target, link) == 0) {
            memset(path, '/', length - strlen(end));
            memcpy(path, way, strlen(way)); // NOLINT(bugprone-not-null-terminated-result)
            return true;
        }
        if (errno != EEXIST)
            return false;
    }
    return false;
}

char *mirror_straighten(const char *root, const char *path)
{
    struct text straight = {0};
    while (*path) {
        size_t length = 1 + strcspn(path + 1, "/");
        bool is_ours = string_starts(path, "/.");
        text_append_bytes(&straight, path, length);
        path += length;
        char target[PATH_MAX] = "";
        if (is_ours && readlink(straight.data, target, sizeof target - 1) > 0 &&
            string_starts(target, root)) {
            text_truncate(&straight, 0);
            text_append(&straight, target);
        }
    }
    /* Likewise the link from where a baseline's checkout once was. */
    AUTO_FREE char *whole = text_take(&straight);
    AUTO_FREE char *moved = xformat("%s/" MOVED_LINK, root);
    char from[PATH_MAX] = "";
    if (readlink(moved, from, sizeof from - 1) > 0 && path_is_within(whole, from)) {
        AUTO_FREE char *to = realpath(from, NULL);
        return xformat("%s%s", to ? to : from, whole + strlen(from));
    }
    return xstrdup(whole);
}

static bool turn_text(const char *root, const char *image, struct elf_text *text)
{
    bool turned = false;
    for (char *path = text->text; *path; path += *path == ':') {
        size_t length = strcspn(path, ":");
        const char *slash = memrchr(path, '/', length);
        /* The linker may share the end of a text with a symbol's name, so that stays. */
        if (*path == '/' && slash)
            turned |= turn_path(root, image, path, (size_t)(slash - path), false) ||
                      (!text->is_library && turn_path(root, image, path, length, true));
        path += length;
    }
    return turned;
}

/* No variable overrides an RPATH or a library's absolute path, so the image gets others. */
static int place_binary(const char *root, const char *copy, const char *image, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct elf_texts texts = elf_read_texts(&arena, copy);
    bool turned = false;
    for (size_t i = 0; i < texts.count; i++)
        turned |= turn_text(root, image, &texts.items[i]);
    if (!turned && link(copy, image) == 0)
        return 0;
    if (file_copy(copy, image, err) < 0)
        return -1;
    AUTO_CLOSE int fd = open(image, O_WRONLY | O_CLOEXEC);
    for (size_t i = 0; i < texts.count; i++)
        if (pwrite(fd, texts.items[i].text, strlen(texts.items[i].text), texts.items[i].offset) < 0)
            return error_errno(err, "cannot write %s", image);
    return 0;
}

/* ---- Files ---- */

static bool has_sound_copy(struct file_table *files, const char *path, const char *version)
{
    AUTO_FREE char *copy = copy_path(files, version);
    if (file_has_version(files, file_find(files, copy), version))
        return true;
    struct file *original = file_find(files, path);
    unlink(copy);
    return file_has_version(files, original, version) &&
           copy_keep(files, original, version, IGNORED) == 0;
}

static int place_file(const char *root, struct file_table *files, struct pin pin, struct error *err)
{
    AUTO_FREE char *copy = copy_path(files, pin.version);
    AUTO_FREE char *image = mirror_path(root, pin.real);
    AUTO_FREE char *alias = mirror_path(root, pin.path);
    struct file *kept = file_find(files, copy);
    struct stat status;
    file_refresh(kept);
    if (lstat(image, &status) < 0 || S_ISLNK(status.st_mode)) {
        unlink(image);
        if (kept->kind == FILE_BINARY ? place_binary(root, copy, image, err)
                                      : file_copy(copy, image, err))
            return -1;
    }
    if (string_equals(alias, image))
        return 0;
    unlink(alias);
    return symlink(image, alias) < 0 ? error_errno(err, "cannot write %s", alias) : 0;
}

/* Absolute paths in a baseline's programs still name the checkout that it had. */
static void link_old_place(const char *root, struct pins *pins, struct text_set *made)
{
    const char *from = pin_find(pins, "moved from").version;
    const char *to = pin_find(pins, "moved to").version;
    AUTO_FREE char *parent = from && to ? parent_of(from) : NULL;
    if (!parent || make_directory(root, parent, false, made, IGNORED) < 0)
        return;
    AUTO_FREE char *link = mirror_path(root, from);
    AUTO_FREE char *target = mirror_path(root, to);
    AUTO_FREE char *note = xformat("%s/" MOVED_LINK, root);
    if (symlink(target, link) == 0 && symlink(link, note) < 0)
        unlink(link);
}

void mirror_link_outputs(const char *root, struct text_set paths)
{
    FOR_EACH_KEY (path, paths) {
        AUTO_FREE char *folder = parent_of(path);
        AUTO_FREE char *link = mirror_path(root, path);
        /* One that exists is linked already. */
        if (mirror_has_directory(root, folder) && access(folder, W_OK) == 0)
            (void)!symlink(path, link);
    }
}

static bool is_due(const struct pin *pin)
{
    return pin->kept && pin->role < ROLE_OUTPUT && !pin->mirrored;
}

int mirror_fill(const char *root, struct file_table *files, struct pins *pins, struct error *err)
{
    AUTO_TABLE struct text_set made = {0};
    FOR_EACH_VALUE (pin, pins->table) {
        if (!is_due(pin))
            continue;
        pin->kept = has_sound_copy(files, pin->path, pin->version);
        AUTO_FREE char *folder = parent_of(pin->path);
        AUTO_FREE char *real_folder = parent_of(pin_find(pins, pin->path).real);
        if (pin->kept && (make_directory(root, folder, true, &made, err) < 0 ||
                          make_directory(root, real_folder, true, &made, err) < 0))
            return -1;
    }
    link_old_place(root, pins, &made);
    FOR_EACH_VALUE (pin, pins->table) {
        if (!is_due(pin))
            continue;
        if (place_file(root, files, pin_find(pins, pin->path), err) < 0)
            return -1;
        pin->mirrored = true;
    }
    return 0;
}

/* ---- Removing it ---- */

/* Nothing is replaced that is there already. */
static bool move_home(const char *root, const FTSENT *entry)
{
    const char *original = entry->fts_path + strlen(root);
    struct stat status;
    return entry->fts_level && lstat(original, &status) < 0 &&
           rename(entry->fts_path, original) == 0;
}

static bool holds_image(struct text_set images, const char *directory)
{
    FOR_EACH_KEY (path, images)
        if (path_is_within(path, directory) && !string_equals(path, directory))
            return true;
    return false;
}

void mirror_remove(const char *root, struct pins *pins)
{
    AUTO_TABLE struct text_set images = {0}; /* by the paths of their originals */
    FOR_EACH_VALUE (pin, pins->table) {
        if (pin->mirrored) {
            set_add(&images, pin->path);
            set_add(&images, pin_find(pins, pin->path).real);
        }
    }
    if (!TABLE_COUNT(images))
        return;
    const char *from = pin_find(pins, "moved from").version;
    AUTO_FREE char *old_place = from ? mirror_path(root, from) : NULL;
    AUTO_TREE FTS *walk = tree_open(root, FTS_PHYSICAL, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        const char *original = entry->fts_path + strlen(root);
        bool is_ours = entry->fts_info == FTS_SL || TABLE_GET(images, original);
        if (entry->fts_info == FTS_D && string_equals(entry->fts_name, "__pycache__")) {
            directory_remove(entry->fts_path, IGNORED);
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_D) {
            if (!holds_image(images, original) && !path_is_within(old_place, entry->fts_path) &&
                move_home(root, entry))
                fts_set(walk, entry, FTS_SKIP);
        } else if (is_ours || entry->fts_info == FTS_DP) {
            remove(entry->fts_path);
        } else {
            move_home(root, entry);
        }
    }
}
