/* pinning.h - pin a dependency as it is now, and keep a copy if it is worth one. */
#pragma once

#include "identity/dependencies.h"

/* Bytes of copies that one campaign takes without being asked to. */
#define MOST_BYTES_KEPT ((int64_t)1 << 30)

struct pinner {
    struct file_table *files;
    json_object *pins;
    bool dry_run;
    bool hurried; /* data is pinned by its outline, as there is no time left to read it */
    int64_t kept_bytes;
};

/* Whether the spec's `freeze` lets copies be kept. */
bool spec_keeps_copies(json_object *spec);

/* A file that cannot be read gets no pin. Fails if a copy was due but is not kept; the file is
 * pinned all the same. */
int pinner_pin(struct pinner *pinner, const struct dependency *dependency, bool keeps_copies,
               struct error *err);
/* Records which directories were listed whole, so that files which come later do not count. */
void pinner_pin_listings(struct pinner *pinner, const struct dependencies *found);

/* Whether the campaign's own `build` or `setup` may yet make it, so that today's says nothing. */
bool may_be_made(struct file_table *files, const struct dependencies *found,
                 const struct dependency *dependency);
/* When the campaign was submitted, or with a spec when its build ended; NAN if that is not known.
 */
double pins_moment(json_object *pins, json_object *built);
/* The latest of all those. */
double pins_last_moment(json_object *pins);
/* Returns the path of that pin, which the caller frees. */
char *pins_set_moment(json_object *pins, json_object *built, double moment);

/* The first source of what the spec compiles that is no longer as pinned, or NULL. `*pinned` gets
 * the path of its pin, which may be a work tree. The caller frees both. `until` is as in
 * work_tree.h. */
char *changed_source(struct finder *finder, json_object *spec, char *const *environment,
                     double until, char **pinned);
