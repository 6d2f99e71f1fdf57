/* pinning.h - pin a dependency as it is now, and keep a copy if it is worth one. */
#pragma once

#include "identity/dependencies.h"

/* In place of the id of a build. */
enum { SUBMISSION_MOMENT = -1 };

/* Bytes of copies that one campaign takes without being asked to. */
#define MOST_BYTES_KEPT ((int64_t)1 << 30)

struct pinner {
    struct file_table *files;
    struct pins *pins;
    bool dry_run;
    bool hurried; /* data is pinned by its outline, as there is no time left to read it */
    int64_t kept_bytes;
};

/* A file that cannot be read gets no pin. Fails if a copy was due but is not kept; the file is
 * pinned all the same. `freeze` is the spec's. */
int pinner_pin(struct pinner *pinner, const struct dependency *dependency, enum maybe freeze,
               struct error *err);
/* Records which directories were listed whole, so that files which come later do not count. */
void pinner_pin_listings(struct pinner *pinner, const struct dependencies *found);

/* Whether the campaign's own `build` or `setup` may yet make it, so that today's says nothing. */
bool may_be_made(struct file_table *files, const struct dependencies *found,
                 const struct dependency *dependency);
/* When the campaign was submitted, or with the id of a build when that ended; NAN if unknown. */
double pins_moment(const struct pins *pins, int build);
/* The latest of all those. */
double pins_last_moment(const struct pins *pins);
/* Lends the path of that pin. */
const char *pins_set_moment(struct pins *pins, int build, double moment);

/* Lends the file by which the pin no longer holds, or NULL. The moments are work_tree_change's. */
const char *pin_changed_file(struct file_table *files, struct pin pin, double from, double to);
/* The first source of what the spec compiles that is no longer as pinned, or NULL. `*pinned` gets
 * the path of its pin, which may be a work tree. The finder's files lend both. */
const char *changed_source(struct finder *finder, const struct spec *spec, char *const *environment,
                           double until, const char **pinned);
