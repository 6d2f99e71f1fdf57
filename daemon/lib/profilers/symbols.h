/* symbols.h - function names as their source has them. */
#pragma once

/* Undoes what Fortran compilers and the linker do to a name, which perf leaves alone:
 * "__heat_MOD_step" is "heat::step". The caller frees the result. */
char *symbol_demangle(const char *symbol);
