/* selector.h - the names of configurations, and the ways to pick some by them. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"

/* "VARIANT,NAME=VALUE,..." for these names, in their order. The caller frees it. */
char *configuration_name(const char *variant, const struct strings *names, json_object *values);
/* The same, sorted by name and escaped, so that it is unambiguous and outlasts a reordering. */
char *configuration_key(const char *variant, const struct strings *names, json_object *values);

/* Reads such a name, or some of its terms, into a map. A bare word is the `variant`. */
json_object *selector_parse(const char *text);
bool selector_matches(json_object *selector, json_object *values);
