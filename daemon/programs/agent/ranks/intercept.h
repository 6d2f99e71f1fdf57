/* intercept.h - put the rank wrapper under an mpirun or srun that a command starts itself.
 * The agent stands in for the launcher: in shells through shells/watch.h, and elsewhere on PATH.
 * It sees the arguments as the launcher would, adds the wrapper, and becomes the real launcher. */
#pragma once

#include "campaign/table.h"
#include "campaign/text.h"

/* What a run's environment needs for that, as NAME=VALUE. `directory` is that of the ranks'
 * records, and `known` numbers the directories of stand-ins by PATH, with -1 for none. */
void intercept_variables(const char *executable, const char *directory, int run,
                         char *const *environment, struct counts *known, struct strings *variables);

/* Puts the agent before a command that is a launcher, since PATH may not lead to it. */
void intercept_command(const char *executable, struct strings *argv);

/* `campaign-agent launch LAUNCHER ARGUMENT...`, from LAUNCHER on. Returns only on failure. */
int intercept_main(char **words);
