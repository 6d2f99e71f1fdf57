/* intercept.h - put the rank wrapper under an mpirun or srun that a command starts itself.
 * The agent stands in for the launcher: on PATH, for scripts, and before its name in the command.
 * It sees the arguments as the launcher would, adds the wrapper, and becomes the real launcher. */
#pragma once

#include "campaign/json.h"
#include "launch/command.h"

/* What a run's environment needs for that, as NAME=VALUE. `directory` is that of the ranks'
 * records, and `known` a map in which the stand-ins that were made are remembered. */
void intercept_variables(const char *executable, const char *directory, int run,
                         char *const *environment, json_object *known, struct strings *variables);

/* Puts the agent before the launchers that `command` names, since PATH may not lead to them.
 * `argv` ends with that command's words. */
void intercept_command(const char *executable, const struct command *command,
                       char *const *environment, struct strings *argv);

/* Whether the agent was started under a launcher's name. */
bool intercept_is_stand_in(const char *name);
/* `campaign-agent launch LAUNCHER ARGUMENT...`, from LAUNCHER on. Returns only on failure. */
int intercept_main(char **words);
