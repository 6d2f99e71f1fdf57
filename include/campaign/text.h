/* text.h - growing buffers and lists of strings. Both start as {0}. */
#pragma once

#include "campaign/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* `data` is NULL until the first append, and ends in a NUL from then on. */
struct text {
    char *data;
    size_t length;
    size_t capacity;
};

#define AUTO_TEXT __attribute__((cleanup(text_free)))

void text_append(struct text *text, const char *string);
void text_append_bytes(struct text *text, const char *bytes, size_t length);
void text_append_char(struct text *text, char byte);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
/* Appends the bytes with U+FFFD in place of NULs and of whatever is not UTF-8. */
void text_append_utf8(struct text *text, const char *bytes, size_t length);
/* Appends the bytes as UTF-8, with whatever a terminal would obey spelled out, as in "\x1b". */
void text_append_visible(struct text *text, const char *bytes, size_t length);
/* The same, but keeps tabs and the ends of lines. */
void text_append_visible_block(struct text *text, const char *bytes, size_t length);
void text_truncate(struct text *text, size_t length);
/* Lends the contents; "" when empty. */
const char *text_string(const struct text *text) __attribute__((returns_nonnull));
/* Hands the contents to the caller and leaves the buffer empty. */
char *text_take(struct text *text) __attribute__((returns_nonnull));
void text_free(struct text *text);

/* Owns its items. `items` is NULL until the first is added, and ends in a NULL from then on,
 * so that it serves as argv or envp. */
struct strings {
    char **items;
    size_t count;
    size_t capacity;
};

#define AUTO_STRINGS __attribute__((cleanup(strings_free)))

void strings_add(struct strings *list, const char *string);
void strings_add_owned(struct strings *list, char *string);
/* Copies a NULL-terminated array, which may itself be NULL. */
void strings_add_all(struct strings *list, char *const *items);
bool strings_contain(const struct strings *list, const char *string);
void strings_sort(struct strings *list);
char *strings_join(const struct strings *list, const char *separator);
void strings_free(struct strings *list);

/* For lists of NAME=VALUE. The getter lends the value, or gives NULL. */
const char *environment_get(char *const *environment, const char *name);
void environment_set(struct strings *environment, const char *name, const char *value);

/* Reads one character of well-formed UTF-8, and returns its length. */
size_t utf8_decode(const char *bytes, uint32_t *character);

/* Sets `part` to a copy of each piece between separators, empty ones too. NULL has none. */
#define FOR_EACH_PART(part, text, separators)                                                      \
    for (char *part##_all AUTO_FREE = xstrdup(text), *part##_rest = part##_all, *(part);           \
         ((part) = strsep(&part##_rest, separators));)

/* NULL equals only NULL. */
bool string_equals(const char *a, const char *b);
/* A copy of the first line, without its end, and advances past it. NULL if none is left. */
char *string_next_line(const char **rest);
bool string_starts(const char *string, const char *prefix);
/* Position of `string` among `count` names, or -1. */
int string_index(const char *string, const char *const *names, size_t count);
/* Whether the first `length` bytes of `word` are one of the words in `list`, which blanks separate.
 */
bool string_is_listed(const char *word, size_t length, const char *list);
/* The item that `word` is most likely a misspelling of, or NULL if none is close. */
const char *strings_nearest(const struct strings *list, const char *word);
/* The line of `text`, from 1, that `at` points into. */
int line_number(const char *text, const char *at);
