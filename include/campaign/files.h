/* files.h - whole-file operations and paths. Any of the former may block on a shared file
 * system, so the daemon's loop calls none of them. Errors name the path. */
#pragma once

#include "campaign/error.h"
#include "campaign/text.h"

#include <stdint.h>
#include <sys/stat.h>

/* Closes an initialised descriptor variable, unless negative, when it leaves its scope. */
#define AUTO_CLOSE __attribute__((cleanup(close_variable)))
void close_variable(int *fd);

/* Writes everything, or fails with errno set. */
int write_all(int fd, const void *bytes, size_t length);
/* Appends at most `limit` bytes. Fails with errno set. */
int read_all(int fd, size_t limit, struct text *contents);

/* Appends at most `limit` bytes, starting at `offset`. A missing file is ERROR_NOT_FOUND. */
int file_read(const char *path, int64_t offset, size_t limit, struct text *contents,
              struct error *err);
/* Readers see the old contents or the new, never a part. Synced before it is visible. */
int file_replace(const char *path, const char *bytes, size_t length, mode_t mode,
                 struct error *err);
/* Replaces what is at `to`, and syncs that directory. */
int file_rename(const char *from, const char *to, struct error *err);

/* Opens a regular file that must lie within `root`, for reading, and returns its descriptor. Jobs
 * write into a campaign's directory, so nothing there is trusted to be what its name says.
 * `path` is relative to `root`, or starts with it. Fails with ERROR_INVALID if it leads elsewhere
 * or has a `..`; ERROR_CONFLICT at a symbolic link, a file with a second hard link, or a special
 * file; or ERROR_NOT_FOUND. */
int confined_open(const char *root, const char *path, struct error *err);

enum { SHA256_HEX_SIZE = 65 };
int file_sha256(const char *path, char hex[SHA256_HEX_SIZE], struct error *err);
void hash_text(const char *text, size_t length, char hex[SHA256_HEX_SIZE]);
struct sha256_ctx;
void hash_finish(struct sha256_ctx *hash, char hex[SHA256_HEX_SIZE]);

/* By its mode. Not for threads. */
bool others_can_write(const struct stat *status);

/* With its parents, private to the user. An existing directory is no error. */
int directory_create(const char *path, struct error *err);
/* Appends the names in it. A missing directory has none. */
int directory_list(const char *path, struct strings *names, struct error *err);

struct keep {
    const char *const *patterns; /* globs, up to a NULL; a directory that matches is kept whole */
    const char *start;           /* a subdirectory from which they count as well, or "" */
    bool *matched;               /* one for each pattern, set if it names anything */
};

/* Removes all but what `keep` names. Without it the directory itself goes too, and need not exist.
 * Read-only directories are no obstacle. It removes what it can even if it fails. No link is
 * followed. */
int tree_prune(const char *directory, const struct keep *keep, struct error *err);
/* The sizes of the plain files that can be reached. */
int64_t tree_bytes(const char *directory);
/* With all that it holds, following no link. A missing directory is no error. */
int directory_remove(const char *path, struct error *err);

/* `path` itself if it is absolute, else below `directory`, less any leading "./". */
char *path_join(const char *directory, const char *path) __attribute__((returns_nonnull));
/* Lends what follows the last slash. */
const char *path_basename(const char *path);
/* The caller frees it. */
char *path_directory(const char *path);
/* Blanks separate the names, and the extensions. NULL has no name. */
bool path_is_named(const char *path, const char *names);
bool path_has_extension(const char *path, const char *extensions);
/* Whether `path` is `directory` or below it, going by their spelling. NULL is within nothing. */
bool path_is_within(const char *path, const char *directory);
