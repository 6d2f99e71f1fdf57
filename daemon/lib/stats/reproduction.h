/* reproduction.h - whether a program that is run again gives the result that it gave before. */
#pragma once

#include "stats/failures.h"
#include "stats/offsets.h"

/* Medians, in seconds; NAN or 0 if unknown. */
struct clocks {
    double wall, cpu;
};

/* How waiting for a CPU shows in a metric. */
enum metric_kind {
    METRIC_OTHER,
    METRIC_CLOCK, /* one of the agent's own times */
    METRIC_TIMER, /* may be seconds that the program measured */
    METRIC_RATE,
};

struct rerun {
    struct measurements stored, again;
    struct clocks stored_clocks, again_clocks;
    enum metric_kind kind;
    double tick;
    struct offset history; /* of the stored result's experiment */
};

/* Whether the two differ by more than allocations and a busy machine explain. `reruns` is the
 * number that are asked about at once. */
bool rerun_differs(const struct rerun *rerun, size_t reruns, double threshold);
/* Whether it now fails more often than chance explains. */
bool rerun_fails_more(struct failure_pair pair, size_t reruns);
