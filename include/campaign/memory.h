/* memory.h - allocation that cannot fail, and variables that free themselves.
 * Running out of memory aborts: every program here is built to be restarted. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
/* Within such a function: prints its arguments into an array, as far as they fit. */
#define FORMAT_INTO(array, format)                                                                 \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(array, sizeof(array), format, arguments);                                        \
        va_end(arguments);                                                                         \
    } while (0)

/* Frees an initialised pointer variable when it leaves its scope. */
#define AUTO_FREE __attribute__((cleanup(free_variable)))
void free_variable(void *address);

/* Zeroed, and never NULL, even for a count of 0. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *block, size_t count, size_t size) __attribute__((returns_nonnull));

/* Makes room in `array`, which holds `count` elements, for one more, and zeroes that one.
 * Only for arrays that start as NULL and grow through this function alone. */
void *xgrow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* NULL gives NULL. */
char *xstrdup(const char *string);
char *xstrndup(const char *string, size_t length) __attribute__((returns_nonnull));
char *xvformat(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));
char *xformat(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
