/* pins.h - the version of each file that a campaign measures, and the copies that are kept of them.
 * A file is pinned at submission or, if only a job can see it, by the first job that does.
 * A map of pins goes from a path to the fields of a struct pin: see docs/job-files.md. */
#pragma once

#include "identity/versions.h"
#include "model/identity.h"

bool role_is_code(enum role role);

struct pin pin_find(json_object *pins, const char *path);
void pin_put(json_object *pins, const char *path, struct pin pin);
/* Appends the paths of the pins below a directory. */
void pins_below(json_object *pins, const char *directory, struct strings *paths);

/* The caller frees it. */
char *copy_path(const struct file_table *table, const char *version);
bool copy_exists(const struct file_table *table, const char *version);
/* Keeps a copy of the file, unless there is one. Fails if the file is no longer that version. */
int copy_keep(struct file_table *table, struct file *file, const char *version, struct error *err);
int file_copy(const char *from, const char *to, struct error *err);
