/* preview.h - look at a configuration from the login node, before anything is queued.
 * Nothing of the user's is executed. */
#pragma once

#include "launch/launch.h"

/* Remembers what it has found out, so that many configurations cost little more than one. */
struct preview;

/* `environment` is the job's. It must outlive the preview, and so must the specs. */
struct preview *preview_create(bool on_cluster, char *const *environment);
void preview_destroy(struct preview *preview);

/* Checks that the directory, the program, the launcher, the hostfile and what is staged exist.
 * On failure `*key` is the spec's key that is at fault. What a build, a hook, a container or the
 * job script could still provide earns a warning instead, once. */
int preview_check(struct preview *preview, const struct spec *spec, struct arena *arena,
                  struct warning_list *warnings, const char **key, struct error *err);

int preview_describe(struct preview *preview, const struct spec *spec, struct arena *arena,
                     struct launch_preview *shown, struct error *err);

/* Lends the launch of its first run, until the preview is asked about another spec. NULL if the
 * spec is wrong. */
const struct launch *preview_launch(struct preview *preview, const struct spec *spec);
/* Lends for as long the spec that it is of, with the functions of `setup`. */
const struct spec *preview_spec(struct preview *preview, const struct spec *spec);
