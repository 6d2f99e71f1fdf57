/* wildcard.h - paths with `*`, `?` and `[...]`, in which a backslash makes a character plain.
 * Files do have brackets in their names, so those also match themselves. */
#pragma once

#include <stdbool.h>

/* Whether a `from`, as the user wrote it, is one. It may be NULL. */
bool is_wildcard(const char *text);
/* Lends the path, less any leading "./". */
const char *path_without_dot(const char *path);
/* A leading "./" makes no difference. */
bool wildcard_matches(const char *wildcard, const char *path);

/* The caller frees each of these. */
/* One that matches only `path`. */
char *wildcard_escape(const char *path);
/* With its brackets made plain. */
char *wildcard_without_classes(const char *wildcard);
/* The only path that it matches, or NULL if it may match several. */
char *wildcard_path(const char *wildcard);
/* With a `*` for whatever is not plain, and no backslashes. */
char *wildcard_outline(const char *wildcard);

/* Whether some path may match both outlines. One without a `*` is a path. */
bool outlines_overlap(const char *first, const char *second);
/* One that matches whatever either does. They have equally many parts. The caller frees it. */
char *outlines_merge(const char *first, const char *second);
