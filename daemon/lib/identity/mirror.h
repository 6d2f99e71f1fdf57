/* mirror.h - a tree in which the kept copies stand where their originals stood, below a root of
 * its own. All that lies beside them is linked in, so a program finds its data beside itself. */
#pragma once

#include "identity/pins.h"

/* Adds the kept files that it lacks. A copy that is gone or damaged counts as not kept from then
 * on, unless the original can supply it again. */
int mirror_fill(const char *root, struct file_table *files, struct pins *pins, struct error *err);

/* Has a copy that writes these paths beside itself write the originals. */
void mirror_link_outputs(const char *root, struct text_set paths);

/* Moves what runs have written there to where the originals would have put it. What cannot be moved
 * stays. */
void mirror_remove(const char *root, struct pins *pins);

/* Where the path lies in the mirror. The caller frees it. */
char *mirror_path(const char *root, const char *path);
/* Whether the directory leads to any copy. */
bool mirror_has_directory(const char *root, const char *directory);
/* A path that the loader gives, without the links by which programs in the mirror find their
 * libraries. The caller frees it. */
char *mirror_straighten(const char *root, const char *path);
