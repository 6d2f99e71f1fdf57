/* startup.h - start and stop the job loop. After a restart it takes up the jobs that have not
 * ended, and goes on along the same path as before. */
#pragma once

#include "loop/engine.h"

/* The caller sets the engine's members up to `socket`, and zeroes the others. */
int engine_start(struct engine *engine, struct error *err);
/* Starts no more work. Jobs go on without us. */
void engine_stop(struct engine *engine);
/* Once it is stopped and no worker is busy. */
void engine_close(struct engine *engine);
