#include "identity/mirror.h"

#include "identity/elf.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A directory further up with more entries than this, such as /home, holds no program's data. */
enum { MOST_ENTRIES_ABOVE = 1000 };

char *mirror_path(const char *root, const char *path)
{
    return xformat("%s%s", root, path);
}

static bool is_directory(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool mirror_has_directory(const char *root, const char *directory)
{
    /* By way of a link it would be the original. */
    AUTO_FREE char *path = mirror_path(root, directory);
    AUTO_FREE char *real = realpath(path, NULL);
    return string_starts(real ? real : "", root) && is_directory(path);
}

static char *parent_of(const char *path)
{
    return xstrndup(path, (size_t)(path_basename(path) - path - 1));
}

static int link_entries(const char *directory, const char *image, bool all, struct error *err)
{
    AUTO_STRINGS struct strings names = {0};
    struct error unreadable;
    directory_list(*directory ? directory : "/", &names, &unreadable);
    for (size_t i = 0; i < names.count && (all || names.count <= MOST_ENTRIES_ABOVE); i++) {
        /* Python would take the byte code of a newer module with the same size and second. */
        if (string_equals(names.items[i], "__pycache__"))
            continue;
        AUTO_FREE char *original = xformat("%s/%s", directory, names.items[i]);
        AUTO_FREE char *link = xformat("%s/%s", image, names.items[i]);
        if (symlink(original, link) < 0 && errno != EEXIST)
            return error_errno(err, "cannot write %s", link);
    }
    return 0;
}

/* `made` has the directories so far, each with whether all its entries are linked. The top of the
 * file system is "". */
static int make_directory(const char *root, const char *directory, bool all, json_object *made,
                          struct error *err)
{
    if (field(made, directory) && (!all || field_bool(made, directory)))
        return 0;
    AUTO_FREE char *parent = *directory ? parent_of(directory) : NULL;
    AUTO_FREE char *image = mirror_path(root, directory);
    if (parent && make_directory(root, parent, false, made, err) < 0)
        return -1;
    if (!is_directory(image))
        unlink(image);
    put_bool(made, directory, all);
    return directory_create(image, err) < 0 ? -1 : link_entries(directory, image, all, err);
}

/* ---- Absolute paths within programs ---- */

/* Overwrites the first `length` bytes of `path`, which name a directory, with the way to a link to
 * its image. The link lies beside the program, and slashes fill the rest. */
static bool turn_path(const char *root, const char *image, char *path, size_t length)
{
    AUTO_FREE char *directory = xstrndup(path, length);
    AUTO_FREE char *target = mirror_path(root, directory);
    AUTO_FREE char *folder = parent_of(image);
    for (int number = 0; mirror_has_directory(root, directory); number++) {
        AUTO_FREE char *way = xformat("$ORIGIN/.%x", number);
        AUTO_FREE char *link = xformat("%s/.%x", folder, number);
        if (strlen(way) > length)
            return false;
        if (symlink(target, link) == 0) {
            memset(path, '/', length);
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
        bool is_ours =
            string_starts(path, "/.") && strspn(path + 2, "0123456789abcdef") == length - 2;
        text_append_bytes(&straight, path, length);
        path += length;
        char target[PATH_MAX] = "";
        if (is_ours && readlink(straight.data, target, sizeof target - 1) > 0 &&
            string_starts(target, root)) {
            text_truncate(&straight, 0);
            text_append(&straight, target);
        }
    }
    return text_take(&straight);
}

static bool turn_text(const char *root, const char *image, struct elf_text *text)
{
    bool turned = false;
    for (char *path = text->text; *path; path += *path == ':') {
        size_t length = strcspn(path, ":");
        const char *slash = memrchr(path, '/', length);
        /* The linker may share the end of a text with a symbol's name, so that stays if it can. */
        if (*path == '/' && slash)
            turned |= turn_path(root, image, path, (size_t)(slash - path)) ||
                      (!text->is_library && turn_path(root, image, path, length));
        path += length;
    }
    return turned;
}

/* No variable overrides an RPATH or a library's absolute path, so the image gets others. */
static int place_binary(const char *root, const char *copy, const char *image, struct error *err)
{
    AUTO_ELF_TEXTS struct elf_texts texts = elf_read_texts(copy);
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
    struct error ignored;
    unlink(copy);
    return file_has_version(files, original, version) &&
           copy_keep(files, original, version, &ignored) == 0;
}

static int place_file(const char *root, struct file_table *files, const char *path, struct pin pin,
                      struct error *err)
{
    AUTO_FREE char *copy = copy_path(files, pin.version);
    AUTO_FREE char *image = mirror_path(root, pin.real);
    AUTO_FREE char *alias = mirror_path(root, path);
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

int mirror_fill(const char *root, struct file_table *files, json_object *pins, struct error *err)
{
    AUTO_JSON json_object *made = json_object_new_object();
    AUTO_STRINGS struct strings paths = {0};
    json_object_object_foreach (pins, path, entry) {
        struct pin pin = pin_find(pins, path);
        if (!pin.kept || pin.role >= ROLE_OUTPUT || field_bool(entry, "mirrored"))
            continue;
        if (!has_sound_copy(files, path, pin.version)) {
            put_bool(entry, "kept", false);
            continue;
        }
        AUTO_FREE char *folder = parent_of(path);
        AUTO_FREE char *real_folder = parent_of(pin.real);
        if (make_directory(root, folder, true, made, err) < 0 ||
            make_directory(root, real_folder, true, made, err) < 0)
            return -1;
        strings_add(&paths, path);
    }
    for (size_t i = 0; i < paths.count; i++) {
        if (place_file(root, files, paths.items[i], pin_find(pins, paths.items[i]), err) < 0)
            return -1;
        put_bool(field(pins, paths.items[i]), "mirrored", true);
    }
    return 0;
}
