/* keys.h - ONE View's keys, as data. */
#pragma once

#include <stdbool.h>

/* envv_NAME sets the variable NAME. */
#define VARIABLE_PREFIX "envv_"

enum key_role {
    KEY_OF_RUN,      /* a variant may set it */
    KEY_OF_VARIANT,  /* only a variant may */
    KEY_OF_CAMPAIGN, /* no variant may */
    KEY_OF_PROFILER,
    KEY_OF_BOOKKEEPING, /* an internal value that reports show */
};

struct oneview_key {
    const char *name;
    enum key_role role;
    bool is_table;
    const char *old_name;
    const char *old_entry_name; /* within scalability_params */
    const char *usual;          /* a profiler key's default as Lua text, unless that is empty */
};

/* Finds a key by any of its names, in any letter case, with - or _. NULL if there is none. */
const struct oneview_key *oneview_key_find(const char *name, bool in_variant);
/* Whether it is a key, or starts with VARIABLE_PREFIX. */
bool oneview_key_known(const char *name);
/* The key that `name` is most likely a misspelling of, or NULL. */
const char *oneview_key_nearest(const char *name);
