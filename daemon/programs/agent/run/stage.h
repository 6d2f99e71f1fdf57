/* stage.h - fill a run's own directory, and clear it afterwards. */
#pragma once

#include "agent/run/outcome.h"

/* Returns false if that fails the run. */
bool stage_fill(struct active_run *run);
/* Removes what `stage.keep` does not name. */
void stage_prune(struct active_run *run);
