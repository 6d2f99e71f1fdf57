#include "identity/versions.h"

#include "campaign/clock.h"
#include "campaign/jobfiles.h"

#include <elf.h>
#include <fcntl.h>
#include <fts.h>
#include <math.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Bytes. Reading larger data in every job would cost more core-hours than it is worth. */
#define LARGEST_HASHED_DATA ((int64_t)64 << 20)
/* Smaller files are hashed as quickly as their hash is looked up. */
#define SMALLEST_REMEMBERED ((int64_t)256 << 10)
/* Seconds between two modification times: the kernel's tick, or that of Lustre and the like. */
#define FINE_TICK 0.011
#define COARSE_TICK 1.011
/* A directory that takes longer than this many seconds to look through gets only a small share
 * of the time. */
#define SLOW_LOOK 0.25
#define SLOW_LOOK_SHARE 0.02
#define OUTLINE_MARK '~'

static double seconds_of(struct timespec moment)
{
    return (double)moment.tv_sec + (double)moment.tv_nsec / 1e9;
}

/* ---- Hashing ---- */

enum depth { OF_OUTLINE, OF_STAMP, OF_CONTENTS };

static bool add_file(struct sha256_ctx *hash, const char *path, const struct stat *status,
                     enum depth depth)
{
    int64_t stamp[] = {status->st_size,         status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                       (int64_t)status->st_ino, status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    char hex[SHA256_HEX_SIZE];
    if (depth != OF_CONTENTS)
        sha256_update(hash, depth == OF_STAMP ? sizeof stamp : 3 * sizeof *stamp,
                      (const uint8_t *)stamp);
    else if (file_sha256(path, hex, IGNORED) == 0)
        sha256_update(hash, sizeof hex, (const uint8_t *)hex);
    else
        return false;
    return true;
}

void tree_close(FTS **tree)
{
    if (*tree)
        fts_close(*tree);
}

int entries_by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Of all regular files below it, with their names. Notes their size and their latest change. */
static bool hash_tree(struct file *file, enum depth depth, char hex[SHA256_HEX_SIZE])
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    AUTO_TREE FTS *walk = tree_open(file->path, FTS_LOGICAL, entries_by_name);
    bool readable = walk != NULL;
    file->size = 0;
    for (const FTSENT *entry; readable && (entry = fts_read(walk));) {
        int kind = entry->fts_info;
        readable = kind != FTS_DNR && kind != FTS_ERR && kind != FTS_NS;
        if (kind != FTS_F)
            continue;
        const char *name = entry->fts_path + strlen(file->path);
        name += strspn(name, "/");
        sha256_update(&hash, strlen(name) + 1, (const uint8_t *)name);
        readable = add_file(&hash, entry->fts_path, entry->fts_statp, depth);
        file->size += entry->fts_statp->st_size;
        file->modified = fmax(file->modified, seconds_of(entry->fts_statp->st_mtim));
        if (seconds_of(entry->fts_statp->st_ctim) > seconds_of(file->status.st_ctim))
            file->status.st_ctim = entry->fts_statp->st_ctim;
    }
    hash_finish(&hash, hex);
    return readable;
}

static bool hash_to_depth(struct file *file, enum depth depth, char hex[SHA256_HEX_SIZE])
{
    if (file->kind == FILE_DIRECTORY)
        return hash_tree(file, depth, hex);
    if (depth == OF_CONTENTS)
        return file_sha256(file->path, hex, IGNORED) == 0;
    struct sha256_ctx hash;
    sha256_init(&hash);
    add_file(&hash, file->path, &file->status, depth);
    hash_finish(&hash, hex);
    return true;
}

/* ---- Looking ---- */

static bool is_system_path(const char *path)
{
    return *path == '/' &&
           string_is_listed(path + 1, strcspn(path + 1, "/"),
                            "usr bin sbin lib lib64 etc dev proc sys") &&
           !path_is_within(path, "/usr/local") && !path_is_within(path, "/dev/shm");
}

static void read_kind(struct file *file)
{
    AUTO_TEXT struct text head = {0};
    Elf64_Ehdr header;
    file->kind = FILE_DATA;
    /* Some of the kernel's files act when they are read. */
    if (path_is_within(file->real, "/proc") || path_is_within(file->real, "/sys") ||
        file_read(file->path, 0, 256, &head, IGNORED) < 0)
        return;
    if (string_starts(text_string(&head), "#!")) {
        file->kind = FILE_SCRIPT;
        file->interpreter = xstrndup(head.data + 2, strcspn(head.data + 2, "\r\n"));
    } else if (head.length >= sizeof header && string_starts(head.data, ELFMAG)) {
        memcpy(&header, head.data, sizeof header);
        if (header.e_type == ET_EXEC || header.e_type == ET_DYN)
            file->kind = FILE_BINARY;
    }
}

static void describe(struct file *file)
{
    const struct stat *status = &file->status;
    free(file->real);
    free(file->interpreter);
    file->interpreter = NULL;
    file->real = status->st_mode ? realpath(file->path, NULL) : NULL;
    file->kind = file->real && S_ISDIR(status->st_mode) ? FILE_DIRECTORY : FILE_MISSING;
    if (file->real && S_ISREG(status->st_mode))
        read_kind(file);
    file->executable = S_ISREG(status->st_mode) && (status->st_mode & 0111);
    file->system = is_system_path(file->real ? file->real : file->path);
    file->own = file->real && !file->system && status->st_uid == geteuid();
    file->size = status->st_size;
    file->modified = seconds_of(status->st_mtim);
}

static void note_write(struct file *file)
{
    file->writes++;
    *file->hash = *file->outline = '\0';
}

static void look(struct file *file)
{
    struct stat now;
    const struct stat *before = &file->status;
    if (stat(file->path, &now) < 0)
        now = (struct stat){0};
    if (file->hash_may_age)
        *file->hash = '\0';
    /* What a directory holds is file_refresh's to compare. */
    if (now.st_mode == before->st_mode && now.st_ino == before->st_ino &&
        (S_ISDIR(now.st_mode) || (now.st_size == before->st_size &&
                                  memcmp(&now.st_mtim, &before->st_mtim, sizeof now.st_mtim) == 0 &&
                                  memcmp(&now.st_ctim, &before->st_ctim, sizeof now.st_ctim) == 0)))
        return;
    file->status = now;
    *file->stamp = '\0';
    note_write(file);
    describe(file);
}

void file_refresh(struct file *file)
{
    look(file);
    double began = file->kind == FILE_DIRECTORY ? clock_monotonic() : 0;
    if (file->kind != FILE_DIRECTORY || began < file->rests_until)
        return;
    char stamp[SHA256_HEX_SIZE];
    hash_tree(file, OF_STAMP, stamp);
    double took = clock_monotonic() - began;
    if (took > SLOW_LOOK)
        file->rests_until = began + took / SLOW_LOOK_SHARE;
    if (!string_equals(stamp, file->stamp))
        note_write(file);
    memcpy(file->stamp, stamp, sizeof stamp);
}

struct file *file_find(struct file_table *table, const char *path)
{
    struct file *file = TABLE_PUT(&table->files, path);
    bool is_stale = !file->path || file->epoch != table->epoch;
    file->path = KEY_OF(file);
    file->epoch = table->epoch;
    if (is_stale)
        look(file);
    return file;
}

void file_table_clear(struct file_table *table)
{
    FOR_EACH_VALUE (file, table->files) {
        free(file->real);
        free(file->interpreter);
    }
    table_free(&table->files);
}

/* ---- Versions ---- */

double file_tick(const struct file *file)
{
    return file->status.st_ctim.tv_nsec ? FINE_TICK : COARSE_TICK;
}

/* A time far ahead is another machine's clock, for which no wait would help. */
static double seconds_to_tick(const struct file *file)
{
    double tick = file_tick(file);
    double left = seconds_of(file->status.st_ctim) + tick - clock_now();
    return left <= 2 * tick ? left : 0;
}

bool file_has_ticked(const struct file *file)
{
    return seconds_to_tick(file) <= 0;
}

void file_await_tick(const struct file *file)
{
    double left = seconds_to_tick(file);
    if (left > 0)
        nanosleep(&(struct timespec){(time_t)left, (long)(fmod(left, 1) * 1e9)}, NULL);
}

/* The hash is kept as the target of a link, which is written and read in one step. */
static char *remembered_hash_path(const struct file_table *table, struct file *file)
{
    if (!table->copies || file->size < SMALLEST_REMEMBERED)
        return NULL;
    file_await_tick(file);
    file_refresh(file);
    char name[SHA256_HEX_SIZE];
    hash_to_depth(file, OF_STAMP, name);
    AUTO_FREE char *key = xformat("%s %s", name, file->path);
    hash_text(key, strlen(key), name);
    return xformat("%s/" REMEMBERED_HASHES "/%s", table->copies, name);
}

const char *file_hash(struct file_table *table, struct file *file)
{
    if (file->kind == FILE_DIRECTORY && !*file->stamp)
        file_refresh(file);
    if (file->kind == FILE_MISSING || *file->hash)
        return *file->hash ? file->hash : NULL;
    AUTO_FREE char *remembered = remembered_hash_path(table, file);
    char hash[SHA256_HEX_SIZE] = "";
    file->hash_may_age = seconds_to_tick(file) > 0;
    if (!remembered || readlink(remembered, hash, sizeof hash - 1) != sizeof hash - 1) {
        if (file->kind == FILE_MISSING || !hash_to_depth(file, OF_CONTENTS, hash))
            return NULL;
        /* If it was written meanwhile, its old stamp never comes back to ask for this. */
        AUTO_FREE char *links =
            remembered && !file->hash_may_age ? path_directory(remembered) : NULL;
        if (links && directory_create(links, IGNORED) == 0)
            (void)!symlink(hash, remembered); /* without it the file is only read again */
    }
    memcpy(file->hash, hash, sizeof hash);
    return file->hash;
}

const char *file_outline(struct file *file)
{
    if (file->kind == FILE_MISSING)
        return NULL;
    if (!*file->outline && hash_to_depth(file, OF_OUTLINE, file->outline + 1))
        *file->outline = OUTLINE_MARK;
    return *file->outline ? file->outline : NULL;
}

const char *file_version(struct file_table *table, struct file *file)
{
    if (file->kind == FILE_DIRECTORY && !*file->stamp)
        file_refresh(file);
    return file->kind != FILE_BINARY && file->size > LARGEST_HASHED_DATA ? file_outline(file)
                                                                         : file_hash(table, file);
}

bool version_is_hash(const char *version)
{
    return *version != OUTLINE_MARK;
}

bool file_has_version(struct file_table *table, struct file *file, const char *version)
{
    return string_equals(version,
                         version_is_hash(version) ? file_hash(table, file) : file_outline(file));
}
