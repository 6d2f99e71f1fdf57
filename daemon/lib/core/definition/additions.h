/* additions.h - give the parameters of a normalised definition further values. */
#pragma once

#include "campaign/json.h"
#include "model/common.h"
#include "model/goal.h"

/* Lends the parameter's values: the definition's, or else those of the first variant that has any;
 * or NULL. */
json_object *definition_values(json_object *definition, const char *name);

/* Appends those values that are not there yet; of zipped parameters, those combinations. As with
 * an override, a variant's own list gets them only if the definition has none.
 * A size that is not listed starts with its value in `sizes`, and is noted in `implied`. */
int definition_add_values(json_object *definition, struct addition_list additions,
                          struct named_text_list sizes, struct arena *arena,
                          struct named_text_list *implied, struct error *err);
