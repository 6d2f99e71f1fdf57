/* race.h - find the best of many configurations, and drop the losers early. A heuristic. */
#pragma once

#include "stats/summary.h"

#include <stdbool.h>

enum { RACE_FIRST_CUT = 3, RACE_LAST_ROUND = 31 };

struct racer {
    struct measurements runs;
    bool out;
};

struct race_state {
    size_t round; /* the runs that every survivor has, up to RACE_LAST_ROUND */
    size_t survivors;
    size_t leader; /* a position; the count of racers if none leads yet, or none is left */
    bool over;
};

/* Sets `out` in those that the last whole round drops, and ignores those that are out already.
 * Call it once after each round. The winner's runs flatter it, so measure it afresh. */
struct race_state race_step(struct racer *racers, size_t count, bool higher_is_better);
