/* failures.h - whether runs fail more often than they did. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct outcomes {
    int ok;
    int failed; /* or timed out */
};

struct failure_pair {
    struct outcomes base, new;
};

/* Whether a larger share of the new runs failed, be it by chance. */
bool failures_rose(struct failure_pair pair);
/* The chance that the new side gets so many of the failures, if both are equally flaky. */
double failures_p(struct failure_pair pair);
/* Marks those that fail more than chance explains, with COMPARE_ALPHA for all together. */
void failures_judge(const struct failure_pair *pairs, size_t count, bool *failing);
