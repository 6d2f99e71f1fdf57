/* functions.h - let commands and hooks call the shell functions that `setup` defines.
 * Each text gets the definitions that it needs put before it. So they reach any node or container,
 * and whatever reads a command sees what they do. A function may also compute a name, so all
 * other definitions come along in the environment, which is never stored. */
#pragma once

#include "campaign/table.h"
#include "model/spec.h"

/* The start of the variables of the environment that hold the definitions which no text names. */
#define UNNAMED_DEFINITIONS "CAMPAIGN_SETUP_"

/* A declared variable is an array, or has another attribute. */
enum shell_name_kind { SHELL_FUNCTION, SHELL_DECLARED, SHELL_VARIABLE, SHELL_OPTION };

struct shell_name {
    const char *name;
    enum shell_name_kind kind;
    const char *text; /* what defines it; of a variable, its value */
};
LIST_OF(shell_names, struct shell_name);

/* Lends the spec with the functions that its texts call, and the variables that those use. */
const struct spec *functions_bind(const struct spec *spec, struct shell_names names,
                                  struct arena *arena);
/* Where the user's own text starts, past any definitions that were put before it. */
const char *functions_end(const char *script);

/* Starts as {0}. */
struct sourced_files {
    struct arena arena;
    TABLE_OF(, struct shell_names) functions; /* by path */
};
void sourced_files_free(struct sourced_files *files);

/* As functions_bind before `setup` has run, from its text and the files that it plainly sources. */
const struct spec *functions_foresee(const struct spec *spec, struct sourced_files *files,
                                     struct arena *arena);

/* Adds the names of those that were bound. */
void functions_list_bound(const struct spec *spec, struct text_set *names);
/* Removes from `names` those that the script calls itself, and gives it without the definitions of
 * the rest. The caller frees it. */
char *functions_strip(const char *script, struct text_set *names);
