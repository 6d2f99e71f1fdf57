/* preview.h - look at a configuration from the login node, before anything is queued.
 * Nothing of the user's is executed. */
#pragma once

#include "campaign/json.h"
#include "launch/launch.h"

/* Remembers what it has found out, so that many configurations cost little more than one. */
struct preview;

/* `environment` is the job's, and must outlive the preview. */
struct preview *preview_create(const char *scheduler, char *const *environment);
void preview_destroy(struct preview *preview);

/* Checks that the directory, the program, the launcher, the hostfile and what is staged exist.
 * On failure `*key` is the spec's key that is at fault. What a build, a hook, a container or the
 * job script could still provide earns a warning instead, once. */
int preview_check(struct preview *preview, json_object *spec, json_object *warnings,
                  const char **key, struct error *err);

/* Adds `command`, `directory`, `environment`, `provisional`, `templates` and `build` to a dry run's
 * entry. */
int preview_describe(struct preview *preview, json_object *spec, json_object *entry,
                     struct error *err);

/* Lends the launch of its first run, until the preview is asked about another spec. NULL if the
 * spec is wrong. */
const struct launch *preview_launch(struct preview *preview, json_object *spec);
