/* symptoms.h - what weakens a configuration's figure, and what to do about it. */
#pragma once

#include "core/results/figures.h"

/* Adds `diagnostics`, `drift` and `reliable` to the metric's view, and a warning for each
 * diagnostic. */
void symptoms_check(json_object *view, const struct series_of_runs *runs, json_object *settings,
                    json_object *warnings);

/* What a run used, beside its time. */
enum usage { USAGE_CPU_TIME, USAGE_CONTEXT_SWITCHES, USAGE_PAGE_FAULTS, USAGE_COUNT };
extern const char *const usage_names[USAGE_COUNT];

struct odd_run {
    double used[USAGE_COUNT], typical[USAGE_COUNT];
    double time, typical_time;
    bool worse;            /* than the median, rather than better */
    bool first;            /* of its configuration in its job */
    const char *slow_node; /* that it ran on, or NULL */
};

/* Adds `usage` and `cause` to an outlier's entry. */
void symptoms_explain(json_object *entry, const struct odd_run *run);
