/* completion.h - what a shell may offer for the last word of a command line.
 *
 * `campaignctl --complete WORD...` is for the scripts beside this file. Its first line says what
 * the shell should add itself: "files", "directories", "programs" or nothing. Each candidate then
 * takes two lines: the whole word, and a description. */
#pragma once

#include "commands/commands.h"

/* `words` follow the program's name; the last is the unfinished one, and may be empty.
 * No failure is reported. */
void completion_print(struct client *client, char *const *words);
