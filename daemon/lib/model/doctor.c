#include "model/doctor.h"

#include <string.h>

void diagnose(struct examination *examination, const char *name, enum check_status status,
              const char *remedy, const char *format, ...)
{
    struct arena *arena = examination->arena;
    va_list arguments;
    va_start(arguments, format);
    *APPEND(arena, &examination->found) = (struct diagnosis){
        name, status, arena_keep(arena, xvformat(format, arguments)), arena_text(arena, remedy)};
    va_end(arguments);
}

void diagnose_error(struct examination *examination, const char *name, enum check_status status,
                    const char *remedy, const struct error *err)
{
    const char *split = strstr(err->message, "; ");
    diagnose(examination, name, status, split ? split + 2 : remedy, "%.*s",
             (int)(split ? (size_t)(split - err->message) : strlen(err->message)), err->message);
}
