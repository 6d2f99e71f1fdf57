/* pins.h - the version of each file that a campaign measures, and the copies that are kept of them.
 * A file is pinned at submission or, if only a job can see it, by the first job that does.
 * A map of pins goes from a path to the fields of a struct pin: see docs/job-files.md. */
#pragma once

#include "identity/versions.h"

enum role {
    ROLE_PROGRAM,
    ROLE_SCRIPT,
    ROLE_LIBRARY,
    ROLE_INPUT,       /* known to be read, and not written */
    ROLE_FINGERPRINT, /* an input by the user's word, unless the runs turn out to write it */
    ROLE_ARGUMENT,    /* an input or an output: the runs will show which */
    ROLE_OUTPUT,
    ROLE_SOURCE, /* of a build */
    /* These are no files. */
    ROLE_DIRECTORY, /* "PATH/": the files below it were all pinned together */
    ROLE_PLACE,     /* "host" or "cluster"; or where a baseline has "moved from" and "moved to" */
    ROLE_MOMENT,    /* "moment" of the submission, or of the end of "build N" */
    ROLE_COUNT,
};
extern const char *const role_names[ROLE_COUNT];

bool role_is_code(enum role role);

/* Its texts are lent by the map. */
struct pin {
    const char *version; /* NULL if there is no such pin */
    enum role role;
    bool kept;        /* as a copy, named after its version */
    const char *real; /* where its path led */
    bool per_node; /* installed software, which another kind of node may have in another version */
};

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
