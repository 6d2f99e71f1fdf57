/* reproduction.h - whether a program that is run again fails more often, or has another result. */
#pragma once

#include "stats/offsets.h"

struct failure_pair {
    struct outcomes base, new;
};

/* Whether a larger share of the new runs failed. */
bool failures_rose(struct failure_pair pair);
/* Whether more of them failed, also once the base's failures are scaled to as many runs. */
bool failures_exceed(struct failure_pair pair);
/* The chance that the new side gets so many of the failures, if both are equally flaky. */
double failures_p(struct failure_pair pair);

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
