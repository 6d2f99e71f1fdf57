/* stopping.h - when an adaptive configuration has had enough runs. */
#pragma once

#include "stats/summary.h"

#include <stdbool.h>

enum { STOPPING_FIRST_LOOK = 7, STOPPING_LAST_LOOK = 200 };

/* The first look after n runs, or 0 if there is none. */
size_t stopping_next_look(size_t n);
/* Half the interval's width, or half a tick if that is more, as a fraction of the median. */
double stopping_precision(struct estimate median, double tick);
/* Whether the runs up to the last look passed meet the target, a fraction of the median. */
bool stopping_reached(const double *values, size_t n, double tick, double target);
