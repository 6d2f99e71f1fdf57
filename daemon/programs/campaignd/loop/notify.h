/* notify.h - run the user's `notify` command for each campaign that has ended.
 * A notice is marked as given only afterwards, so a crash repeats it rather than losing it. */
#pragma once

#include "loop/engine.h"

/* Starts the next that is due, unless one is under way. Call it outside any transaction. */
void notify_next(struct engine *engine);
