/* presets.h - ask campaign-plan for the presets, since nothing else reads such files. */
#pragma once

#include "model/presets.h"

#define PRESETS_OPTION "--presets"

/* `planner` is that program's path. Blocks. */
int presets_ask(const char *planner, struct arena *arena, struct preset_catalogue *catalogue,
                struct error *err);
