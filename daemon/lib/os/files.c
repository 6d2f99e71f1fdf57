#include "campaign/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 * 1024 };

void close_variable(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

int write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(fd, (const char *)bytes + done, length - done);
        if (count < 0 && errno != EINTR)
            return -1;
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

int read_all(int fd, size_t limit, struct text *contents)
{
    char chunk[CHUNK_BYTES];
    while (limit > 0) {
        ssize_t count = read(fd, chunk, limit < sizeof chunk ? limit : sizeof chunk);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return (int)count;
        text_append_bytes(contents, chunk, (size_t)count);
        limit -= (size_t)count;
    }
    return 0;
}

int file_read(const char *path, int64_t offset, size_t limit, struct text *contents,
              struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || (offset && lseek(fd, offset, SEEK_SET) < 0) || read_all(fd, limit, contents) < 0)
        return error_errno(err, "cannot read %s", path);
    return 0;
}

int file_replace(const char *path, const char *bytes, size_t length, mode_t mode, struct error *err)
{
    AUTO_FREE char *draft = xformat("%s.XXXXXX", path);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot write %s", path);
    bool written = fchmod(fd, mode) == 0 && write_all(fd, bytes, length) == 0 && fsync(fd) == 0;
    if (close(fd) == 0 && written && rename(draft, path) == 0)
        return 0;
    error_errno(err, "cannot write %s", path);
    unlink(draft);
    return -1;
}

int file_rename(const char *from, const char *to, struct error *err)
{
    if (rename(from, to) < 0)
        return error_errno(err, "cannot rename %s to %s", from, to);
    AUTO_FREE char *folder = xformat("%.*s.", (int)(path_basename(to) - to), to);
    AUTO_CLOSE int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Some file systems cannot sync a directory. */
    if (fd >= 0 && fsync(fd) < 0 && errno != EINVAL)
        return error_errno(err, "cannot write %s", to);
    return 0;
}

void hash_finish(struct sha256_ctx *hash, char hex[SHA256_HEX_SIZE])
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(hash, sizeof digest, digest);
    base16_encode_update(hex, sizeof digest, digest);
    hex[SHA256_HEX_SIZE - 1] = '\0';
}

void hash_text(const char *text, size_t length, char hex[SHA256_HEX_SIZE])
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, length, (const uint8_t *)text);
    hash_finish(&hash, hex);
}

int file_sha256(const char *path, char hex[SHA256_HEX_SIZE], struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO_TEXT struct text chunk = {0};
    struct sha256_ctx hash;
    sha256_init(&hash);
    do {
        text_truncate(&chunk, 0);
        if (fd < 0 || read_all(fd, CHUNK_BYTES, &chunk) < 0)
            return error_errno(err, "cannot read %s", path);
        sha256_update(&hash, chunk.length, (const uint8_t *)text_string(&chunk));
    } while (chunk.length);
    hash_finish(&hash, hex);
    return 0;
}

/* Many systems give each user a group of the same name, and let it write by default. */
static bool is_private_group(gid_t id)
{
    const struct passwd *user = getpwuid(geteuid());
    const struct group *group = getgrgid(id);
    return user && group && string_equals(group->gr_name, user->pw_name) && !*group->gr_mem;
}

bool others_can_write(const struct stat *status)
{
    return (status->st_mode & S_IWOTH) ||
           ((status->st_mode & S_IWGRP) && !is_private_group(status->st_gid));
}

int directory_create(const char *path, struct error *err)
{
    if (mkdir(path, 0700) == 0 || errno == EEXIST)
        return 0;
    const char *slash = strrchr(path, '/');
    if (errno == ENOENT && slash && slash != path) {
        AUTO_FREE char *parent = xstrndup(path, (size_t)(slash - path));
        if (directory_create(parent, err) < 0)
            return -1;
        if (mkdir(path, 0700) == 0 || errno == EEXIST)
            return 0;
    }
    return error_errno(err, "cannot create the directory %s", path);
}

int directory_list(const char *path, struct strings *names, struct error *err)
{
    DIR *directory = opendir(path);
    if (!directory)
        return errno == ENOENT ? 0 : error_errno(err, "cannot read %s", path);
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!string_equals(entry->d_name, ".") && !string_equals(entry->d_name, ".."))
            strings_add(names, entry->d_name);
    closedir(directory);
    return 0;
}
