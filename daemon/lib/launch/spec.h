/* spec.h - read the texts and paths of a spec (docs/job-files.md) with their placeholders filled
 * in. Each call fails only on an unknown placeholder. */
#pragma once

#include "campaign/text.h"
#include "core/definition/placeholder.h"

/* Appends the items of a list of texts, which may be NULL. */
int spec_texts(json_object *list, enum text_kind kind, const struct bindings *bindings,
               struct strings *texts, struct error *err);

/* The absolute form of one of the spec's paths, with no trailing slash. NULL stands for ".".
 * The caller frees the result. */
char *spec_path(json_object *spec, const char *path, const struct bindings *bindings,
                struct error *err);

/* Sets the variables of `environment`. Without a run in `bindings`, those that need one are left
 * out. */
int spec_variables(json_object *spec, const struct bindings *bindings, struct strings *variables,
                   struct error *err);

/* Whether any text in `value` changes from run to run. */
bool spec_is_per_run(json_object *value);

/* Lends the directory that its `build` fills, or NULL without one. */
const char *spec_build_directory(json_object *spec);

/* Whether `path` is `directory` or below it, going by their spelling. NULL is within nothing. */
bool path_is_within(const char *path, const char *directory);
