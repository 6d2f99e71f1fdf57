/* shell.h - quote text for bash, and split the lines that need no shell. */
#pragma once

#include "campaign/text.h"

/* Appends `value` as one word, quoted only if it needs to be. */
void shell_quote(struct text *line, const char *value);
/* A line that a shell would split into exactly these words. The caller frees it. */
char *shell_join(char *const *words);

/* Whether the word is a keyword, or a command that is no program. */
bool shell_only_has(const char *command);

/* Splits a line that has nothing but words and quotes, and so needs no shell. Otherwise it
 * returns false, and `words` holds the plain words before the first piece of shell syntax.
 * Assignments, keywords and commands that only a shell has, in first place, are syntax. */
bool shell_split(const char *line, struct strings *words);

/* Appends `value` to a script under construction, so that it means exactly that text whether
 * the script has ended bare, within quotes, in a comment or in a here-document. */
void shell_insert(struct text *script, const char *value);
