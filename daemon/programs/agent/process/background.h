/* background.h - tell a command that left its work to the background, and so was not timed at it,
 * from one that only leaves a helper behind. */
#pragma once

#include "agent/process/children.h"

/* Seconds after a command's end by which a helper such as `tee` has finished. */
#define BACKGROUND_LOOK 0.02

/* Starts as {0}. */
struct background {
    bool fresh;        /* a process that started as the command ended was still there */
    double cpu_before; /* of all children that were reaped by then */
};

/* To be called BACKGROUND_LOOK after the command's end, if children are left. `ended` is on the
 * monotonic clock. */
struct background background_look(const struct pids *spared, double ended);
/* Once they are all reaped. `seconds` is the command's time, and `lingered` theirs after it. */
bool background_has_work(struct background background, double seconds, double lingered);
