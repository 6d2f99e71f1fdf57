/* failures.h - whether runs fail more often than they did. */
#pragma once

#include "model/figures.h"

struct failure_pair {
    struct outcomes base, new;
};

/* Whether a larger share of the new runs failed. */
bool failures_rose(struct failure_pair pair);
/* Whether more of them failed, also once the base's failures are scaled to as many runs. */
bool failures_exceed(struct failure_pair pair);
/* The chance that the new side gets so many of the failures, if both are equally flaky. */
double failures_p(struct failure_pair pair);
