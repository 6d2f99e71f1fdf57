/* execute.h - the timed step of a run: start its command, watch its ranks and judge the result. */
#pragma once

#include "agent/run/outcome.h"

void execute_command(struct active_run *run);
