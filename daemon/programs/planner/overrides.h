/* overrides.h - apply --set KEY=VALUE, and see that none is lost to another. */
#pragma once

#include "campaign/json.h"
#include "model/common.h"

/* Replaces the normalised definition, with NULL if the result is none. */
int override_apply(json_object **definition, const char *assignment, struct error *err);
/* Fails if two of these KEY=VALUE, which `option` gave, have one key and different values. */
int assignments_check_keys(struct texts assignments, const char *option, struct error *err);
/* Fails if the definition, to which all were applied, has lost what one of them set. That finds
 * other spellings of one key, and a map that replaces its members. */
int overrides_check_kept(json_object *definition, struct texts applied, struct error *err);
