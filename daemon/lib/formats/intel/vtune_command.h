/* vtune_command.h - what a VTune workload starts, split into a launcher and a program. */
#pragma once

#include "formats/intel/draft.h"

/* `arguments` is VTune's one string. Sets the command, the launcher and the sizes. */
int vtune_read_command(struct draft *draft, const char *program, const char *arguments,
                       struct error *err);
