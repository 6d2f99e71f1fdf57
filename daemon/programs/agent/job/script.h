/* script.h - wrap the user's `setup` and hooks for bash. No I/O.
 * Any failing command of the text itself ends it, as under `set -e`. Commands within functions
 * and sourced files do not: `module` and vendors' scripts are full of harmless failures. */
#pragma once

/* The caller frees both results. Line numbers in bash's messages are those of `text`. */
char *script_for_hook(const char *text);
/* Has `module` defined where it is installed, and runs the command `report` last. */
char *script_for_setup(const char *text, char *const *report);
