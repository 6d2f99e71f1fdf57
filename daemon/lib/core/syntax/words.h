/* words.h - ASCII letters and words, whatever the locale, and quick enough for every line. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool is_letter(char byte)
{
    return (byte | ' ') >= 'a' && (byte | ' ') <= 'z';
}

static inline bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static inline char lower(char byte)
{
    return (char)(is_letter(byte) ? byte | ' ' : byte);
}

static inline bool is_one_of(char byte, const char *set)
{
    while (*set && *set != byte)
        set++;
    return *set;
}

/* Whether the word is in the list, in any case. One blank parts those in the list. */
static inline bool word_listed(const char *word, size_t length, const char *list)
{
    while (length && *list) {
        size_t same = 0;
        while (same < length && (unsigned char)list[same] > ' ' &&
               lower(list[same]) == lower(word[same]))
            same++;
        list += same;
        if (same == length && (*list == ' ' || !*list))
            return true;
        while (*list && *list++ != ' ')
            continue;
    }
    return false;
}
