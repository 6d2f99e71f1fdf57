/* symptoms.h - what weakens a configuration's figure, and what to do about it. */
#pragma once

#include "core/results/figures.h"

/* Gives `diagnostics`, `drift` and `reliable`, and a warning for each diagnostic. */
struct distribution symptoms_check(struct arena *arena, const struct reading *reading,
                                   struct warning_list *warnings);

struct run_usage {
    double time, used[USAGE_COUNT]; /* NAN if not known */
};

struct odd_run {
    struct run_usage own, typical;
    bool worse;            /* than the median, rather than better */
    bool first;            /* of its configuration in its job */
    const char *slow_node; /* that it ran on, or NULL */
};

/* Gives an outlier its `usage` and `cause`. */
void symptoms_explain(struct arena *arena, struct outlier *outlier, const struct odd_run *run);
