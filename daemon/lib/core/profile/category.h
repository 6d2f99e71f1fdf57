/* category.h - what kind of code a function is, judged by its name and its module's. */
#pragma once

#include "model/profile_settings.h"

/* Lends the name of a built-in category, or of one in the `profile` settings. */
const char *category_of(const struct profile_settings *settings, const char *function,
                        const char *module);

/* Whose time it is when code of the first category is called by the second: the copies and system
 * calls that MPI makes are MPI's. `*settled` says that no further caller can change that. */
const char *category_within(const char *callee, const char *caller, bool *settled);
