#include "formats/intel/words.h"

#include <string.h>

bool words_split(const char *line, struct strings *words)
{
    bool quoted = false;
    for (const char *at = line; *(at += strspn(at, " \t\n"));) {
        struct text word = {0};
        for (; *at && (quoted || !strchr(" \t\n", *at)); at++) {
            if (*at == '"')
                quoted = !quoted;
            else
                text_append_char(&word, *at);
        }
        strings_add_owned(words, text_take(&word));
    }
    return !quoted;
}
