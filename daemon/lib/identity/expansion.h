/* expansion.h - the value of a shell's word, as far as it can be known without running anything. */
#pragma once

#include "identity/walk.h"

struct expansion {
    struct text value; /* with the marks of walk.h */
    bool splits;       /* a variable stands outside quotes */
    bool globs;
    /* Where the texts of its command substitutions start. */
    const char **commands;
    size_t command_count;
};

#define AUTO_EXPANSION __attribute__((cleanup(expansion_free)))

struct expansion expand_word(const struct walk *walk, const struct scope *scope, const char *start,
                             const char *end);
void expansion_free(struct expansion *expansion);
