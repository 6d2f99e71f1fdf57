/* pins.h - the version of each file that a campaign measures, and the copies that are kept of them.
 * A file is pinned at submission or, if only a job can see it, by the first job that does. */
#pragma once

#include "identity/versions.h"
#include "model/identity.h"

TABLE_OF(pin_table, struct pin);

/* Starts as {0}. The functions that only read take NULL for none. */
struct pins {
    struct pin_table table;
    struct arena arena;
};

bool role_is_code(enum role role);

/* The list's texts must outlive them. */
struct pins pins_from(struct pin_list list);
struct pin_list pins_list(const struct pins *pins, struct arena *arena);
void pins_free(struct pins *pins);

/* NULL if the path has none. */
struct pin *pin_entry(const struct pins *pins, const char *path);
/* Its `real` is always set. A path without a pin has no `version`. */
struct pin pin_find(const struct pins *pins, const char *path);
/* Adds or replaces, with copies of the texts. */
void pin_put(struct pins *pins, const char *path, struct pin pin);
/* Appends the paths of the pins below a directory. */
void pins_below(const struct pins *pins, const char *directory, struct strings *paths);

/* The caller frees it. */
char *copy_path(const struct file_table *table, const char *version);
bool copy_exists(const struct file_table *table, const char *version);
/* Keeps a copy of the file, unless there is one. Fails if the file is no longer that version. */
int copy_keep(struct file_table *table, struct file *file, const char *version, struct error *err);
int file_copy(const char *from, const char *to, struct error *err);

/* ---- work_tree.c ----
 * The version of the directory that a build reads is the hash of a listing of the files that git
 * tracks, and of any other sources, with their versions. The listing is kept like a copy, so a
 * compute node needs no git to compare with it. */

/* The top of the work tree that holds the directory, or NULL. The caller frees it. */
char *work_tree_find(struct file_table *files, const char *directory);

/* Leaves out documents, and the paths in `ignored` with what is below them. */
int work_tree_list(struct file_table *files, const char *top, struct text_set ignored,
                   char *const *environment, char version[SHA256_HEX_SIZE], struct error *err);

/* Lends the first file that differs from that version, or NULL. One that git does
 * not track may be a build's product, so it counts only if it was written between these moments. */
const char *work_tree_change(struct file_table *files, const char *top, const char *version,
                             double from, double to);

/* By its name. */
bool path_is_source(const char *path);
