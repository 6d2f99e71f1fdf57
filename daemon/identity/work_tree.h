/* work_tree.h - the version of the git work tree that a build reads.
 * It is the hash of a listing of the tracked files with their versions. The listing is kept like a
 * copy, so a compute node needs no git to compare the tree with it. */
#pragma once

#include "identity/versions.h"

/* The top of the work tree that holds the directory, or NULL. The caller frees it. */
char *work_tree_find(struct file_table *files, const char *directory);

/* Leaves out documents, and the paths in `ignored`, a map, and what is below them. Keeps the
 * listing if `keep`. */
int work_tree_list(struct file_table *files, const char *top, json_object *ignored,
                   char *const *environment, bool keep, char version[SHA256_HEX_SIZE],
                   struct error *err);

/* The first file that differs from that version, or NULL. The caller frees it. */
char *work_tree_change(struct file_table *files, const char *top, const char *version);
