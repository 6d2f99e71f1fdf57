/* remedy.h - the arguments of `reread` that mend a reading, as the user is to type them. */
#pragma once

#include "campaign/text.h"
#include "model/spec.h"

/* What --set takes to reach the variant's own value, if it has one. `definition` is the
 * campaign's, as JSON, or NULL. The caller frees it. */
char *remedy_key(const char *definition, const char *variant, const char *key);

/* Appends " --set KEY=VALUE" for each key that has to change if `spec`, of that definition, is to
 * read the metric as `model` does. */
void remedy_read_like(struct text *line, const char *definition, const struct spec *spec,
                      const struct spec *model, const char *metric);
