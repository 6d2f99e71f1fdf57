/* workers.h - do what may block beside the loop.
 * Each task has a thread of its own. In a pool, a few calls stuck on one file system or
 * controller would starve every other campaign. */
#pragma once

#include <stdbool.h>
#include <uv.h>

struct workers {
    uv_loop_t *loop;
    int busy;
};

/* Calls `work` in a new thread, and then `done` on the loop. Until then, nothing else may touch
 * what `work` does. */
void workers_run(struct workers *workers, void (*work)(void *data), void (*done)(void *data),
                 void *data);
