/* versions.h - what is at a path, and which version of it. A file is read again only when its
 * stamp, which any write or replacement moves, has changed. */
#pragma once

#include "campaign/files.h"
#include "campaign/table.h"

#include <fts.h>

enum file_kind {
    FILE_MISSING, /* also a pipe or a device, which might never end if it were read */
    FILE_DATA,
    FILE_BINARY, /* an ELF program or library */
    FILE_SCRIPT, /* it starts with #! */
    FILE_DIRECTORY,
};

struct file {
    const char *path;
    char *real; /* without links; NULL if it is missing */
    enum file_kind kind;
    char *interpreter; /* what follows #! */
    bool executable;
    bool system; /* it belongs to the operating system, and may differ from node to node */
    bool own;    /* it is the user's, and not the system's */
    int64_t size;
    double modified;
    unsigned writes; /* counts the changes of its stamp */

    /* For versions.c alone. */
    struct stat status;
    unsigned epoch;
    char hash[SHA256_HEX_SIZE];
    bool hash_may_age; /* it was taken so soon after a write that another could keep the stamp */
    char stamp[SHA256_HEX_SIZE];
    char outline[SHA256_HEX_SIZE + 1];
    double rests_until;
};

TABLE_OF(known_files, struct file);

struct file_table {
    const char *copies; /* where large files' hashes are remembered between processes; or NULL */
    struct known_files files;
    unsigned epoch; /* raise it to have file_find look again */
};

void file_table_clear(struct file_table *table);

/* Lends the entry, which lives as long as the table. `path` is absolute. */
struct file *file_find(struct file_table *table, const char *path);
/* Looks at it again; at a directory with all that it holds. */
void file_refresh(struct file *file);
/* Seconds by which its times advance. */
double file_tick(const struct file *file);
/* Whether a further write would move its stamp. */
bool file_has_ticked(const struct file *file);
void file_await_tick(const struct file *file);

/* The SHA-256 of a file, or of a directory's files with their names. NULL if it cannot be read.
 * Each of these texts is lent until the next call for the file. */
const char *file_hash(struct file_table *table, struct file *file);
/* A version that costs no reading: it stands for sizes and modification times. */
const char *file_outline(struct file *file);
/* Its hash, or its outline if it is large data. */
const char *file_version(struct file_table *table, struct file *file);
bool version_is_hash(const char *version);
/* For a version of either kind. */
bool file_has_version(struct file_table *table, struct file *file, const char *version);

/* For fts_read, which then changes no directory. NULL if it fails. */
#define tree_open(path, options, order)                                                            \
    fts_open((char *[]){(char *)(path), NULL}, (options) | FTS_NOCHDIR, order)
#define AUTO_TREE __attribute__((cleanup(tree_close)))
void tree_close(FTS **tree);
int entries_by_name(const FTSENT **a, const FTSENT **b);
