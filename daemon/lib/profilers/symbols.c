/* symbols.c - function names as their source has them. */
#include "profilers/reports.h"

#include "campaign/text.h"

#include <string.h>

/* Fortran's names reach the linker in lower case, so capitals in them are the compiler's. */
#define FORTRAN_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

static char *in_module(const char *module, const char *mark, size_t mark_length, size_t cut)
{
    const char *name = mark + mark_length;
    return xformat("%.*s::%.*s", (int)(mark - module), module, (int)(strlen(name) - cut), name);
}

static char *demangle_fortran(const char *name)
{
    size_t length = strlen(name);
    const char *mark = NULL;
    if (string_starts(name, "__") && (mark = strstr(name + 2, "_MOD_")))
        return in_module(name + 2, mark, strlen("_MOD_"), 0); /* GNU */
    if (string_starts(name, "_QM") && *(mark = name + 3 + strspn(name + 3, FORTRAN_LETTERS)) == 'P')
        return in_module(name + 3, mark, 1, 0); /* Flang */
    if (string_starts(name, "_QP"))
        return xstrdup(name + 3);
    if (string_equals(name, "MAIN__") || string_equals(name, "_QQmain"))
        return xstrdup("MAIN");
    if (length < 2 || name[0] == '_' || name[length - 1] != '_' ||
        strspn(name, FORTRAN_LETTERS) != length)
        return xstrdup(name);
    if ((mark = strstr(name, "_mp_")) && mark[4])
        return in_module(name, mark, strlen("_mp_"), 1); /* Intel */
    return xstrndup(name, length - 1);
}

char *symbol_demangle(const char *symbol)
{
    if (strstr(symbol, "::"))
        return xstrdup(symbol);
    /* Clones and outlined regions keep their suffix, as in "._omp_fn.0". */
    size_t length = strcspn(symbol, ".@");
    AUTO_FREE char *stem = xstrndup(symbol, length);
    AUTO_FREE char *name = demangle_fortran(stem);
    bool versioned = symbol[length] == '@' && !string_equals(symbol + length, "@plt");
    return xformat("%s%s", name, versioned ? "" : symbol + length);
}
