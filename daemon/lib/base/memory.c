#include "campaign/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *allocated(void *block)
{
    if (!block) {
        fputs("out of memory\n", stderr);
        abort();
    }
    return block;
}

void free_variable(void *address)
{
    free(*(void **)address);
}

void *xcalloc(size_t count, size_t size)
{
    return allocated(calloc(count ? count : 1, size));
}

void *xrealloc(void *block, size_t count, size_t size)
{
    return allocated(reallocarray(block, count ? count : 1, size));
}

void *xgrow(void *array, size_t count, size_t size)
{
    /* The capacity is implied: the next power of two. */
    if ((count & (count - 1)) == 0)
        array = xrealloc(array, count * 2, size);
    memset((char *)array + count * size, 0, size);
    return array;
}

char *xstrdup(const char *string)
{
    return string ? allocated(strdup(string)) : NULL;
}

char *xstrndup(const char *string, size_t length)
{
    return allocated(strndup(string, length));
}

char *xvformat(const char *format, va_list arguments)
{
    char *string = NULL;
    return allocated(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

char *xformat(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = xvformat(format, arguments);
    va_end(arguments);
    return string;
}
