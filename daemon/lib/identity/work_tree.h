/* work_tree.h - the version of the directory that a build reads.
 * It is the hash of a listing of the files that git tracks, and of any other sources, with their
 * versions. The listing is kept like a copy, so a compute node needs no git to compare with it. */
#pragma once

#include "identity/versions.h"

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
