/* artifacts.h - the raw files of a profiled run. Only regular files count, and no link is ever
 * followed. All of it may block. */
#pragma once

#include "model/profile_replies.h"

enum { MOST_ARTIFACTS = 10000 };

/* Where a profiled run keeps them, below its job's directory. The caller frees it. */
char *artifacts_place(int configuration, int repetition, int attempt);

/* The names and sizes of the first MOST_ARTIFACTS files at any depth below a directory. */
struct artifact_list artifacts_list(struct arena *arena, const char *directory);
/* The same at a place below `root`; none if the way there leads through a link. */
struct artifact_list artifacts_at(struct arena *arena, const char *root, const char *place);

/* Deletes the directory's entries that do not fit, each whole, since part of a result directory
 * or of a trace is of no use. Returns whether there were any. */
bool artifacts_limit(const char *directory, int64_t bytes);
