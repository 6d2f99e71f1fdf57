/* definition.h - work on a whole normalised definition: overrides, variants, paths and names. */
#pragma once

#include "campaign/json.h"
#include "model/common.h"

/* Sets a dotted key to `value`, which it takes over; NULL removes the key. A parameter may go by
 * its bare name, and a variant by `variants.NAME`. Normalise the definition again afterwards. */
int definition_override(json_object *definition, const char *key, json_object *value,
                        struct error *err);
/* Whether the variant has a value that hides the definition's under such a key. */
bool variant_has_own(json_object *variant, const char *key);

/* The definition as one variant sees it: a new map that shares the nodes of both. Tables and
 * records merge by key, but a launcher and a rule for repetitions are replaced whole. */
json_object *definition_with_variant(json_object *definition, json_object *variant);

/* A new `command`, shell text or a list, with `program` in place of its first word. NULL if it
 * starts with shell syntax. */
json_object *command_with_program(json_object *command, const char *program, struct error *err);
/* Does that to the definition's command, and to each variant's. */
int definition_swap_program(json_object *definition, const char *program, struct error *err);

/* Makes the paths that start at `base` absolute, so that the definition means the same wherever it
 * is saved. One that starts with a placeholder earns a warning instead. */
void definition_anchor(json_object *definition, const char *base, struct arena *arena,
                       struct warning_list *warnings);

/* Names of experiments and tags must not be mistaken for other ways to name a campaign. */
int check_experiment_name(const char *name, struct error *err);
int check_tag(const char *tag, struct error *err);
/* A valid name for an experiment that has none, from its file's or program's path. */
char *experiment_name_from(const char *path);
