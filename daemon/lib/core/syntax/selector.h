/* selector.h - the names of configurations, and the ways to pick some by them. */
#pragma once

#include "campaign/text.h"
#include "model/common.h"

/* "VARIANT,NAME=VALUE,..." for these names, in their order. The caller frees it. */
char *configuration_name(const char *variant, struct texts names, struct named_text_list values);
/* The same, sorted by name and escaped, so that it is unambiguous and outlasts a reordering. */
char *configuration_key(const char *variant, struct texts names, struct named_text_list values);

/* Reads such a name, or some of its terms, into a map. A bare word is the `variant`. */
struct named_text_list selector_parse(struct arena *arena, const char *text);
bool selector_matches(struct named_text_list selector, struct named_text_list values);
