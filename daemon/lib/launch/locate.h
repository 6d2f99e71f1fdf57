/* locate.h - find the file that a word of a command stands for, before the run is staged. */
#pragma once

#include "launch/launch.h"

/* The executable file, or NULL. Of what is staged it gives the original. The caller frees it. */
char *locate_word(const struct launch *launch, const char *word);

/* Fills in what the command's name leads to, and makes a relative path that is not staged work
 * from the run's directory too. */
void locate_command(const struct launch *launch, struct command *command);
