/* lane.h - a bound on the drivers that do one kind of thing at once.
 * Without it, a thousand jobs would mean a thousand threads, and as many calls to Slurm. */
#pragma once

#include <sys/queue.h>

struct driver;

struct lane {
    int room;                             /* for this many more */
    void (*begin)(struct driver *driver); /* occupies it, if it has work beside the loop */
    TAILQ_HEAD(, driver) waiting;
};

void lane_open(struct lane *lane, int width, void (*begin)(struct driver *driver));
/* Calls `begin` when it is the driver's turn, which may be at once. */
void lane_join(struct lane *lane, struct driver *driver);
/* Within `begin`: starts the work, as in workers.h. `done` starts with lane_leave. */
void lane_occupy(struct driver *driver, void (*work)(void *data), void (*done)(void *data),
                 void *data);
void lane_leave(struct driver *driver);
